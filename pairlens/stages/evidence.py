"""Stage: each claim of a check, with its evidence, its features and what is to be read of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.checking import cases, roles
from pairlens.checking.citations import Numbering, cited_sources
from pairlens.checking.claims import Kind, located
from pairlens.checking.encoded import Encodings
from pairlens.checking.features import (
    ANY_LANGUAGE_FEATURES,
    CLAIM_FEATURES,
    SHORT_ANSWER_FEATURES,
    WORD_FEATURES,
)
from pairlens.checking.findings import EvidenceFinder, Finding
from pairlens.checking.judge import Described
from pairlens.embedding.encoder import Encoder
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Ragged, offsets_of
from pairlens.records import Span
from pairlens.stages import document, embed
from pairlens.stages.embed import lexicon_of
from pairlens.stages.pairs import is_raw
from pairlens.stages.stage import INDEX, PAIRS, SPANS, Shard, Stage
from pairlens.text.language import Language
from pairlens.text.lexicon import Lexicon

SPAN = pa.list_(INDEX)
PASSAGE = pa.struct({"text": pa.string(), "span": SPAN, "index": INDEX})
# `pair` is the one that holds the claim's text, and `alternative` numbers a row's references that
# are read. Where the words alone decide, `entailment` and `contradiction` are not null. Each
# content word has its span in the hypothesis, any place in the text, and its features.
# `check` is `source`, `reference` or `points`; `recall` for a reference's claim against the
# sources; or `citation` for a claim against just the sources that it cites.
# An answer that declines has a row of the kind `refusal` without an `alternative`.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "pair": INDEX,
        "check": pa.string(),
        "alternative": INDEX,
        "kind": pa.string(),
        "text": pa.string(),
        "span": SPAN,
        "cited": pa.list_(INDEX),
        "evidence": pa.list_(PASSAGE),
        "premise": pa.string(),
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
            yield _Check(kind, cases.Row(kind, answer, texts[kind], question), own)
    if len(kinds) > 1:
        given = [pair for pair in kinds["reference"] if (pair["b"] or "").strip()]
        for number, pair in enumerate(given[:_RECALLED]):
            asked = cases.Row("source", pair["b"], texts["source"], question)
            yield _Check("recall", asked, [pair], number)


def _citing(
    check: _Check, case: cases.Case, findings: list[Finding], language: Language
) -> Iterator[cases.Case]:
    """A case for each claim whose evidence does not all lie in the sources that it cites.

    One that cites a source which does not exist gets no passages.
    """
    answer = check.asked.answer
    claims = [
        (own, {*cited_sources(answer, own.claim.start, own.claim.end, language)})
        for own in findings
    ]
    if not any(cited for _, cited in claims):
        return
    numbering, (_, passages) = Numbering(check.asked.others), case.alternatives[0][0]
    for finding, cited in claims:
        exist = cited <= numbering.numbers
        if cited and not (exist and {*map(numbering.of, finding.evidence)} <= cited):
            own = tuple(passage for passage in passages if exist and numbering.of(passage) in cited)
            yield replace(case, alternatives=[[(finding.claim, own)]], refused=False)


def evidence(shard: Shard) -> pa.Table:
    """Finds the claims, and for each the few statements that bear on it."""
    ok = (pairs for pairs in input_rows(shard) if pairs[0]["status"] == "ok")
    checks = [check for pairs in ok for check in _checks(pairs)]
    encoded, known = shard.model.load(encodings), shard.model.load(roles.Roles)
    maker = cases.CaseMaker(document.by_text(shard), encoded, known, is_raw(shard.pairs))
    made, finder = (
        maker.cases([check.asked for check in checks]),
        EvidenceFinder(encoded, known.framing),
    )
    rows: list[Row] = []
    for check, case, alternatives in zip(checks, made, finder.findings(made), strict=True):
        if case.refused:
            refusal = {"kind": Kind.REFUSAL, "entailment": 0, "contradiction": 0}
            rows.append({"row": check.pairs[0]["row"], "check": check.name} | refusal)
        for number, findings in enumerate(alternatives, check.alternative):
            rows += _rows(check._replace(alternative=number), findings, encoded.lexicon)
        if check.name == "source" and (
            citing := list(_citing(check, case, alternatives[0], encoded.lexicon.language))
        ):
            for (findings,) in finder.findings(citing):
                rows += _rows(check._replace(name="citation"), findings, encoded.lexicon)
    return pa.Table.from_pylist(rows, SCHEMA)


def _rows(check: _Check, findings: list[Finding], lexicon: Lexicon) -> Iterator[Row]:
    pairs, (against, answer, others, _) = check.pairs, check.asked
    claimed, searched = ((answer,), others) if against == "source" else (others, (answer,))
    share = sum(own.claim.end - own.claim.start for own in findings) / len(answer)
    unclaimed = max(1 - share, 0) if check.name == "source" else 0
    for finding in findings:
        claim = finding.claim
        text = claimed[claim.index][claim.start : claim.end]
        cites = check.name == "source" and claim.kind is not Kind.ABSENCE
        entailment, contradiction = finding.decided or (None, None)
        places = _places(finding, claimed[claim.index], lexicon)
        words = [finding.words[name] for name in WORD_FEATURES] if finding.words else [np.zeros(0)]
        yield finding.features | {
            "row": pairs[0]["row"],
            "pair": pairs[claim.index]["pair"],
            "check": check.name,
            "alternative": check.alternative,
            "kind": claim.kind.value,
            "cited": cited_sources(answer, claim.start, claim.end, lexicon.language)
            if cites
            else [],
            "unclaimed": unclaimed,
            "text": text,
            "span": [claim.start, claim.end],
            "evidence": [
                {
                    "text": searched[p.index][p.start : p.end],
                    "span": [p.start, p.end],
                    "index": p.index,
                }
                for p in finding.evidence
            ],
            "premise": finding.premise,
            "hypothesis": finding.hypothesis,
            "entailment": entailment,
            "contradiction": contradiction,
            "word_spans": finding.spans,
            "word_places": places,
            "word_features": np.column_stack(words).ravel(),
        }


def _places(finding: Finding, text: str, lexicon: Lexicon) -> list[Span | None]:
    """Where each content word stands in the text: in the claim, or in a heading above it."""
    claim, places = finding.claim, list[Span | None]()
    inside = located(claim.reading, finding.spans, text[claim.start : claim.end], lexicon)
    for (start, end), place in zip(finding.spans, inside, strict=True):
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
    201 + embed.STAGE.version,
    evidence,
    (PAIRS, "document"),
    (*embed.STAGE.parts, *in_both_routes(*roles.PARTS)),
    schema=SCHEMA,
)
