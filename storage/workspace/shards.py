"""A user's rows cut into shards, with each shard's keys and the user's own columns."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from pairlens.cores import cores
from pairlens.models.folder import Model
from pairlens.recipes import recipe_of, router_of
from pairlens.stages.languages import ENGLISH_ONLY
from pairlens.stages.pairs import VERSION, ShardBudget, number_checks, number_pairs
from pairlens.stages.stage import PAIRS
from pairlens.storage.reading import Batch
from pairlens.storage.workspace.store import INPUT, key_of
from pairlens.storage.writing import write_stream

MOST_AT_ONCE = 6


def cut_shards(batches: Iterable[Batch], max_rows: int) -> Iterator[Batch]:
    """The same rows in shards. The cuts do not depend on where the batches end."""
    budget = None
    slices: list[tuple[Batch, slice]] = []
    for batch in batches:
        start, budget = 0, budget or ShardBudget(max_rows, checks=bool(batch.against))
        for end, (a, b) in enumerate(zip(batch.a, batch.b, strict=True), 1):
            replies = len(batch.conversations[end - 1].replies) if batch.conversations else 1
            if budget.closes_after(a, b, replies):
                yield _joined([*slices, (batch, slice(start, end))])
                slices, start = [], end
        if start < len(batch.a):
            slices.append((batch, slice(start, None)))
    if slices:
        yield _joined(slices)


def _joined(slices: list[tuple[Batch, slice]]) -> Batch:
    first = slices[0][0]
    lists: dict[str, Any] = {
        name: [value for batch, rows in slices for value in getattr(batch, name)[rows]]
        for name, values in vars(first).items()
        if isinstance(values, list)
    }
    columns = pa.concat_tables(batch.input[rows] for batch, rows in slices)
    return replace(first, input=columns, **lists)


def shards_at_once() -> int:
    """One for each core that this process may use, up to a cap that bounds memory."""
    return min(cores(), MOST_AT_ONCE)


INPUT_SCHEMA = pa.schema({"row": pa.int32(), "input_id": pa.string(), "input": pa.string()})
# An escaped backslash is matched too, so that the text after it is not taken for an escape.
_LONE_SURROGATE = re.compile(r"(\\\\)|\\ud[89a-f][0-9a-f]{2}")


def _as_if_alone(batch: Batch) -> Batch:
    """A check's rows, spelt the same whether or not other rows have questions or lists of sources.

    So a log's first question, or its first list, leaves the keys of its earlier shards alone.
    """
    if batch.against == "source":
        batch = replace(batch, b=[[own] if isinstance(own, str) else own for own in batch.b])
    if batch.against and all(question is None for question in batch.questions or ()):
        batch = replace(batch, questions=None)
    return batch


class Rows:
    """The texts have one key and the other columns another, so a new label recomputes nothing."""

    def __init__(self, batch: Batch, model: Model | None = None) -> None:
        self.batch = _as_if_alone(batch)
        self._short = model is not None and recipe_of(model).short_texts
        self._router = router_of(model) if model else ENGLISH_ONLY

    @cached_property
    def pairs_key(self) -> str:
        batch = self.batch
        further = filter(
            None,
            (
                batch.against,
                batch.questions,
                batch.raw_text,
                "short" * self._short,
                batch.references,
                batch.conversations,
                "English only" * (self._router == ENGLISH_ONLY),
            ),
        )
        return key_of(PAIRS, VERSION, batch.a, batch.b, batch.malformed, *further)

    @cached_property
    def input_key(self) -> str:
        return key_of(INPUT, self.batch.ids, self._objects)

    @cached_property
    def _objects(self) -> list[str]:
        return json_objects(self.batch.input)

    def pairs_table(self) -> pa.Table:
        batch = self.batch
        if batch.against:
            given = batch.a, batch.b, self._router, batch.against, batch.questions, batch.malformed
            return number_checks(*given, batch.raw_text, batch.references, batch.conversations)
        texts = batch.a, batch.b, self._router, batch.malformed
        return number_pairs(*texts, batch.raw_text, batch.questions, self._short)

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
