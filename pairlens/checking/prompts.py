"""What the entailment model is given to read of a claim."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pairlens.checking.claims import Kind, polarity
from pairlens.checking.evidence import as_sentences
from pairlens.ragged import Array
from pairlens.text.language import Language
from pairlens.text.markup import clean

_QUESTION_WORDS = 50
# An opening, such as "Yes, you can,", ends where so many characters of the claim's words are found.
_FOUND_BY, _OPENING_CHARACTERS = 12, 90

# A row of the tables `evidence` and `derive`, with its `question`.
Row = Mapping[str, Any]


class Prompt(NamedTuple):
    """`spans` are those of the claim's content words in the hypothesis."""

    premise: str
    hypothesis: str
    spans: Array
    is_tuned: bool


def plain_prompt(claim: Row) -> Prompt:
    """For a network that was not tuned: the evidence, and what was derived from it."""
    premise = f"{claim['premise']} {claim['statements']}".strip()
    return Prompt(premise, claim["hypothesis"], np.reshape(claim["word_spans"], (-1, 2)), False)


def tuned_prompt(claim: Row, language: Language) -> Prompt | None:
    """The tuned network also reads the question, and an opening yes or no.

    None for what it has not learnt: a reference's short answer, yes or no.
    """
    has_sources = claim["check"] not in ("reference", "points")
    if claim["kind"] != Kind.STATEMENT and not (
        has_sources and claim["kind"] in (Kind.YES, Kind.NO)
    ):
        return None
    _, hypothesis, spans, _ = plain_prompt(claim)
    question = " ".join(claim["question"].split()[-_QUESTION_WORDS:]) if has_sources else ""
    said = " ".join(clean(claim["text"]).text.split())
    if claim["kind"] != Kind.STATEMENT:
        hypothesis, spans = as_sentences(said), spans[:0]
    elif question and (kind := polarity(said, language)) and not polarity(hypothesis, language):
        cut = said.find(claim["words"][:_FOUND_BY], 0, _OPENING_CHARACTERS)
        opening = (
            said[:cut]
            if cut > 0 and hypothesis.endswith(claim["words"][1:])
            else f"{kind.title()}. "
        )
        hypothesis, spans = opening + hypothesis, spans + len(opening)
    asked = f"Question: {question}" if question and not hypothesis.startswith(question) else ""
    parts = claim["wide_premise"] or claim["premise"], claim["statements"], asked
    return Prompt(" ".join(filter(None, parts)), hypothesis, spans, True)
