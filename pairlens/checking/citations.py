"""The names of a row's sources, and the clauses of an answer that cite them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pairlens.checking.claims import Assertion
from pairlens.checking.source_numbers import (
    listed_sources,
    named_sources,
    number_list,
    source_number,
)
from pairlens.records import Span
from pairlens.text.grammar import has_finite_verb, subject_of
from pairlens.text.language import GENERIC, Language
from pairlens.text.lexicon import Lexicon
from pairlens.text.markup import (
    BEFORE_EITHER,
    BEFORE_MARKS,
    BEFORE_VALUES,
    SOURCE_NAMING,
    citation_spans,
    clean,
)
from pairlens.text.sentences import tidy
from pairlens.text.tokens import plain_words

_BEFORE_NAME = re.compile(rf"^(?:see |from )?{SOURCE_NAMING}", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r" ?[,;&] ?(?:and )?| and |: ")
_BRACKETS = re.compile(r"[\[【]([^\[\]【】\n]{1,80})[\]】](\(https?://[^()\s]*\))?")
_LONGEST_MARK = 82
_LABEL = re.compile(
    rf"\[([^\[\]\n]{{1,80}})\](?![(.,;])|\b({SOURCE_NAMING}\d+):|^({SOURCE_NAMING}[\w./-]+) *$",
    re.IGNORECASE | re.MULTILINE,
)
# A source's id, as a JSON object or an XML tag gives it.
_ID = re.compile(
    r"""(?<!\w)((?:doc|document|chunk|source|passage|node)?_?id|source|file_?name|url|title)"""
    r"""(?:["']: ?|=(?=["']))(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|(\d+))""",
    re.IGNORECASE,
)
_WORD_BEFORE = re.compile(
    r"\b(?:(the|an?|my|y?our|its|their|of|in|for|on) (?:\w+ )?)?(\w+) $", re.I
)
_ENDS_CLAUSE = re.compile(r"[.,;!?](?:\s|$)|\s*$|\n| ?\[| (?:and|but) ")
_CONJUNCTION = re.compile(r"(?:[,;]? (?:and|but|while|whereas|or)|;) |[；，،] ?")
_FILLER = " .,;*"


class _Chunk(NamedTuple):
    """The part of the `index`th source from `start` on, up to the next chunk."""

    index_of_source: int
    start: int
    name: str


class Clause(NamedTuple):
    """A part of a claim, as a span of the answer, with the names of the sources that it cites."""

    start: int
    end: int
    cited: list[str]


def _bare(name: str) -> str:
    return _BEFORE_NAME.sub("", name.strip(" ^"))


def _key(name: str) -> str:
    """`doc_7` is `7`, and `help/Returns.md` is `returns.md`."""
    bare = _bare(name).casefold()
    return bare.rpartition("/")[2] if re.search(r"/[^/]+\.\w+$", bare) else bare


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name.casefold())


def _items(mark: str) -> list[str]:
    """All that a mark holds, and then each item of that. A title may have commas."""
    return [mark, *filter(None, _BETWEEN_NAMES.split(_bare(mark)))]


def _labelled(sources: Sequence[str], numbered: bool) -> list[_Chunk]:
    """By labels that open a line, or that count up from one that does."""
    chunks: list[_Chunk] = []
    for index, text in enumerate(sources):
        own: list[_Chunk] = []
        for label in _LABEL.finditer(text):
            name, start = label[label.lastindex or 0], label.start()
            if _bare(name).isdecimal() != numbered:
                continue
            name = _bare(name) if numbered or label[3] else name
            opens_line = not text[max(start - 8, 0) : start].rpartition("\n")[2].strip(" #*-")
            if opens_line or (numbered and own and int(name) == int(own[-1].name) + 1):
                own.append(_Chunk(index, start, name))
        # Labels at the end of a text are its own footnotes.
        chunks += own if own and own[0].start < len(text) * 2 / 3 else []
    are_distinct = len({chunk.name for chunk in chunks}) == len(chunks) > 1
    return chunks if are_distinct or not numbered or not any(c.start for c in chunks) else []


def _identified(sources: Sequence[str]) -> Iterator[list[_Chunk]]:
    """For each key such as `id`, the chunks that its values name."""
    by_key: dict[str, list[_Chunk]] = defaultdict(list)
    for index, text in enumerate(sources):
        for found in _ID.finditer(text):
            own = by_key[found[1]]
            is_first = not own or own[-1].index_of_source != index
            start = 0 if is_first else max(text.rfind(sign, 0, found.start()) for sign in "{<")
            own.append(_Chunk(index, start, found[found.lastindex or 0]))
    return iter(by_key.values())


