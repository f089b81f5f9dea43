"""Stage: each claim of a check, with its evidence, its features and what is to be read of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.checking import cases, speech_acts
from pairlens.checking.citations import Numbering, as_claims
from pairlens.checking.claims import Assertion, Kind, located
from pairlens.checking.dossiers import Dossier, EvidenceFinder
from pairlens.checking.encoded import Encodings
from pairlens.checking.features import (
    ANY_LANGUAGE_FEATURES,
    CLAIM_FEATURES,
    SHORT_ANSWER_FEATURES,
    WORD_FEATURES,
)
from pairlens.checking.judge import Described
from pairlens.checking.passages import Passage
from pairlens.checking.user_words import unvouched
from pairlens.embedding.encoder import Encoder
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Ragged, offsets_of
from pairlens.records import Span
from pairlens.stages import document, embed
from pairlens.stages.embed import lexicon_of
from pairlens.stages.pairs import is_raw
from pairlens.stages.stage import INDEX, PAIRS, SPANS, STRINGS, Shard, Stage
from pairlens.text.lexicon import Lexicon
from pairlens.text.outline import parse

SPAN = pa.list_(INDEX)
PASSAGE = pa.struct({"text": pa.string(), "span": SPAN, "index": INDEX})
# A part of a claim, with the names of the sources that it cites, of those among them that do not
# exist, and of those that hold its evidence. `is_backed` if all its evidence lies in cited ones.
CLAUSE = pa.struct(
    {
        "span": SPAN,
        "cited": STRINGS,
        "unknown": STRINGS,
        "found_in": STRINGS,
        "is_backed": pa.bool_(),
    }
)
# `pair` is the one that holds the claim's text, and `alternative` numbers a row's references that
# are read. Where the words alone decide, `entailment` and `contradiction` are not null. Each
# content word has its span in the hypothesis, any place in the text, and its features.
# `check` is `source`, `reference` or `points`; `recall` for a reference's claim against the
# sources; `citation` for one of `clauses` against just the sources that it cites; or `vouched`
# for a claim against the sources without the user's word.
# An answer that declines has a row of the kind `refusal` without an `alternative`.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "pair": INDEX,
        "check": pa.string(),
        "alternative": INDEX,
        "kind": pa.string(),
        "text": pa.string(),
        "words": pa.string(),
        "lead_in": pa.string(),
        "span": SPAN,
        "cited": pa.list_(INDEX),
        "clauses": pa.list_(CLAUSE),
        "evidence": pa.list_(PASSAGE),
        "candidates": pa.list_(PASSAGE),
        "premise": pa.string(),
        "wide_premise": pa.string(),
        "hypothesis": pa.string(),
        "entailment": pa.float64(),
        "contradiction": pa.float64(),
        "word_spans": SPANS,
        "word_places": SPANS,
        "word_features": pa.list_(pa.float32()),
        **dict.fromkeys(
            (*CLAIM_FEATURES, *SHORT_ANSWER_FEATURES, *ANY_LANGUAGE_FEATURES, "unclaimed"),
            pa.float32(),
        ),
    }
)
Row = dict[str, Any]
# Of many references, only the first are looked for in the sources.
_RECALLED = 4


class _Check(NamedTuple):
    """`pairs` hold the texts that have the claims. In `recall`, that is reference `alternative`."""

    name: str
    asked: cases.Row
    pairs: list[Row]
    alternative: int = 0


def input_rows(shard: Shard) -> list[list[Row]]:
    """The pairs of each input row."""
    return [list(pairs) for _, pairs in groupby(shard.pairs.to_pylist(), itemgetter("row"))]


def encodings(model: Model) -> Encodings:
    return Encodings(model.load(lexicon_of), model.load(Encoder))


def _checks(pairs: list[Row]) -> Iterator[_Check]:
    answer, question = pairs[0]["a"], pairs[0]["question"] or ""
    kinds = {kind: list(own) for kind, own in groupby(pairs, itemgetter("against"))}
    texts = {kind: tuple(pair["b"] or "" for pair in own) for kind, own in kinds.items()}
    for kind, own in kinds.items():
        if kind == "source" or "".join(texts[kind]).strip():
            logged = pairs[0]["a_turn"] is not None, unvouched(own)
            asked = cases.Row(kind, answer, texts[kind], question, *logged)
            yield _Check(kind, asked, own)
    if len(kinds) > 1:
        given = [pair for pair in kinds["reference"] if (pair["b"] or "").strip()]
        for number, pair in enumerate(given[:_RECALLED]):
            asked = cases.Row("source", pair["b"], texts["source"], question)
            yield _Check("recall", asked, [pair], number)


def _citing(
    case: cases.Case,
    dossier: Dossier,
    numbering: Numbering,
    finder: EvidenceFinder,
    lexicon: Lexicon,
) -> tuple[Row, list[Dossier]]:
    """A claim's columns on citations, and its clauses' dossiers in just the sources they cite.

    A whole claim whose evidence all lies in those sources needs no second dossier.
    """
    claim, (_, passages) = dossier.claim, case.alternatives[0][0]
    is_remark = claim.kind is Kind.ABSENCE
    clauses = [] if is_remark else numbering.clauses(claim.start, claim.end, lexicon.language)

    def find(part: Assertion, among: tuple[Passage, ...]) -> Dossier:
        return finder.dossiers([replace(case, alternatives=[[(part, among)]])])[0][0][0]

    def name(passage: Passage) -> str | None:
        return numbering.name_at(passage.index, passage.start, passage.end)

    rows, again = [], []
    parts = as_claims(claim, clauses, numbering.answer, lexicon)
    for (start, end, cited), part in zip(clauses, parts, strict=True):
        found_in = [*map(name, (dossier if part == claim else find(part, passages)).evidence)]
        is_backed = {*found_in} <= {*cited}
        rows.append(
            {
                "span": [start, end],
                "cited": cited,
                "unknown": [own for own in cited if own not in numbering.names],
                "found_in": [*dict.fromkeys(filter(None, found_in))],
                "is_backed": is_backed,
            }
        )
        if part != claim or not is_backed:
            again.append(find(part, tuple(own for own in passages if name(own) in cited)))
    numbers = numbering.numbers([own for clause in clauses for own in clause.cited])
    return {"cited": numbers, "clauses": rows}, again


def _without_user(
    case: cases.Case, dossiers: list[Dossier], said: frozenset[int], finder: EvidenceFinder
) -> list[Dossier]:
    """For each claim whose best evidence is one of the texts that the user `said`."""
    resting = [own.claim for own in dossiers if own.evidence and own.evidence[0].index in said]
    if not resting:
        return []
    others = tuple(own for own in case.alternatives[0][0][1] if own.index not in said)
    alternatives = [[(claim, others) for claim in resting]]
    return finder.dossiers([replace(case, alternatives=alternatives)])[0][0]


def evidence(shard: Shard) -> pa.Table:
    """Finds the claims, and for each the few statements that bear on it."""
    ok = (pairs for pairs in input_rows(shard) if pairs[0]["status"] == "ok")
    checks = [check for pairs in ok for check in _checks(pairs)]
    encoded, known = shard.model.load(encodings), shard.model.load(speech_acts.ActClassifier)
    statements, raw, lexicon = document.by_text(shard), is_raw(shard.pairs), encoded.lexicon
    numberings = {
        check.pairs[0]["row"]: Numbering(check.asked.others, check.asked.answer)
        for check in checks
        if check.name == "source"
    }
    asked = []
    for check in checks:
        # Only its sources show that "[kb-17]" is a mark, so such an answer is parsed again.
        numbering = None if check.name == "recall" else numberings.get(check.pairs[0]["row"])
        answer = numbering.answer if numbering else check.asked.answer
        if answer not in statements:
            statements[answer] = parse(answer, raw)
        asked.append(check.asked._replace(answer=answer))
    made = cases.CaseMaker(statements, encoded, known, raw).cases(asked)
    finder = EvidenceFinder(encoded, known.framing)
    rows: list[Row] = []
    for check, case, alternatives in zip(checks, made, finder.dossiers(made), strict=True):
        if case.refused:
            refusal = {"kind": Kind.REFUSAL, "entailment": 0, "contradiction": 0}
            rows.append({"row": check.pairs[0]["row"], "check": check.name} | refusal)
        for number, dossiers in enumerate(alternatives, check.alternative):
            own = list(_rows(check._replace(alternative=number), dossiers, lexicon))
            rows += own
            for row, dossier in zip(own, dossiers, strict=True) if check.name == "source" else ():
                columns, again = _citing(case, dossier, numberings[row["row"]], finder, lexicon)
                row |= columns
                rows += _rows(check._replace(name="citation"), again, lexicon)
            if check.name == "source":
                again = _without_user(case, dossiers, check.asked.said, finder)
                rows += _rows(check._replace(name="vouched"), again, lexicon)
    return pa.Table.from_pylist(rows, SCHEMA)


def _rows(check: _Check, dossiers: list[Dossier], lexicon: Lexicon) -> Iterator[Row]:
    pairs, (against, answer, others, *_) = check.pairs, check.asked
    claimed, searched = ((answer,), others) if against == "source" else (others, (answer,))
    share = sum(own.claim.end - own.claim.start for own in dossiers) / len(answer)
    unclaimed = max(1 - share, 0) if check.name == "source" else 0
    for dossier in dossiers:
        claim = dossier.claim
        text = claimed[claim.index][claim.start : claim.end]
        entailment, contradiction = dossier.decided or (None, None)
        places = _places(dossier, claimed[claim.index], lexicon)
        words = [dossier.words[name] for name in WORD_FEATURES] if dossier.words else [np.zeros(0)]
        yield dossier.features | {
            "row": pairs[0]["row"],
            "pair": pairs[claim.index]["pair"],
            "check": check.name,
            "alternative": check.alternative,
            "kind": claim.kind.value,
            "cited": [],
            "clauses": [],
            "unclaimed": unclaimed,
            "text": text,
            "words": claim.words,
            "lead_in": claim.lead_in,
            "span": [claim.start, claim.end],
            "evidence": [_quoted(own, searched) for own in dossier.evidence],
            "candidates": [_quoted(own, searched) for own in dossier.candidates],
            "premise": dossier.premise,
            "wide_premise": dossier.wide_premise,
            "hypothesis": dossier.hypothesis,
            "entailment": entailment,
            "contradiction": contradiction,
            "word_spans": dossier.spans,
            "word_places": places,
            "word_features": np.column_stack(words).ravel(),
        }


def _quoted(passage: Passage, texts: Sequence[str]) -> Row:
    start, end, index = passage.start, passage.end, passage.index
    return {"text": texts[index][start:end], "span": [start, end], "index": index}


def _places(dossier: Dossier, text: str, lexicon: Lexicon) -> list[Span | None]:
    """Where each content word stands in the text: in the claim, or in a heading above it."""
    claim, places = dossier.claim, list[Span | None]()
    inside = located(claim.reading, dossier.spans, text[claim.start : claim.end], lexicon)
    for (start, end), place in zip(dossier.spans, inside, strict=True):
        if start < len(claim.lead_in):
            at = text.rfind(claim.lead_in.rstrip(":"), 0, claim.start)
            places.append(None if at < 0 else (at + start, at + end))
        else:
            places.append(place and (claim.start + place[0], claim.start + place[1]))
    return places


def described(table: pa.Table) -> Described:
    """The features in this stage's table."""
    counts = pc.list_value_length(table["word_spans"]).fill_null(0).to_numpy()
    words = pc.list_flatten(table["word_features"]).to_numpy().reshape(-1, len(WORD_FEATURES))
    return Described(
        {name: table[name].to_numpy() for name in CLAIM_FEATURES},
        dict(zip(WORD_FEATURES, words.T, strict=True)),
        Ragged(np.arange(len(words)), offsets_of(counts)),
    )


STAGE = Stage(
    "evidence",
    240 + embed.STAGE.version,
    evidence,
    (PAIRS, "document"),
    (*embed.STAGE.parts, *in_both_routes(*speech_acts.PARTS)),
    schema=SCHEMA,
    holds_gil=True,
)
