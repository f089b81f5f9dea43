"""The few passages that bear on a claim, found by word alignment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pairlens.checking.encoded import Encoded
from pairlens.checking.passages import Passages, joined_with_next
from pairlens.ragged import Array
from pairlens.text.statement import Layout
from pairlens.text.wordnet import WordNet

# Of a longer text, a claim is aligned with so many passages: those that look closest.
_WHOLE_WORDS, _SHORTLIST = 1500, 40
# Passages are added while each covers this share of the claim anew, up to this many words.
_LEAST_GAIN, _MAX_EVIDENCE_WORDS = 0.025, 95
# Shorter evidence is read with the passages around it.
_CONTEXT_WORDS, _WIDE_WORDS = 45, 85
_UNRELATED, _GOOD_MATCH = 0.35, 0.6
# The least cosine that is granted to words which WordNet relates.
_SYNONYM, _KIN, _KIND = 0.8, 0.65, 0.55


@dataclass(frozen=True)
class Match:
    """A claim's words (rows) against those of some `units` of the passages (columns).

    `words` numbers the columns within the passages, and `strength` is from 0 to 1.
    """

    claim: Encoded
    source: Passages
    units: Array
    words: Array
    strength: Array
    contextual: Array
    opposed: Array

    @cached_property
    def weights(self) -> Array:
        return np.asarray(self.claim.weight / self.claim.weight.sum())

    @cached_property
    def shortlist(self) -> Array:
        """The units that are passages."""
        return np.asarray(self.units[self.units < len(self.source.passages)])

    @cached_property
    def by_unit(self) -> Array:
        """For each unit, how well it matches each word of the claim."""
        starts = np.searchsorted(self.words, self.source.of_unit.offsets[self.units])
        return np.asarray(np.maximum.reduceat(self.strength, starts, axis=1).T)

    @cached_property
    def by_passage(self) -> Array:
        """The same for each passage of the shortlist, with its context."""
        context = np.searchsorted(self.units, self.source.context[self.shortlist])
        own = self.by_unit[: len(self.shortlist)]
        return np.asarray(np.maximum(own, 0.95 * self.by_unit[context].max(axis=1)))

    @cached_property
    def cosines(self) -> Array:
        return np.asarray(self.source.sentences[self.shortlist] @ self.claim.sentence)


def _closest_units(claim: Encoded, source: Passages) -> Array:
    if len(source.forms) <= _WHOLE_WORDS:
        return np.arange(len(source.of_unit))
    weight = np.zeros(len(source.key_numbers))
    for form, own in zip(claim.forms, claim.weight / claim.weight.sum(), strict=True):
        if form.key in source.counts:
            weight[source.key_numbers[form.key]] = own * (1 + 2 / source.counts[form.key] ** 0.5)
    shared = source.of_unit.sum(weight[source.key])
    headings = np.where(source.context < len(source.passages), 0, shared[source.context])
    closeness = source.sentences @ claim.sentence + shared[: len(headings)] + headings.sum(axis=1)
    closest = np.argsort(-closeness, kind="stable")[:_SHORTLIST]
    return np.union1d(closest, source.context[closest])


def match(claim: Encoded, source: Passages, wordnet: WordNet) -> Match:
    units = _closest_units(claim, source)
    words = source.of_unit.take(units).values
    is_whole = len(words) == len(source.forms)
    lexical, contextual = (
        getattr(claim, depth).astype(np.float32)
        @ (getattr(source, depth) if is_whole else getattr(source, depth)[words]).T
        for depth in ("table", "top")
    )
    ours, theirs = wordnet.relatives([form.bases for form in claim.forms]), source.relatives

    def related(a: str, b: str) -> Array:
        return np.asarray((ours[a] @ theirs[b]).toarray()[:, source.base[words]] > 0)

    for floor, a, b in (
        (_SYNONYM, "senses", "senses"),
        (_KIN, "kin", "senses"),
        (_KIND, "senses", "above"),
    ):
        lexical = np.maximum(lexical, np.float32(floor) * related(a, b))
    opposed = related("opposites", "senses") | related("senses", "opposites")
    keys, known = source.key[words], source.key_numbers
    for at, form in enumerate(claim.forms):
        if listed := [
            known[word] for word in form.language.opposites().get(form.key, ()) if word in known
        ]:
            opposed[at] |= np.isin(keys, listed)
    close = np.maximum(lexical, (lexical + contextual) / 2)
    strength = np.clip((close - _UNRELATED) / (1 - _UNRELATED), 0, 1)
    # Another number, or an opposite, is near in vector space and is no match.
    strength[opposed | np.array([[form.number] for form in claim.forms])] *= 0.3
    same = _same_words(claim, source, words)
    strength[same] = 1
    return Match(claim, source, units, words, strength, contextual, opposed & ~same)


def _same_words(claim: Encoded, source: Passages, words: Array) -> Array:
    """Also where one side writes as one word what the other writes as two."""

    def numbers(keys: Sequence[str]) -> Array:
        return np.array([[source.key_numbers.get(key, -1) if key != " " else -1] for key in keys])

    ours, keys = numbers([form.key for form in claim.forms]), source.key[words]
    split = numbers([form.normal for form in claim.forms]) == source.joined[words]
    whole = numbers(joined_with_next(claim.forms)) == keys
    for at in np.flatnonzero(whole.any(axis=1))[::-1]:
        whole[at + 1 + (claim.forms[at + 1].normal == "-")] |= whole[at]
    return np.asarray((ours == keys) | split | np.roll(split, 1, axis=1) | whole)


def choose_evidence(found: Match) -> list[int]:
    """Greedily takes the passages that match most of what is not matched yet, the best first.

    They are numbered within the shortlist.
    """
    sizes, room = found.source.sizes[found.shortlist], _MAX_EVIDENCE_WORDS
    matched: Array = np.zeros(len(found.claim.forms))
    evidence: list[int] = []
    while True:
        gain = np.maximum(found.by_passage - matched, 0) @ found.weights * (sizes <= room)
        # Of two passages that add as much, the shorter and the nearer is the better.
        bonus = found.cosines * (0.03 if evidence else 0.3) - sizes * 1e-4
        at = int(np.argmax(gain + bonus * (gain >= _LEAST_GAIN if evidence else 1)))
        if evidence and gain[at] < _LEAST_GAIN:
            return evidence
        evidence.append(at)
        matched, room = np.maximum(matched, found.by_passage[at]), room - sizes[at]


def worth_showing(found: Match, chosen: Sequence[int]) -> list[int]:
    """The best passage, and each further one that adds a match for a content word."""
    content = np.array([form.content for form in found.claim.forms])
    shown = [chosen[0]]
    for number in chosen[1:]:
        matched = found.by_passage[shown].max(axis=0)
        if (content & (found.by_passage[number] > np.maximum(matched, _GOOD_MATCH))).any():
            shown.append(number)
    return shown


def premise_passages(found: Match, evidence: Sequence[int]) -> list[int]:
    """The evidence in the text's order, with what its pronouns refer to, its rivals and more."""
    source = found.source
    chosen = found.shortlist[list(evidence)].tolist()
    taken = set(chosen)
    ranked = np.argsort(-(found.by_passage @ found.weights + 0.3 * found.cosines), kind="stable")
    antecedents = source.context[chosen, -1].tolist()
    prose = [at for at in chosen if source.passages[at].layout is Layout.SENTENCE]
    nearby = [n for at in prose for step in (-1, 1) for n in source.beside(at, step)]
    for extra, limit in (
        (antecedents, _MAX_EVIDENCE_WORDS + 25),
        ([*found.shortlist[ranked[:3]].tolist(), *nearby], _CONTEXT_WORDS),
    ):
        for number in extra:
            if source.sizes[list({*taken, number})].sum() <= limit:
                taken.add(number)
    return sorted(taken)


