"""A run's results, read back from the store and set beside the user's rows."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from pairlens.models.folder import Model
from pairlens.models.reasons import reasons
from pairlens.ragged import Array
from pairlens.stages import score
from pairlens.stages.answers import row_features
from pairlens.stages.recipes import result_schema, stages_of
from pairlens.stages.stage import PAIRS, Shard
from pairlens.storage.reading import Layout, PairFile
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace.manifest import Run, ShardEntry
from pairlens.storage.workspace.store import INPUT, StageStore
from pairlens.storage.writing import with_results


def public_columns(results: pa.Table, model: Model, layout: Layout | None = None) -> pa.Table:
    """The result columns that users see, in the order that the stages declare."""
    has_references = layout and layout.has_references and layout.against in (None, "reference")
    names = result_schema(model).names
    return results.select([name for name in names if has_references or name != "reference_index"])


def no_rows(file: PairFile, model: Model) -> pa.Table:
    """The output of a file without rows: its columns and the result columns."""
    results = public_columns(result_schema(model).empty_table(), model, file.layout)
    return with_results(file.schema.empty_table(), results)


def shard_results(
    store: StageStore, run: Run, shard: ShardEntry, names: Sequence[str] = ()
) -> pa.Table:
    """The run's result columns, or those of them in `names`. A later stage overrides an earlier."""
    columns: dict[str, pa.ChunkedArray] = {}
    for entry in run.giving("results"):
        wanted = [name for name in entry.columns if name in names or not names]
        table = store.read(entry.name, shard.keys[entry.name], wanted)
        columns |= {name: table[name] for name in wanted}
    return pa.table(columns)


def scored_rows(store: StageStore, run: Run, source: InputFile, model: Model) -> Iterator[pa.Table]:
    """Every input row with its results, a shard at a time. There is at least one table."""
    if not run.shards:
        yield no_rows(source.file, model)
        return
    batches = source.batches()
    waiting = source.file.schema.empty_table()
    for shard in run.shards:
        while waiting.num_rows < shard.rows and (batch := next(batches, None)):
            waiting = pa.concat_tables([waiting, batch.input]) if len(waiting) else batch.input
        if shard is run.shards[-1]:
            # Reading to the end is what checks that the file has stayed the same.
            for _ in batches:
                pass
        results = public_columns(shard_results(store, run, shard), model, source.layout)
        yield with_results(waiting[: shard.rows], results)
        waiting = waiting[shard.rows :]


def rows_at(store: StageStore, run: Run, wanted: Sequence[int]) -> list[dict[str, Any]]:
    """The results of these rows (from 0), each with its `row_no` and its texts `a` and `b`."""
    found: dict[int, dict[str, Any]] = {}
    for shard in run.shards:
        if inside := [at for at in wanted if 0 <= at - shard.offset < shard.rows]:
            results = shard_results(store, run, shard)
            results = results.take([at - shard.offset for at in inside])
            texts = store.read(PAIRS, shard.keys[PAIRS], ["a", "b"]).take(results["pair"])
            rows = zip(inside, texts.to_pylist(), results.to_pylist(), strict=True)
            found |= {at: {"row_no": at + 1} | x | y for at, x, y in rows}
    return [found[at] for at in wanted if at in found]


def stored_shard(store: StageStore, keys: Mapping[str, str], model: Model) -> Shard:
    """A shard whose tables are read from the store."""

    def fetch(name: str) -> pa.Table:
        return store.read(name, keys[name])

    return Shard(model, fetch(PAIRS), stages_of(model), fetch)


def shard_features(store: StageStore, run: Run, shard: ShardEntry) -> dict[str, Array]:
    """Each input row's `similarity` and features."""
    scores = store.read("score", shard.keys["score"], ["pair", "similarity"])
    tables = [store.read(entry.name, shard.keys[entry.name]) for entry in run.giving("features")]
    return row_features(scores, tables)


_OVERVIEW = ("similarity", "status", "flags", "predicted_number")


def overview(store: StageStore, run: Run) -> pa.Table:
    tables = [shard_results(store, run, shard, _OVERVIEW) for shard in run.shards]
    return pa.concat_tables(tables or [score.SCHEMA.empty_table().select(_OVERVIEW[:3])])


def page_rows(
    store: StageStore, run: Run, model: Model, wanted: Sequence[int]
) -> Iterator[dict[str, Any]]:
    """These rows (from 0), read as they are needed. They come shard by shard, and else in order."""
    texts = run.reading["a"], run.reading["b"]
    for shard in run.shards:
        inside = [at - shard.offset for at in wanted if 0 <= at - shard.offset < shard.rows]
        if not inside:
            continue
        features = {n: values[inside] for n, values in shard_features(store, run, shard).items()}
        own = store.read(INPUT, shard.keys[INPUT])["input"].take(inside).to_pylist()
        rows = rows_at(store, run, [shard.offset + at for at in inside])
        for row, why, columns in zip(rows, reasons(model, features), own, strict=True):
            others = {name: v for name, v in json.loads(columns).items() if name not in texts}
            yield row | {"reasons": why, "columns": others}
