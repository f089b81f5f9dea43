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
    """Compares each question with its answer's statements. Without a question it gives null."""
    statements, rows = document.by_text(shard), []
    for first, *_ in input_rows(shard):
        question, found = plain_question(first["question"] or ""), None
        if question and first["status"] == "ok":
            said, found = [statement.words for statement in statements[first["a"]]], 0.0
            if said:
                encoded = shard.model.load(encodings).of([question, *said])
                answer = [encoded[words] for words in said]
                found = shard.model.load(method.Relevance).of(encoded[question], answer)
        rows.append({"row": first["row"], "relevance": found})
    return pa.Table.from_pylist(rows, SCHEMA)


STAGE = Stage(
    "relevance",
    101 + embed.STAGE.version,
    relevance,
    (PAIRS, "document"),
    (*embed.STAGE.parts, *in_both_routes(method.PART)),
    schema=SCHEMA,
)
