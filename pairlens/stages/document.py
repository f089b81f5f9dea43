"""Stage: the statements of each distinct text of a check."""

from __future__ import annotations

import pyarrow as pa

from pairlens.checking.conversation import Call
from pairlens.checking.tool_results import tool_statements
from pairlens.stages.pairs import is_raw
from pairlens.stages.stage import INDEX, STRINGS, Shard, Stage
from pairlens.text.outline import parse
from pairlens.text.statement import Layout, Statement

SCHEMA = pa.schema(
    {
        "text": INDEX,
        "start": INDEX,
        "end": INDEX,
        "words": pa.string(),
        "context": STRINGS,
        "layout": pa.string(),
        "cells": pa.list_(STRINGS),
    }
)


def _texts(shard: Shard) -> dict[int, str]:
    ok = shard.pairs.filter(shard.pairs["a_text"].is_valid()).to_pydict()
    return {
        n: text or "" for side in "ab" for n, text in zip(ok[f"{side}_text"], ok[side], strict=True)
    }


def document(shard: Shard) -> pa.Table:
    """Parses each text into sentences, headings, rows and fields, each with its context."""
    raw, pairs = is_raw(shard.pairs), shard.pairs.select(["b", "call"]).to_pylist()
    calls = {own["b"]: Call.parse(own["call"]) for own in pairs if own["call"]}
    rows = [
        {"text": number, **statement._asdict()}
        for number, text in sorted(_texts(shard).items())
        for statement in (
            tool_statements(text, calls[text], raw) if text in calls else parse(text, raw)
        )
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def by_text(shard: Shard) -> dict[str, list[Statement]]:
    texts = _texts(shard)
    found: dict[str, list[Statement]] = {text: [] for text in texts.values()}
    for row in shard.table(STAGE.name).to_pylist():
        parts = row["start"], row["end"], row["words"], tuple(row["context"]), Layout(row["layout"])
        found[texts[row["text"]]].append(Statement(*parts, tuple(map(tuple, row["cells"]))))
    return found


STAGE = Stage("document", 7, document, schema=SCHEMA, holds_gil=True)
