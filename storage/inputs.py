"""A shard of a user's rows: its keys, and its own columns as the workspace keeps them."""

from __future__ import annotations

import io
import re
from functools import cached_property

import pyarrow as pa

from pairlens.stages.pairs import VERSION
from pairlens.stages.stage import PAIRS
from pairlens.storage.keys import key_of
from pairlens.storage.reading import Batch
from pairlens.storage.store import INPUT
from pairlens.storage.writing import write_stream

INPUT_SCHEMA = pa.schema({"row": pa.int32(), "input_id": pa.string(), "input": pa.string()})
# An escaped backslash is matched too, so that the text after it is not taken for an escape.
_LONE_SURROGATE = re.compile(r"(\\\\)|\\ud[89a-f][0-9a-f]{2}")


class Rows:
    """The texts have one key and the other columns another, so a new label recomputes nothing."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    @cached_property
    def pairs_key(self) -> str:
        return key_of(PAIRS, VERSION, self.batch.a, self.batch.b, self.batch.malformed)

    @cached_property
    def input_key(self) -> str:
        return key_of(INPUT, self.batch.ids, self._objects)

    @cached_property
    def _objects(self) -> list[str]:
        return json_objects(self.batch.input)

    def input_table(self) -> pa.Table:
        rows = list(range(len(self.batch.ids)))
        return pa.table([rows, self.batch.ids, self._objects], schema=INPUT_SCHEMA)


def json_objects(table: pa.Table) -> list[str]:
    """Each row as a JSON object, as a `.jsonl` output has it.

    A lone surrogate becomes U+FFFD, since DuckDB refuses JSON that holds one.
    """
    lines = io.BytesIO()
    write_stream(lines, [table], "jsonl")
    objects = (line.decode() for line in lines.getvalue().splitlines())
    return [_LONE_SURROGATE.sub(lambda found: found[1] or "\ufffd", text) for text in objects]
