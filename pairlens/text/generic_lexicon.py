"""Words in any language: no base forms or tags, but numbers, and function words by frequency."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

import regex

from pairlens.records import Span
from pairlens.text import numerals
from pairlens.text.graphemes import whole_graphemes, without_presentation, without_skin_tone
from pairlens.text.identification import common_words, identify
from pairlens.text.language import GENERIC, Language
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.numerals import Numerals, numerals_of
from pairlens.text.tokens import OPERATORS, UNSPACED
from pairlens.text.wordnet import WordNet

_LETTER = rf"[[\p{{L}}\p{{M}}\u00ad\u200c\u200d]--[{UNSPACED}]]"
_TOKEN = regex.compile(
    rf"""(?V1x)
    (?P<digits>{numerals.DIGITS})
  | (?P<han>{numerals.HAN_NUMERALS})
  | (?P<unspaced>(?:(?!{numerals.HAN_NUMERALS})[{UNSPACED}]\p{{M}}*)+)
  | \p{{Hangul}}+
  | \p{{Latin}}{{1,2}}['’](?=\p{{L}}{{2}})
  | [{_LETTER}--\p{{Hangul}}][[{_LETTER}\d_]--\p{{Hangul}}]*
  | (?![\s\p{{Cc}}\p{{Cf}}])\X
    """
)
# A soft hyphen, and the vowel signs and the stretching stroke of Hebrew and Arabic.
_OPTIONAL_MARKS = regex.compile(
    r"[\u00ad\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]"
)
_ACRONYM = 4
# A word with this Zipf value, once in 1,000 words, is taken for a function word.
_FUNCTION_WORD = 6.0
# Of a spelt number such as "quatre-vingt-dix-neuf", with its hyphens.
_MOST_TOKENS = 7

# As written, with its text's language, and its value if it is a number.
Word = tuple[str, str | None, float | None]


@cache
def _function_words(code: str | None) -> frozenset[str]:
    return frozenset(common_words(code, _FUNCTION_WORD) if code else ())


class GenericLexicon(Lexicon):
    """`cut` gives the places at which a run of letters without spaces falls into words."""

    language = GENERIC

    def __init__(self, cut: Callable[[str], list[int]]) -> None:
        self._cut, self.wordnet = cut, WordNet.empty()
        self._form = lru_cache(maxsize=100_000)(_form)

    def form(self, text: str) -> Form:
        return self.look_up((text, None, None))

    def spans(self, text: str) -> list[Span]:
        return self.read(text, raw=True)[0]

    def forms(self, text: str) -> list[Form]:
        return list(map(self.look_up, self.read(text, raw=True)[1]))

    def look_up(self, word: Word) -> Form:
        return self._form(*word)

    def read(self, text: str, raw: bool) -> tuple[list[Span], list[Word]]:
        code = identify(text)
        known = numerals_of(code)
        tokens = list(self._tokens(text, known))
        values = {start: value for (start, _), value in tokens}
        spans = whole_graphemes(text, [span for span, _ in tokens])
        found = list(_with_whole_numbers(text, [(s, values.get(s[0])) for s in spans], known))
        found = found or [((0, len(text)), None)]
        return [span for span, _ in found], [(text[slice(*s)], code, value) for s, value in found]

    def _tokens(self, text: str, known: Numerals) -> Iterator[tuple[Span, float | None]]:
        for token in _TOKEN.finditer(text):
            if token["digits"]:
                yield token.span(), known.of_digits(token[0])
            elif token["han"]:
                yield token.span(), numerals.of_han(token[0])
            elif token["unspaced"]:
                cuts = [token.start() + at for at in self._cut(token[0])]
                # A vowel sign or a tone mark stays with its letter.
                starts = [
                    token.start(),
                    *(n for n in cuts if unicodedata.category(text[n])[0] != "M"),
                ]
                yield from (
                    (span, None) for span in zip(starts, [*starts[1:], token.end()], strict=True)
                )
            else:
                yield token.span(), None


def _number_at(
    text: str, tokens: list[tuple[Span, float | None]], at: int, known: Numerals
) -> tuple[int, float | None]:
    """The end and the value of the longest number that opens with this token."""
    (start, stop), value = tokens[at]
    if value is not None or numerals.joined(text[start:stop]) not in known.words:
        return at + 1, value
    for end in range(min(at + _MOST_TOKENS, len(tokens)), at, -1):
        written = text[start : tokens[end - 1][0][1]]
        if written[-1] != "-" and (value := known.words.get(numerals.joined(written))) is not None:
            break
    return end, value


def _with_whole_numbers(
    text: str, tokens: list[tuple[Span, float | None]], known: Numerals
) -> Iterator[tuple[Span, float | None]]:
    """One number is one word: "1,5 Millionen", "3万5000", "deux cent cinquante"."""
    at = 0
    while at < len(tokens):
        end, value = _number_at(text, tokens, at, known)
        if value is None:
            yield tokens[at]
            at += 1
            continue
        values, stop = [value], tokens[end - 1][0][1]
        while end < len(tokens) and text[stop : tokens[end][0][0]] in ("", " ", "\u00a0"):
            word, is_digits = text[slice(*tokens[end][0])], text[stop - 1].isdigit()
            after, part = _number_at(text, tokens, end, known)
            # Korean writes a scale and what is counted as one word.
            scale = known.scales.get(word.casefold()) or (
                is_digits and not word.isascii() and known.scales.get(word[0])
            )
            if scale or (part in (100, 1000) and not word[0].isdigit() and part > values[-1]):
                values.append(scale or part or 1)
            elif (
                part
                and not is_digits
                and part < values[-1]
                and values[-1] % 10 == 0
                and (not word[0].isdigit() or text[stop - 1] in known.scales)
            ):
                values.append(part)
            else:
                break
            end, stop = after, tokens[after - 1][0][1]
        yield (
            (tokens[at][0][0], stop),
            numerals.total(values) if value > 0 else value * numerals.total(values[1:] or [1]),
        )
        at = end


def _form(text: str, code: str | None, value: float | None) -> Form:
    language = Language(code)
    plain = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text))
    # The encoder hardly knows a word with vowel signs or in capitals, so it gets the normal form.
    known = not (_OPTIONAL_MARKS.search(text) or (text.isupper() and len(text) > _ACRONYM))
    plain = plain.replace("İ", "i").replace("I", "ı") if code == "tr" else plain
    plain = plain if plain[:1].isalpha() else without_presentation(plain)
    normal = plain.casefold().strip() or "-"
    normal = normal.replace("’", "'")
    if value is not None:
        # The word for one is often an article too.
        is_article = value == 1 and not any(map(str.isdigit, text))
        key = f"{value:.15g}" if value < 1e15 else normal
        return Form(language, text, normal, key, number=not is_article, function=is_article)
    if not any(map(str.isalnum, normal)):
        is_sign = unicodedata.category(normal[0]) in ("Sm", "So", "Sc") or normal in (
            "%",
            *OPERATORS,
        )
        return Form(language, text, normal, without_skin_tone(normal), mark=not is_sign)
    return Form(
        language,
        text,
        normal,
        normal,
        function=normal.rstrip("'") in _function_words(code),
        known=known,
    )
