"""The flow `match-lists`: the duplicates in one list, or the best matches between two."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from prefect import flow

from pairlens.flows.runtime.progress import report
from pairlens.flows.runtime.staging import compute_run, compute_shards, publish_run
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import Model, find_scorer
from pairlens.ragged import Array
from pairlens.stages import embed, pairs
from pairlens.stages.stage import PAIRS
from pairlens.storage.locations import locate
from pairlens.storage.reading import ReadOptions
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.reading.text_list import read_lists
from pairlens.storage.results import shard_results, stored_shard
from pairlens.storage.results.groups import page_of
from pairlens.storage.results.matches import Matches, Settings
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, ShardEntry
from pairlens.storage.workspace.store import StageStore, key_of, stage_keys
from pairlens.storage.workspace.under_way import Reserve, under_way
from pairlens.storage.writing import is_page, write_page, write_results, write_stream
from pairlens.storage.writing.output import STANDARD_OUTPUT
from pairlens.tasks.stage import run_step


@flow(name="match-lists", persist_result=False)
def match_lists(
    paths: list[str],
    out: str,
    format: str,
    writes: str,
    settings: dict[str, Any],
    reading: dict[str, Any],
    also: list[str],
    id_b: str | None,
    guard_formulas: bool,
    model: str,
    workspace: str,
    workers: int | None,
    dask: str | None,
) -> dict[str, Any]:
    """Scores each item with its nearest neighbours. It `writes` "pairs", "rows" or "kept" rows."""
    lists = read_lists(paths, read_options(**reading), also, id_b)
    place = Workspace.locate(workspace).create()
    found, store = find_scorer(model, place.models), StageStore(place.root)
    runs: list[Run] = []

    def score(table: pa.Table) -> list[pa.Table]:
        with TemporaryDirectory() as scratch:
            pq.write_table(table, Path(scratch, "pairs.parquet"), row_group_size=10_000)
            options = ReadOptions(a="a", b="b", raw_text=bool(reading.get("raw_text")))
            source = InputFile(Path(scratch, "pairs.parquet"), options)
            where = Workers(workers, dask)
            runs.append(
                compute_run(source, found, place, workers=where, origin=locate(paths[0]))[0]
            )
        return [shard_results(store, runs[-1], shard) for shard in runs[-1].shards]

    with under_way(place) as reserve:
        encode = partial(_encode, found, place, reserve)
        matches = Matches.of(lists, found, encode, score, Settings(**settings))
        publish_run(place, run := Run.joined(runs))
    report("Writing")
    if out != STANDARD_OUTPUT and is_page(locate(out)):
        run_step("write page", write_page, locate(out), page_of(matches, found.name))
    else:
        rows = [matches.table() if writes == "pairs" else matches.deduplicated(writes == "kept")]
        if out == STANDARD_OUTPUT:
            write_stream(sys.stdout.buffer, rows, format, guard_formulas)
        else:
            run_step(
                "write_output", write_results, locate(out), rows, guard_formulas=guard_formulas
            )
    return {"run_id": run.run_id, "out": out, **matches.summary()}


def _encode(model: Model, place: Workspace, reserve: Reserve, texts: list[str]) -> Array:
    """Through the cached stage. A text that is paired with itself is encoded once."""
    store, shards = StageStore(place.root), []
    for rows in pairs.shard_cuts(texts, [None] * len(texts)):
        key = key_of(PAIRS, pairs.VERSION, "texts", texts[rows])
        reserve(keys := stage_keys(key, [embed.STAGE], model))
        if not store.has(PAIRS, key):
            store.write(PAIRS, key, pairs.number_texts(texts[rows]))
        shards.append(ShardEntry(rows.start, rows.stop - rows.start, keys))
    shards, _ = compute_shards(shards, model, [embed.STAGE], place, Workers(), "Encoding")
    vectors = [embed.sentence_vectors(stored_shard(store, own.keys, model)) for own in shards]
    return np.concatenate(vectors) if vectors else np.zeros((0, 1), np.float32)
