"""One pair as the flag rules see it: two lists of words, linked to each other."""

from __future__ import annotations

from pairlens.caching import cached_property
from pairlens.ragged import Array
from pairlens.text.doc import Doc
from pairlens.text.wordnet import Relation

AKIN = Relation.SAME | Relation.SYNONYM | Relation.KIN
_FEW_WORDS = 36


class Side(Doc):
    """A text with its links to the `other` text.

    Each word has a `partner` there, or -1, with the link's `strength`, and a row of `relation`.
    """

    other: Side

    def __init__(
        self,
        doc: Doc,
        weights: list[float],
        partner: list[int],
        strength: list[float],
        relation: Array,
    ) -> None:
        vars(self).update(vars(doc))  # With the annotations that it has found so far.
        self.weights, self.partner, self.strength = weights, partner, strength
        self.relation = relation
        self._counterparts: dict[int, list[int]] = {}

    def related(self, at: int, there: int, bits: int) -> bool:
        return there >= 0 and bool(self.relation.item(at, there) & bits)

    def restated(self, at: int) -> bool:
        """Whether the other side has this word, or one that means the same."""
        return self.related(at, self.partner[at], AKIN)

    @cached_property
    def changed(self) -> list[int]:
        """The words that the other side does not repeat."""
        theirs = self.other.keys
        return [
            at
            for at, (form, there) in enumerate(zip(self.forms, self.partner, strict=True))
            if not form.mark and (there < 0 or theirs[there] != form.key)
        ]

    def counterparts(self, at: int) -> list[int]:
        """The other side's changed words that may replace this word, likeliest first."""
        if at not in self._counterparts:
            self._counterparts[at] = self._find_counterparts(at)
        return self._counterparts[at]

    def _find_counterparts(self, at: int) -> list[int]:
        changed, partner, keys = self.other.changed_set, self.partner, self.keys
        found = [partner[at]]
        for step in (-1, 1):
            for near in (at + step, at + 2 * step, at + 3 * step):
                if not (0 <= near < len(keys) and keys[near]):
                    break
                if (there := partner[near]) >= 0 and keys[near] not in self.language.DETERMINERS:
                    found += there - step, there - 2 * step, there - 3 * step
                    break
        if len(self.changed) * len(changed) <= _FEW_WORDS:
            found += self.other.changed
        return list(filter(changed.__contains__, dict.fromkeys(found)))

    @cached_property
    def changed_set(self) -> frozenset[int]:
        return frozenset(self.changed)

    def coverage(self, within: range, excluded: set[int]) -> float:
        """The share of these words, by weight, that the other side also says."""
        weights, said = self._weights_and_shares
        total, covered = (
            sum(weights[within.start : within.stop]),
            sum(said[within.start : within.stop]),
        )
        for at in excluded:
            if at in within:
                total, covered = total - weights[at], covered - said[at]
        return covered / total if total > 1e-6 else 1.0

    @cached_property
    def _weights_and_shares(self) -> tuple[list[float], list[float]]:
        weights = [0 if f.mark else w for f, w in zip(self.forms, self.weights, strict=True)]
        shares = (0 if s < 0.35 else 1 if s > 0.7 else s / 0.35 - 1 for s in self.strength)
        return weights, [weight * share for weight, share in zip(weights, shares, strict=True)]
