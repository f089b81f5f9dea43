"""What a comparison finds: a kind of difference, and the words of each text that make it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """The first six may become flags. The last three do not set two texts apart."""

    NEGATION = "negation"  # "is open", "is not open"
    NUMBER = "number"  # "5 days", "9 days"
    ANTONYM = "antonym"  # "approved", "rejected"
    SWAP = "swap"  # "from Oslo to Lima", "from Lima to Oslo"
    ENTITY = "entity"  # "Oslo", "Lima"
    CONFLICT = "conflict"  # "red", "yellow"
    TENSE = "tense"  # "is down", "was down"
    COMPOUND = "compound"  # "oil lamp", "lamp oil"
    SCOPE = "scope"  # "not all arrived", "all did not arrive"
    DETAIL = "detail"  # A name, number, unit or sign that only one text has.
    ORDER = "order"  # Shared details stand in another order, whatever their roles.
    WORDING = "wording"  # Other words, whatever they mean.
    AGREED = "agreed"  # Words that differ and say the same: "an hour", "60 minutes".
    REWORDED = "reworded"  # The whole pair has the same words in the same roles.
    LIKELIEST = "likeliest"  # A pair's likeliest proposed flag, which is a feature of its score.


class Difference(NamedTuple):
    """`a` and `b` are positions of words. One is `NOWHERE` if that text has nothing to show."""

    kind: Kind
    a: range
    b: range

    def mirrored(self) -> Difference:
        return Difference(self.kind, self.b, self.a)


NOWHERE = range(0)


def word(at: int) -> range:
    return range(at, at + 1)


def spanning(places: list[int]) -> range:
    return range(min(places), max(places) + 1) if places else NOWHERE


def words_of(differences: Sequence[Difference]) -> tuple[set[int], set[int]]:
    """The positions that they take in A, and in B."""
    return {at for own in differences for at in own.a}, {at for own in differences for at in own.b}
