"""Stage: each claim of a check, with its evidence, its features and what is to be read of it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.checking import cases, roles
from pairlens.checking.claims import Kind, located
from pairlens.checking.encoded import Encodings
from pairlens.checking.features import CLAIM_FEATURES, SHORT_ANSWER_FEATURES, WORD_FEATURES
from pairlens.checking.findings import EvidenceFinder, Finding
from pairlens.checking.judge import Described
from pairlens.embedding.encoder import Encoder
from pairlens.models.folder import Model
from pairlens.ragged import Ragged, offsets_of
from pairlens.records import Span
from pairlens.stages import document, embed
from pairlens.stages.pairs import is_raw
from pairlens.stages.stage import INDEX, PAIRS, SPANS, Shard, Stage
from pairlens.text.lexicon import Lexicon

SPAN = pa.list_(INDEX)
PASSAGE = pa.struct({"text": pa.string(), "span": SPAN, "index": INDEX})
# `pair` is the one that holds the claim's text, and `alternative` numbers a row's references that
# are read. Where the words alone decide, `entailment` and `contradiction` are not null. Each
# content word has its span in the hypothesis, any place in the text, and its features.
# An answer that declines has a row of the kind `refusal` without an `alternative`.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "pair": INDEX,
        "alternative": INDEX,
        "kind": pa.string(),
        "text": pa.string(),
        "span": SPAN,
        "evidence": pa.list_(PASSAGE),
        "premise": pa.string(),
        "hypothesis": pa.string(),
        "entailment": pa.float64(),
        "contradiction": pa.float64(),
        "word_spans": SPANS,
        "word_places": SPANS,
        "word_features": pa.list_(pa.float32()),
        **dict.fromkeys((*CLAIM_FEATURES, *SHORT_ANSWER_FEATURES), pa.float32()),
    }
)
Row = dict[str, Any]


def input_rows(shard: Shard) -> list[list[Row]]:
    """The pairs of each input row."""
    return [list(pairs) for _, pairs in groupby(shard.pairs.to_pylist(), itemgetter("row"))]


def encodings(model: Model) -> Encodings:
    return Encodings(model.load(Lexicon), model.load(Encoder))


def evidence(shard: Shard) -> pa.Table:
    """Finds the claims, and for each the few statements that bear on it."""
    ok = [pairs for pairs in input_rows(shard) if pairs[0]["status"] == "ok"]
    asked = [
        cases.Row(
            own[0]["against"],
            own[0]["a"],
            tuple(p["b"] or "" for p in own),
            own[0]["question"] or "",
        )
        for own in ok
    ]
    encoded, known = shard.model.load(encodings), shard.model.load(roles.Roles)
    made = cases.CaseMaker(document.by_text(shard), encoded, known, is_raw(shard.pairs)).cases(
        asked
    )
    found, rows = EvidenceFinder(encoded, known.framing).findings(made), []
    for pairs, case, alternatives in zip(ok, made, found, strict=True):
        if case.refused:
            rows.append(
                {"row": pairs[0]["row"], "kind": Kind.REFUSAL, "entailment": 0, "contradiction": 0}
            )
        for number, findings in enumerate(alternatives):
            rows += (row | {"alternative": number} for row in _rows(pairs, findings))
    return pa.Table.from_pylist(rows, SCHEMA)


def _rows(pairs: list[Row], findings: list[Finding]) -> Iterator[Row]:
    answer, others = [pairs[0]["a"]], [pair["b"] for pair in pairs]
    claimed, searched = (answer, others) if pairs[0]["against"] == "source" else (others, answer)
    for finding in findings:
        claim = finding.claim
        text = claimed[claim.index][claim.start : claim.end]
        entailment, contradiction = finding.decided or (None, None)
        places = _places(finding, claimed[claim.index])
        words = [finding.words[name] for name in WORD_FEATURES] if finding.words else [np.zeros(0)]
        yield finding.features | {
            "row": pairs[0]["row"],
            "pair": pairs[claim.index]["pair"],
            "kind": claim.kind.value,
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


def _places(finding: Finding, text: str) -> list[Span | None]:
    """Where each content word stands in the text: in the claim, or in a heading above it."""
    claim, places = finding.claim, list[Span | None]()
    inside = located(claim.reading, finding.spans, text[claim.start : claim.end])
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
    100 + embed.STAGE.version,
    evidence,
    (PAIRS, "document"),
    (*embed.STAGE.parts, *roles.PARTS),
    schema=SCHEMA,
)
