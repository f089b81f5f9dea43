"""The words in which two texts differ, place by place, whatever those words mean."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from pairlens.differences.difference import Difference, Kind, spanning, words_of
from pairlens.differences.sides import Side


def wordings(side: Side, settled: Sequence[Difference]) -> Iterator[Difference]:
    """Words that are replaced, added or moved. Punctuation and articles are left out."""
    sides = side, side.other
    here, there = (
        [
            at
            for at, form in enumerate(one.forms)
            if not (at in skipped or form.mark or form.key in form.language.ARTICLES)
        ]
        for one, skipped in zip(sides, words_of(settled), strict=True)
    )
    keys = [side.keys[at] for at in here], [side.other.keys[at] for at in there]
    for how, i, j, k, m in SequenceMatcher(None, *keys, False).get_opcodes():
        if how != "equal":
            yield Difference(Kind.WORDING, spanning(here[i:j]), spanning(there[k:m]))
