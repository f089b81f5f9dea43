"""A claim's dossier: its evidence, its features, and what the entailment model is to read."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pairlens.caching import weak_lru_cache
from pairlens.cancelling import stop_if_cancelled
from pairlens.checking import evidence
from pairlens.checking.cases import Case
from pairlens.checking.claims import Assertion, Kind, polarity
from pairlens.checking.encoded import Encoded, Encodings
from pairlens.checking.evidence import Match, as_sentences
from pairlens.checking.features import Columns, describe, in_its_answer
from pairlens.checking.hours import Hours, hours_of
from pairlens.checking.passages import FieldValue, Passage, Passages
from pairlens.checking.short_answers import settled, short_answer_description
from pairlens.checking.source_numbers import named_sources
from pairlens.records import Span
from pairlens.text.grammar import as_statement
from pairlens.text.language import Language

# Of many references, so many are aligned with the answer, and so many of those are read.
_ALIGNED, _READ = 4, 2
_TOPIC_WORDS = 3
# In an answer of up to so many claims, there is time to read more of the sources for each.
_FEW_CLAIMS, _CANDIDATES = 5, 3
# A reference's part needs its own words, a synonym or a misspelling. A related word has less.
_PART_GIVEN = 0.6


@dataclass
class Dossier:
    """`evidence` has the best passage first. `words` describes the claim's content words.

    `decided` is the entailment and the contradiction, where the words alone give them.
    `candidates` are the passages of the `wide_premise` that are likeliest to decide the claim.
    """

    claim: Assertion
    evidence: list[Passage] = field(default_factory=list)
    premise: str = ""
    hypothesis: str = ""
    features: dict[str, float] = field(default_factory=dict)
    words: Columns = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    decided: tuple[float, float] | None = None
    wide_premise: str = ""
    candidates: list[Passage] = field(default_factory=list)


class EvidenceFinder:
    """`framing` are the words that talk about the sources is made of."""

    def __init__(self, encodings: Encodings, framing: frozenset[str]) -> None:
        self._encodings, self._lexicon, self._framing = encodings, encodings.lexicon, framing
        self._source = weak_lru_cache(self._prepared, 4)

    def dossiers(self, cases: Sequence[Case]) -> list[list[list[Dossier]]]:
        """For each case, the dossiers of those of its alternatives that are worth reading."""
        cases = [self._with_yes_and_no_spelt_out(case) for case in cases]
        claims = [pair for case in cases for own in case.alternatives for pair in own]
        sources = {id(passages): passages for _, passages in claims}.values()
        self._encoded: Mapping[str, Encoded] = self._encodings.of(
            [
                *(case.question for case in cases),
                *(claim.reading for claim, _ in claims),
                *(words for own in sources for p in own for words in (p.words, *p.context)),
            ]
        )
        return list(map(self._of_case, cases))

    def _with_yes_and_no_spelt_out(self, case: Case) -> Case:
        """A yes is read as the statement that it affirms."""

        def spelt_out(claim: Assertion) -> Assertion:
            if claim.kind not in (Kind.YES, Kind.NO) or not case.question:
                return claim
            return replace(claim, lead_in="", words=as_statement(case.question, self._lexicon))

        alternatives = [
            [(spelt_out(claim), said) for claim, said in own] for own in case.alternatives
        ]
        return replace(case, alternatives=alternatives)

    def _prepared(self, passages: tuple[Passage, ...]) -> tuple[Passages, Hours]:
        source = Passages(passages, self._encoded, self._lexicon)
        return source, hours_of(passages, self._lexicon.language)

    def _of_case(self, case: Case) -> list[list[Dossier]]:
        claims = (claim for own in case.alternatives for claim, _ in own)
        expected = {form.key for claim in claims for form in self._encoded[claim.reading].forms}
        closest = case.alternatives
        if len(closest) > 1:
            closest = sorted(closest, key=self._overlap, reverse=True)[:_ALIGNED]
        found = []
        for alternative in closest:
            own = [
                self._dossier(claim, passages, case, expected) for claim, passages in alternative
            ]
            found.append([dossier for dossier in own if dossier])
            in_its_answer([f.features for f in found[-1] if f.features])
        return _worth_reading(found)

    def _overlap(self, alternative: Sequence[tuple[Assertion, tuple[Passage, ...]]]) -> float:
        """A quick measure of how close a reference is to the answer."""
        shares = []
        for claim, passages in alternative:
            if passages:
                encoded, (source, _) = self._encoded[claim.reading], self._source(passages)
                held = np.array([form.key in source.counts for form in encoded.forms])
                nearest = (source.sentences @ encoded.sentence).max()
                shares.append(encoded.weight @ held / encoded.weight.sum() + nearest)
        return float(np.mean(shares or [0]))

    def _dossier(
        self, claim: Assertion, passages: tuple[Passage, ...], case: Case, expected: set[str]
    ) -> Dossier | None:
        """None for a true remark that the sources lack something."""
        stop_if_cancelled()
        if claim.kind is Kind.REFUSAL:
            return Dossier(claim, list(passages[:1]), decided=(float(case.refused), 0))
        if not passages:
            return None if claim.kind is Kind.ABSENCE else Dossier(claim, decided=(0, 0))
        (source, hours), encoded = self._source(passages), self._encoded[claim.reading]
        if claim.kind is Kind.ABSENCE:
            belying = self._mentioning(claim, encoded, source)
            return Dossier(claim, [belying], decided=(0, 1)) if belying else None
        found, question = (
            evidence.match(encoded, source, self._lexicon.wordnet),
            self._encoded[case.question],
        )
        chosen = evidence.choose_evidence(found)
        words, features = describe(claim, found, chosen, question, hours)
        content = words["content"] > 0
        dossier = Dossier(
            claim,
            [passages[number] for number in found.shortlist[evidence.worth_showing(found, chosen)]],
            evidence.premise(found, read := evidence.premise_passages(found, chosen)),
            as_sentences(claim.reading),
            features,
            {name: values[content] for name, values in words.items()},
            [
                span
                for span, is_content in zip(encoded.doc.spans, content, strict=True)
                if is_content
            ],
        )
        if case.has_sources and len(case.alternatives[0]) <= _FEW_CLAIMS:
            wide = evidence.wide_passages(found, read, question)
            dossier.wide_premise = evidence.premise(found, sorted(wide))
            dossier.candidates = [passages[number] for number in wide[:_CANDIDATES]]
        if claim.kind is Kind.SHORT_ANSWER:
            self._as_short_answer(dossier, found, int(found.shortlist[chosen[0]]), case, expected)
        elif claim.kind is not Kind.STATEMENT:
            _decide_yes_or_no(dossier, passages[0], case, self._lexicon.language)
        elif self._is_copied(found, dossier.evidence[0], claim):
            dossier.evidence, dossier.decided = dossier.evidence[:1], (1, 0)
        return dossier

    def _as_short_answer(
        self, dossier: Dossier, found: Match, best: int, case: Case, expected: set[str]
    ) -> None:
        """The reference and the answer are each read after the question."""
        claim, question = dossier.claim, self._encoded[case.question].doc
        more = short_answer_description(found, best, question.forms, expected, self._lexicon)
        said, in_passing = self._encoded[found.source.passages[best].words], more["in_passing"] > 0
        dossier.decided = settled(
            said.doc, found.claim.doc, question, in_passing, expected, self._lexicon
        )
        dossier.features |= more
        given = max(dossier.features["coverage"], more["letter_overlap"])
        if claim.is_part and given < _PART_GIVEN:
            dossier.decided = dossier.decided or (0, 0)
        asked = "" if claim.is_part else case.question  # A part answers only some of it.
        dossier.premise = as_sentences(asked, dossier.premise)
        dossier.hypothesis = as_sentences(asked, claim.words)

    def _is_copied(self, found: Match, passage: Passage, claim: Assertion) -> bool:
        """Whether the claim is a whole passage word for word. A part may have lost its "not".

        A passage with a context may be about something else than the claim is.
        """
        ours, theirs = (
            [form.normal for form in own.forms if not form.mark]
            for own in (found.claim, self._encoded[passage.words])
        )
        return ours == theirs and not passage.words.endswith("?") and not passage.context

    def _mentioning(self, claim: Assertion, encoded: Encoded, source: Passages) -> Passage | None:
        """A passage with all the words of the topic that the claim says is not mentioned."""
        topic = {f.key for f in encoded.forms if f.content and not f.number} - self._framing
        topic -= {*self._lexicon.language.ORDINALS}
        # A source may well name a topic and still not say how, or how much.
        asks_for_detail = re.search(self._lexicon.language.DETAIL, claim.words, re.IGNORECASE)
        if not 0 < len(topic) <= _TOPIC_WORDS or asks_for_detail:
            return None
        cited = named_sources(claim.words, self._lexicon.language)
        for at, passage in enumerate(source.passages):
            own = slice(*source.of_unit.offsets[at : at + 2])
            is_known = FieldValue.UNKNOWN not in source.value[own] and not source.negated[own].any()
            is_cited = passage.index in cited or not cited
            if is_known and is_cited and topic <= {form.key for form in source.forms[own]}:
                return passage
        return None


def _decide_yes_or_no(dossier: Dossier, first: Passage, case: Case, language: Language) -> None:
    """A reference's yes or no is compared with the answer's own. Else the question is needed."""
    said = polarity(first.words, language) if not (case.has_sources and case.question) else None
    if said:
        dossier.evidence, dossier.decided = (
            [first],
            ((1, 0) if said is dossier.claim.kind else (0, 1)),
        )
    elif not case.question:
        dossier.decided = 0, 0


def _worth_reading(alternatives: list[list[Dossier]]) -> list[list[Dossier]]:
    """The best covered references. One that the words alone show to be said is enough."""

    def coverage(dossiers: list[Dossier]) -> float:
        if all(dossier.decided == (1, 0) for dossier in dossiers):
            return 2
        return float(np.mean([dossier.features.get("coverage", 0) for dossier in dossiers]))

    ranked = sorted(alternatives, key=coverage, reverse=True)[:_READ]
    if not ranked or coverage(ranked[0]) > 1:
        return ranked[:1]
    margin = 0.02 if ranked[0][0].claim.kind is Kind.SHORT_ANSWER else 0.3
    return [dossiers for dossiers in ranked if coverage(dossiers) >= coverage(ranked[0]) - margin]
