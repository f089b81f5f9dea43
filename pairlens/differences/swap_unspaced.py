"""A swap in scripts without spaces: two parties trade places, and all else stays.

There is no tagger for these, and their words are cut unsurely. So letters are compared: one side
reads "x between y", and the other "y between x". A phrase that only moves has nothing between.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import regex
from rapidfuzz.distance import Postfix, Prefix

from pairlens.differences.difference import Difference, Kind
from pairlens.text import unspaced
from pairlens.text.doc import Doc
from pairlens.text.tokens import UNSPACED

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_SENTENCE, _CLAUSE = regex.compile(r"[^。!?]+"), regex.compile(r"[^。!?,;:]+")
_NOT_SAID = regex.compile(
    rf"{unspaced.ASPECT.pattern}|[\p{{Pi}}\p{{Pf}}\p{{Ps}}\p{{Pe}}\"]|(?<=\p{{Hiragana}})、|[. ]+$"
)
_TIME = regex.compile(rf" ?(?:{unspaced.TIME.pattern})[ ,、]?")
# In letters: the longest party, and the most that two parties share at an end, as 小明 and 小红 do.
_LONGEST_PARTY, _SHARED = 30, 12


class _Letters(NamedTuple):
    """Letter `n` of `text` is of the word at position `words[n]`."""

    text: str
    words: list[int]

    def part(self, start: int, end: int) -> _Letters:
        return _Letters(self.text[start:end], self.words[start:end])

    def parts(self, pattern: regex.Pattern[str]) -> list[_Letters]:
        return [self.part(*found.span()) for found in pattern.finditer(self.text)]

    def without(self, pattern: regex.Pattern[str]) -> _Letters:
        gone = {at for found in pattern.finditer(self.text) for at in range(*found.span())}
        kept = [at for at in range(len(self.text)) if at not in gone]
        return _Letters("".join(self.text[at] for at in kept), [self.words[at] for at in kept])

    def span(self, start: int, end: int) -> range:
        return range(self.words[start], self.words[end - 1] + 1)

    def splits_word(self, at: int) -> bool:
        return 0 < at < len(self.words) and self.words[at - 1] == self.words[at]


class _Exchange(NamedTuple):
    """From `start` to `end`, A opens with `x` letters and closes with `y`. B has them reversed."""

    start: int
    end: int
    x: int
    y: int


def _letters(doc: Doc) -> _Letters:
    """A space is kept only in Thai, where it parts the items of a list."""
    text, owners = "", list[int]()
    for at, form in enumerate(doc.forms):
        is_spaced = at > 0 and doc.spans[at][0] > doc.spans[at - 1][1]
        normal = " " * (is_spaced and "ก" <= form.normal[0] <= "๛") + form.normal
        text += normal.replace("ํา", "ำ")  # The normal form has this Thai vowel in two parts.
        owners += [at] * (len(text) - len(owners))
    return _Letters(text, owners)


def _exchanges(a: str, b: str) -> Iterator[_Exchange]:
    """Each way to read the difference between two texts of the same letters as an exchange."""
    first, last = Prefix.similarity(a, b), len(a) - Postfix.similarity(a, b)
    starts = range(max(first - _SHARED, 0), first + 1)
    for start, end in product(starts, range(last, min(last + _SHARED, len(a)) + 1)):
        ours, theirs, sizes = a[start:end], b[start:end], range(1, end - start)
        xs = [size for size in sizes if theirs.endswith(ours[:size])]
        ys = [size for size in sizes if ours.endswith(theirs[:size])]
        for x, y in product(xs, ys):
            if x + y <= len(ours) and ours[x:-y] == theirs[y:-x]:
                yield _Exchange(start, end, x, y)


def _is_harmless(text: str, exchange: _Exchange) -> bool:
    start, end, x, y = exchange
    between, parties = text[start + x : end - y], (text[start : start + x], text[end - y : end])
    return bool(
        not between
        or unspaced.BETWEEN_ITEMS.fullmatch(between)
        or unspaced.SYMMETRIC.fullmatch(f"{between}|{text[end:]}")
        or all(map(unspaced.MARKED.fullmatch, parties))
    )


def _exchanged(a: _Letters, b: _Letters) -> list[Difference]:
    found = list(_exchanges(a.text, b.text))
    if not found or any(_is_harmless(a.text, exchange) for exchange in found):
        return []

    def awkwardness(own: _Exchange) -> tuple[int, int]:
        """The parties are best named in whole words."""
        cuts = (a, own.x, own.y), (b, own.y, own.x)
        splits = sum(
            side.splits_word(at)
            for side, opening, closing in cuts
            for at in (own.start, own.start + opening, own.end - closing, own.end)
        )
        return splits, -own.x - own.y

    start, end, x, y = min(found, key=awkwardness)
    if max(x, y) > _LONGEST_PARTY or "," in a.text[start : start + x] + a.text[end - y : end]:
        return []
    return [
        Difference(Kind.SWAP, a.span(start, start + x), b.span(end - x, end)),
        Difference(Kind.SWAP, a.span(end - y, end), b.span(start, start + y)),
    ]


def _made_passive(a: _Letters, b: _Letters) -> list[Difference]:
    """B is passive and has the same subject, whose role thus changes: 狗咬了人, 狗被人咬了."""
    marker = unspaced.PASSIVE.search(b.text)
    if not marker or not (at := marker.start()) or a.text[:at] != b.text[:at]:
        return []
    ours, theirs = a.text[at:], b.text[marker.end() :]
    for size in range(1, len(theirs)):
        if ours == theirs[size:] + theirs[:size]:
            agent = b.span(marker.end(), marker.end() + size)
            return [
                Difference(Kind.SWAP, a.span(0, at), b.span(0, at)),
                Difference(Kind.SWAP, a.span(len(a.text) - size, len(a.text)), agent),
            ]
    return []


def _swap(a: _Letters, b: _Letters) -> list[Difference]:
    if a.text == b.text:
        return []
    if len(a.text) == len(b.text):
        return _exchanged(a, b)
    return _made_passive(a, b) or [difference.mirrored() for difference in _made_passive(b, a)]


def _first_swap(a: _Letters, b: _Letters) -> list[Difference]:
    """Among the sentences, or else the clauses, that have the same letters on both sides."""

    def letters(part: _Letters) -> str:
        return "".join(sorted(unspaced.PASSIVE.sub("", part.text)))

    for unit in (_SENTENCE, _CLAUSE):
        ours, theirs = ([p.without(_NOT_SAID) for p in side.parts(unit)] for side in (a, b))
        # A lone time phrase may stand anywhere. Two in one sentence may be the parties.
        ours, theirs = (
            [p.without(_TIME) if len(p.parts(_TIME)) == 1 else p for p in own]
            for own in (ours, theirs)
        )
        shared = {part.text for part in ours} & {part.text for part in theirs}
        others = {letters(part): part for part in theirs if part.text not in shared}
        for part in ours:
            other = None if part.text in shared else others.get(letters(part))
            if other and (found := _swap(part, other)):
                return found
    return []


def unspaced_swaps(a: Doc, b: Doc) -> list[Difference]:
    """At most one swap, as two differences: one for each party."""
    if not all(any(_UNSPACED.search(form.text) for form in doc.forms) for doc in (a, b)):
        return []
    return _first_swap(_letters(a), _letters(b))