class Numbering:
    """The one name of each source, for judging an answer's citations and for showing them.

    It is the source's own label or id, whichever the answer goes by, and else its place from 1.
    One source may hold several chunks, as a prompt does in "[1] ... [2] ...".
    """

    def __init__(self, sources: Sequence[str], answer: str) -> None:
        self._sources = sources
        marks = {*citation_spans(answer)}
        said = [answer[start:end].strip("[]()【】, ") for start, end in marks]
        said += [found[1] for found in _BRACKETS.finditer(answer)]
        items = {item for mark in said for item in _items(mark)}

        def fit(chunks: list[_Chunk]) -> tuple[int, int]:
            keys = {_key(chunk.name) for chunk in chunks}
            shapes = {_shape(chunk.name) for chunk in chunks if not chunk.name.isdecimal()}
            return sum(_key(i) in keys for i in items), sum(_shape(i) in shapes for i in items)

        by_place = [_Chunk(index, 0, str(index + 1)) for index in range(len(sources))]
        usual = _labelled(sources, numbered=True) or by_place
        # A few chunks that were cut before a footnote's number look labelled too.
        if 2 * len(usual) <= len(sources) and (len(usual) == 1 or fit(usual) < fit(by_place)):
            usual = by_place
        own = _labelled(sources, numbered=False), *_identified(sources)
        fitting = [chunks for chunks in own if any(fit(chunks))]
        self._chunks = max([*fitting, usual] if usual is by_place else [usual, *fitting], key=fit)
        self._names = {_key(chunk.name): chunk.name for chunk in self._chunks}
        self.is_by_place, self._is_usual = self._chunks is by_place, self._chunks is usual
        self._shapes = {_shape(name) for name in self.names if not name.isdecimal()}
        self.answer = _BRACKETS.sub(lambda found: self._as_mark(found, bool(marks)), answer)

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    def names_in(self, index: int) -> list[str]:
        return list(dict.fromkeys(c.name for c in self._chunks if c.index_of_source == index))

    def name_at(self, index: int, start: int, end: int) -> str | None:
        """Of the chunk that holds this span of the `index`th source."""
        # A passage may end in the next label, which looks like a citation of its own.
        own = (c for c in reversed(self._chunks) if c.index_of_source == index)
        return next((c.name for c in own if c.start <= (start + end) // 2), None)

    def numbers(self, names: Sequence[str]) -> list[int]:
        """For the column `cited`: a number less 1, and for an id the place of its source."""
        found: set[int] = set()
        for name in names:
            places = {c.index_of_source for c in self._chunks if c.name == name}
            is_number = name.isdecimal() and 0 < int(name) < 1000
            found |= {int(name) - 1} if is_number and (self._is_usual or not places) else places
        return sorted(found)

    def _as_mark(self, found: re.Match[str], cites_elsewhere: bool) -> str:
        """Brackets that only the sources show to be a mark become 【】, which always is one.

        The answer keeps its length, so spans hold for both forms.
        """
        text, (start, end), (whole, *items) = found.string, found.span(), _items(found[1])
        ends_clause = bool(_ENDS_CLAUSE.match(text, end))
        before = _WORD_BEFORE.search(text, max(start - 40, 0), start)
        if re.fullmatch(r"[1-9]\d{0,2}", whole):
            is_mark = ends_clause and bool(before and self._is_noun(before, cites_elsewhere))
        elif all(item.isdecimal() for item in items):
            is_mark = bool(before) and whole in self.names
        elif found[2] and not re.search(r"\d|\.\w", whole):  # A link's words are the answer's own.
            is_mark = False
        else:
            is_mark = _key(whole) in self._names or (
                bool(items)
                and all(
                    _key(item) in self._names or (ends_clause and _shape(item) in self._shapes)
                    for item in items
                )
            )
        fits = end - start <= _LONGEST_MARK and not (before and before[2].lower() in BEFORE_VALUES)
        return f"【{whole.ljust(end - start - 2)}】" if is_mark and fits else found[0]

    def _is_noun(self, before: re.Match[str], cites_elsewhere: bool) -> bool:
        """As in "the return [2]", where "it returns [2]" gives a value."""
        word = before[2].lower()
        if word not in BEFORE_EITHER:
            return False

        def follows(pattern: str) -> bool:
            return any(re.search(rf"(?i)\b{word}{pattern}", text) for text in self._sources)

        is_determined = bool(before[1]) and (not word.endswith("s") or before[0].count(" ") == 2)
        as_noun = cites_elsewhere or is_determined or follows(r"(?:[.,;]|$| (?:is|are)\b)")
        return as_noun and not follows(r" \[")

    def _name(self, number: int) -> list[str]:
        """Beside ids that are no numbers, a number still means a place."""
        has_numbers = any(map(str.isdecimal, self._names))
        own = self._names.get(str(number + 1))
        return [own] if own else (not has_numbers and self.names_in(number)) or [str(number + 1)]

    def _cited_by(self, mark: str) -> list[str]:
        whole, *items = _items(mark.strip("[]()【】, "))
        if _key(whole) in self._names:
            return [self._names[_key(whole)]]
        names = []
        for item in items:
            if _key(item) in self._names or _shape(item) in self._shapes:
                names.append(self._names.get(_key(item), item))
            elif re.fullmatch(number_list(GENERIC), numbers := _bare(item).replace(" ", "")):
                names += [name for at in listed_sources(numbers) for name in self._name(at)]
            else:  # What follows, as in "[2, pp. 4, 5]", is about that source.
                break
        return names

    def _marks(self, start: int, end: int, language: Language) -> list[Clause]:
        """Each run of marks in a claim. Those just after its full stop are its own."""
        answer, found = self.answer, list[Clause]()
        words = answer[:end]
        for first, last in citation_spans(answer):
            if first >= start and not answer[end:first].strip(_FILLER):
                found.append(Clause(first, last, self._cited_by(answer[first:last])))
                words, end = words[:first] + " " * (last - first) + words[last:], max(end, last)
        for pattern in (source_number(language), re.compile(language.SOURCE_ORDINAL, re.I)):
            for phrase in pattern.finditer(words, start):
                # "Article 5" may be what the sources are about.
                is_topic = self.is_by_place and phrase[0][-1].isdigit() and self._says(phrase[0])
                numbers = [] if is_topic else sorted(named_sources(phrase[0], language))
                found.append(Clause(*phrase.span(), [n for at in numbers for n in self._name(at)]))
        runs: list[Clause] = []
        for mark in sorted(mark for mark in found if mark.cited):
            if runs and answer[runs[-1].end : mark.start].strip(_FILLER) in ("", "and"):
                mark = Clause(runs[-1].start, mark.end, [*runs.pop().cited, *mark.cited])
            runs.append(mark)
        return runs

    def _says(self, phrase: str) -> bool:
        return any(re.search(rf"(?i)\b{re.escape(phrase)}\b(?!:)", text) for text in self._sources)

    def clauses(self, start: int, end: int, language: Language) -> list[Clause]:
        """The parts of the claim with this span that cite, each with its own sources."""
        answer, found, cited = self.answer, list[Clause](), list[str]()
        marks = self._marks(start, end, language)
        for mark, following in zip(marks, [*marks[1:], None], strict=False):
            cited += mark.cited
            words = plain_words(answer[start : mark.start].lower())
            # "According to [1], ..." comes before what it is cited for.
            leads = not words or words[-1] in BEFORE_MARKS
            limit = following.start if following else end
            joints = list(_CONJUNCTION.finditer(answer, mark.end, limit))
            if leads:
                cut = joints[-1].span() if joints and following else None
            elif joints and (following or joints[0].start() == mark.end):
                cut = joints[0].span()
            else:
                cut = (mark.end, mark.end) if following else None
            if cut or not following:
                stop, after = cut or (end, end)
                found.append(Clause(*_trimmed(answer, start, stop), list(dict.fromkeys(cited))))
                start, cited = after, []
        return found


def _trimmed(text: str, start: int, end: int) -> Span:
    return end - len(text[start:end].lstrip(" ,;")), end


def _with_subject(words: str, first: str, lexicon: Lexicon) -> str:
    """A clause such as "are free" or "they are free" takes the subject of the first clause."""
    opening, _, rest = words.partition(" ")
    if not (lexicon.language.has_grammar and (subject := subject_of(first, lexicon))):
        return words
    if opening in ("it", "they"):
        return f"{subject} {rest}"
    has_object = re.match(r"(?:an?|the) |\W?\d", rest)
    is_verb = has_finite_verb(f"It {words if has_object else opening}", lexicon)
    return f"{subject} {words}" if is_verb and not has_finite_verb(rest, lexicon) else words


def as_claims(
    claim: Assertion, clauses: Sequence[Clause], answer: str, lexicon: Lexicon
) -> Iterator[Assertion]:
    """Each clause of the claim, in words that can stand alone."""
    first = ""
    for start, end, _ in clauses:
        words = tidy(clean(answer[start:end]).text)
        if (start, end) == (claim.start, claim.end) or not any(map(str.isalnum, words)):
            words = claim.words
        elif first:
            words = _with_subject(words, first, lexicon)
        first = first or words
        yield replace(claim, start=start, end=end, words=words)
