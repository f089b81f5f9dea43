"""A run of `check`, read back: its summary, and its rows with their texts, worst first."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pairlens.evaluation.intervals import share_interval
from pairlens.ragged import Array
from pairlens.records import AGAINST, STATUSES
from pairlens.stages.stage import PAIRS
from pairlens.storage.results import shard_results
from pairlens.storage.results.summary import in_order
from pairlens.storage.workspace.manifest import Run
from pairlens.storage.workspace.store import INPUT, StageStore


@dataclass(frozen=True)
class CheckSummary:
    """In `pass_rate`, a row that is not ok fails. `computed` and `cached` count stage files."""

    run_id: str
    file: str
    out: str | None
    model: str
    against: str
    rows: int
    passed: int
    pass_rate: float | None
    interval: list[float] | None
    status: dict[str, int]
    claims: dict[str, int]
    computed: int
    cached: int


def _against(run: Run) -> str:
    return next(kind for kind in AGAINST if kind in run.reading)


def summarise_check(store: StageStore, run: Run, computed: int, out: str | None) -> CheckSummary:
    status: Counter[str] = Counter()
    claims: Counter[str] = Counter()
    passed = 0
    for shard in run.shards:
        results = shard_results(store, run, shard, ("verdict", "status", "claims")).to_pydict()
        passed += results["verdict"].count("pass")
        status.update(results["status"])
        claims.update(claim["verdict"] for own in results["claims"] for claim in own)
    return CheckSummary(
        run_id=run.run_id,
        file=run.file,
        out=out,
        model=run.model,
        against=_against(run),
        rows=run.rows,
        passed=passed,
        pass_rate=passed / run.rows if run.rows else None,
        interval=share_interval(passed, run.rows) if run.rows else None,
        status=in_order(status, STATUSES),
        claims=in_order(claims, ("supported", "contradicted", "absent")),
        computed=computed,
        cached=len(run.shards) * len(run.tables) - computed,
    )


def supports(store: StageStore, run: Run) -> Array:
    """Each row's support. NaN if it is not ok."""
    parts = [shard_results(store, run, s, ["support"])["support"].to_numpy() for s in run.shards]
    return np.concatenate([np.empty(0), *parts])


def worst_rows(store: StageStore, run: Run, count: int) -> list[dict[str, Any]]:
    """The rows with the least support. Those that are not ok come after those that fail."""
    order = np.argsort(np.nan_to_num(supports(store, run), nan=0.4995), kind="stable")
    return checked_rows(store, run, order[:count].tolist())


def checked_rows(store: StageStore, run: Run, wanted: Sequence[int]) -> list[dict[str, Any]]:
    """These rows (from 0), each with `a`, `texts`, `question` and the user's other `columns`."""
    found = {row["row_no"] - 1: row for row in _read(store, run, set(wanted))}
    return [found[at] for at in wanted]


def _read(store: StageStore, run: Run, wanted: set[int]) -> Iterator[dict[str, Any]]:
    against = _against(run)
    used = {run.reading["a"], run.reading.get("question"), *run.reading[against]}
    for shard in run.shards:
        if not (inside := [n for n in range(shard.rows) if shard.offset + n in wanted]):
            continue
        pairs = defaultdict(list)
        for pair in store.read(PAIRS, shard.keys[PAIRS]).to_pylist():
            pairs[pair["row"]].append(pair)
        own = store.read(INPUT, shard.keys[INPUT])["input"].take(inside).to_pylist()
        results = shard_results(store, run, shard).take(inside).to_pylist()
        for number, row, columns in zip(inside, results, own, strict=True):
            yield row | {
                "row_no": shard.offset + number + 1,
                "a": pairs[number][0]["a"],
                "texts": [pair["b"] for pair in pairs[number]],
                "question": pairs[number][0]["question"],
                "against": against,
                "columns": {k: v for k, v in json.loads(columns).items() if k not in used},
            }
