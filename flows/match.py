"""The flow `match-lists`: the duplicates in one list, or the best matches between two."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.compute as pc
from prefect import flow

from pairlens.flows.encoding import encode
from pairlens.flows.progress import report
from pairlens.flows.staging import stage_file
from pairlens.flows.workers import Workers
from pairlens.matching import candidates
from pairlens.matching.candidates import Pair
from pairlens.matching.selection import best_matches, duplicates
from pairlens.models.folder import find_scorer
from pairlens.ragged import Array
from pairlens.storage.manifest import Run, manifest_path
from pairlens.storage.matches import matched_rows, matches_page, write_pairs
from pairlens.storage.page_rows import overview
from pairlens.storage.reading import ReadOptions
from pairlens.storage.reading.text_list import read_lists
from pairlens.storage.source import Source, read_options
from pairlens.storage.store import StageStore
from pairlens.storage.under_way import under_way
from pairlens.storage.workspace import Workspace
from pairlens.storage.writing import check_output, is_page, write_page
from pairlens.tasks.publish import write_output
from pairlens.tasks.training import run_step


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
    lists, target = read_lists(paths, read_options(**reading)), Path(out)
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
            source, where = Source(file, ReadOptions(a="a", b="b")), Workers(workers, dask)
            runs.append(stage_file(source, found, place, workers=where, origin=lists[0].path)[0])
        results = overview(store, runs[-1])
        flags = pc.list_value_length(results["flags"])
        return results["similarity"].to_numpy(), flags.to_numpy() > 0

    with under_way(place) as claim:
        encoded, left_out = zip(*(encode(g, found, store, claim) for g in lists), strict=True)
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
            write_output(target, matched_rows(store, runs[-1], lists, chosen), guard_formulas)
    about = {"run_id": runs[-1].run_id, "out": out, "rows": [len(given.texts) for given in lists]}
    return {**about, **chosen.counts(), "left_out": list(left_out)}