def wide_passages(found: Match, taken: Sequence[int], question: Encoded) -> list[int]:
    """These passages, with those that the question is about, the next closest and their neighbours.

    A yes, a sum or a summary of talk rests on sentences that share few words with it. The closest
    come first.
    """
    source, asked = found.source, {form.key for form in question.forms if form.content}
    weight = np.zeros(len(source.key_numbers))
    for key in asked & source.counts.keys():
        weight[source.key_numbers[key]] = source.counts[key] ** -0.5
    shared = source.of_unit.sum(weight[source.key])[found.shortlist]
    of_question = bool(asked) * (
        source.sentences[found.shortlist] @ question.sentence + 0.2 * np.minimum(shared, 3)
    )
    closeness = found.by_passage @ found.weights + 0.5 * found.cosines + 0.7 * of_question
    ranked = found.shortlist[np.argsort(-closeness, kind="stable")].tolist()
    first = found.shortlist[np.argsort(-of_question, kind="stable")[: bool(asked)]].tolist()
    prose = [at for at in ranked[:2] if source.passages[at].layout is Layout.SENTENCE]
    nearby = [n for step in (1, -1) for at in prose for n in source.beside(at, step)]
    wide = set(taken)
    for number in (*first, *ranked[:3], *nearby, *ranked[3:10]):
        if source.sizes[list({*wide, number})].sum() <= _WIDE_WORDS:
            wide.add(number)
    return [at for at in ranked if at in wide] + sorted(wide.difference(ranked))


def as_sentences(*parts: str) -> str:
    """As the entailment model expects them: each with a capital and a full stop."""
    opened = (p[0].upper() + p[1:] if p.split()[0].islower() else p for p in parts if p.strip())
    return " ".join(
        part if part[-1] in ".!?:,;\"'”。！？：，।؟۔" else f"{part}." for part in opened
    )


def premise(found: Match, numbers: Sequence[int]) -> str:
    """These passages as one text. Headings stand where they change, and times as in the claim."""
    source, parts = found.source, list[str]()
    clocks = {form.key: form.text for form in found.claim.forms if form.number and ":" in form.key}
    above: tuple[str, ...] = ()
    for number in numbers:
        passage = source.passages[number]
        context = passage.context[-3:]
        new = [part for n, part in enumerate(context) if above[: n + 1] != context[: n + 1]]
        parts += [
            p if ": " in p or p[-1] in ":?.!" else f"{p}:" for p in new if p not in parts[-1:]
        ]
        words = passage.words
        for form in source.forms[slice(*source.of_unit.offsets[number : number + 2])]:
            if form.key in clocks:
                words = words.replace(form.text, clocks[form.key])
        parts.append(words)
        above = (*context, words) if passage.layout is Layout.HEADING else context
    return as_sentences(*parts)
