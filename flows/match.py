"""The flow `match-lists`: the duplicates in one list, or the best matches between two."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from prefect import flow

from pairlens.flows.runtime.progress import report
from pairlens.flows.runtime.staging import stage_file
from pairlens.flows.runtime.workers import Workers
from pairlens.matching import candidates
from pairlens.matching.candidates import Encoded, Pair, first_rows
from pairlens.matching.selection import best_matches, duplicates
from pairlens.models.folder import Model, find_scorer
from pairlens.ragged import Array
from pairlens.stages import embed as embed_stage
from pairlens.stages.pairs import SHARD_ROWS
from pairlens.storage.locations import locate
from pairlens.storage.reading import Batch, ReadOptions
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.reading.text_list import TextList, read_lists
from pairlens.storage.results import overview
from pairlens.storage.results.matches import matched_rows, matches_page, write_pairs
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, manifest_path
from pairlens.storage.workspace.shards import Rows, cut_shards
from pairlens.storage.workspace.store import INPUT, StageStore, stage_keys
from pairlens.storage.workspace.under_way import Reserve, under_way
from pairlens.storage.writing import check_output, is_page, write_page
from pairlens.tasks.ingest import ingest
from pairlens.tasks.publish import write_output
from pairlens.tasks.stage import OpenShard, ShardJob, computes, run_stage, run_step
from pairlens.text.screening import screen


@flow(name="match-lists", persist_result=False)
def match_lists(
    paths: list[str],
    out: str,
    top: int,
    least: float,
    duplicate: float,
    reading: dict[str, Any],
    guard_formulas: bool,
    model: str,
    workspace: str,
    workers: int | None,
    dask: str | None,
) -> dict[str, Any]:
    """Scores each text with its nearest neighbours, and writes the pairs that reach `least`."""
    lists, target = read_lists(paths, read_options(**reading)), locate(out)
    check_output(target, [given.path for given in lists])
    place = Workspace.locate(workspace).create()
    found, store = find_scorer(model, place.models), StageStore(place.root)
    runs: list[Run] = []

    def score(pairs: list[Pair]) -> tuple[Array, Array]:
        """A later run holds an earlier one's pairs too, and takes its place."""
        for earlier in runs:
            manifest_path(place, earlier.run_id).unlink(missing_ok=True)
        with TemporaryDirectory() as scratch:
            file = write_pairs(Path(scratch, "pairs.parquet"), lists, pairs)
            source, where = (
                InputFile(file, ReadOptions(a="a", b="b", raw_text=bool(reading.get("raw_text")))),
                Workers(workers, dask),
            )
            runs.append(stage_file(source, found, place, workers=where, origin=lists[0].path)[0])
        results = overview(store, runs[-1])
        flags = pc.list_value_length(results["flags"])
        return results["similarity"].to_numpy(), flags.to_numpy() > 0

    with under_way(place) as reserve:
        encoded, left_out = zip(*(encode(g, found, store, reserve) for g in lists), strict=True)
        report("Searching")
        if len(lists) == 1:
            pairs = run_step("search", candidates.within, encoded[0], top, least)
            chosen = duplicates(score, pairs, encoded[0].distinct, least, duplicate)
        else:
            pairs = run_step("search", candidates.between, encoded[0], encoded[1], top, least)
            chosen = best_matches(score, pairs, least, top)
        report("Writing")
        if is_page(target):
            page = matches_page(store, runs[-1], found, lists, chosen)
            run_step("write page", write_page, target, page)
        else:
            write_output(
                target, matched_rows(store, runs[-1], found, lists, chosen), guard_formulas
            )
    about = {"run_id": runs[-1].run_id, "out": out, "rows": [len(given.texts) for given in lists]}
    return {**about, **chosen.counts(), "left_out": list(left_out)}


def encode(
    given: TextList, model: Model, store: StageStore, reserve: Reserve
) -> tuple[Encoded, dict[str, list[int]]]:
    """The usable rows, and by status the numbers (from 1) of the others."""
    by_status: dict[str, list[int]] = {}
    for at, text in enumerate(given.texts):
        by_status.setdefault("malformed" if text is None else screen(text, text), []).append(at)
    first = first_rows(given.texts, by_status.pop("ok", []))
    distinct = list(dict.fromkeys(first.values()))
    # A text that is paired with itself is encoded once, and nothing more is asked of the pair.
    texts, count = [given.texts[at] for at in distinct], len(distinct)
    whole = Batch(pa.table({"row": distinct}), texts, [*texts], [None] * count, [False] * count)
    vectors: list[np.ndarray] = []
    for number, batch in enumerate(cut_shards([whole], 2 * SHARD_ROWS), 1):
        report("Encoding", sum(map(len, vectors)), count)
        rows = Rows(batch)
        keys = stage_keys(rows.pairs_key, [embed_stage.STAGE], model)
        reserve(keys | {INPUT: rows.input_key})
        computes(ingest, number, rows, store)
        run_stage(OpenShard(ShardJob(number, keys, store, model)), embed_stage.STAGE)
        flat = store.read("embed", keys["embed"])["vector"].combine_chunks().flatten()
        vectors.append(flat.to_numpy().reshape(len(batch.a), -1))
    left_out = {status: [at + 1 for at in rows] for status, rows in by_status.items()}
    return Encoded(first, distinct, np.concatenate(vectors or [np.empty((0, 1))])), left_out
