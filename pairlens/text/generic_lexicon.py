"""Words in any language: no base forms or tags, but numbers, and function words by frequency."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

import regex

from pairlens.records import Span
from pairlens.text.graphemes import whole_graphemes, without_presentation, without_skin_tone
from pairlens.text.identification import common_words, identify
from pairlens.text.language import GENERIC, Language
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.tokens import OPERATORS, UNSPACED
from pairlens.text.values.numbers import numerals_of
from pairlens.text.wordnet import WordNet

_LETTER = rf"[[\p{{L}}\p{{M}}\u00ad\u200c\u200d]--[{UNSPACED}]]"
_TOKEN = regex.compile(
    rf"""(?V1x)
    \d+
  | (?P<unspaced>(?:[{UNSPACED}]\p{{M}}*)+)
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

    def language_of(self, text: str) -> Language:
        return Language(identify(text))

    def read(self, text: str, raw: bool) -> tuple[list[Span], list[Word]]:
        """One number is one word, spaces and all."""
        code, found, done = identify(text), list[tuple[Span, float | None]](), 0
        for start, end, amount in (*numerals_of(code).find(text), (len(text), len(text), None)):
            found += [
                (span, None) for span in whole_graphemes(text, [*self._tokens(text, done, start)])
            ]
            # Digits without an amount are still a number.
            if start < end:
                ((start, end),) = whole_graphemes(text, [(start, end)])
                found.append(((start, end), math.inf if amount is None else amount))
            done = end
        found = found or [((0, len(text)), None)]
        return [span for span, _ in found], [(text[slice(*s)], code, value) for s, value in found]

    def _tokens(self, text: str, start: int, end: int) -> Iterator[Span]:
        for token in _TOKEN.finditer(text, start, end):
            if token["unspaced"]:
                cuts = [token.start() + at for at in self._cut(token[0])]
                # A vowel sign or a tone mark stays with its letter.
                starts = [
                    token.start(),
                    *(n for n in cuts if unicodedata.category(text[n])[0] != "M"),
                ]
                yield from zip(starts, [*starts[1:], token.end()], strict=True)
            else:
                yield token.span()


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
