"""Stage: whether each answer addresses its question."""

from __future__ import annotations

import pyarrow as pa

from pairlens.checking import relevance as method
from pairlens.checking.cases import plain_question
from pairlens.models.folder import in_both_routes
from pairlens.stages import document, embed
from pairlens.stages.evidence import encodings, input_rows
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

SCHEMA = pa.schema({"row": INDEX, "relevance": pa.float64()})


def relevance(shard: Shard) -> pa.Table:
    """Compares each question with its answer, and both with any sources. No question gives null."""
    statements, rows = document.by_text(shard), []
    for pairs in input_rows(shard):
        first = pairs[0]
        question, found = plain_question(first["question"] or ""), None
        if question and first["status"] == "ok":
            texts = (pair["b"] or "" for pair in pairs if pair["against"] == "source")
            sources = [statement for text in texts for statement in statements[text]]
            found = shard.model.load(method.Relevance).of(
                question, statements[first["a"]], sources, shard.model.load(encodings)
            )
        rows.append({"row": first["row"], "relevance": found})
    return pa.Table.from_pylist(rows, SCHEMA)


STAGE = Stage(
    "relevance",
    200 + embed.STAGE.version,
    relevance,
    (PAIRS, "document"),
    (*embed.STAGE.parts, *in_both_routes(method.WEIGHTS), method.MAPS),
    schema=SCHEMA,
)
