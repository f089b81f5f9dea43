"""A run in a few figures."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from pairlens.records import FLAGS, STATUSES
from pairlens.storage.results import shard_results
from pairlens.storage.workspace.manifest import Run
from pairlens.storage.workspace.store import StageStore


@dataclass(frozen=True)
class Summary:
    """`mean` is over the rows that are ok; in `mean_all` the others count as 0.

    `computed` and `cached` count stage files. `predicted` is a trained model's mean label, or its
    share of yes. In a yes/no model's `pass_rate`, the rows that are not ok count as no. `classes`
    counts the rows of each predicted class. `review` is the file of rows to review, and its size.
    """

    run_id: str
    file: str
    out: str | None
    model: str
    rows: int
    mean: float | None
    mean_all: float | None
    status: dict[str, int]
    flags: dict[str, int]
    computed: int
    cached: int
    predicted: float | None
    pass_rate: float | None
    classes: dict[str, int] | None = None
    review: dict[str, Any] | None = None


def summarise(store: StageStore, run: Run, computed: int, out: str | None) -> Summary:
    thousandths = 0  # Whole numbers, so that the mean does not depend on the shard size.
    status: Counter[str] = Counter()
    flags: Counter[str] = Counter()
    classes: Counter[str] = Counter()
    predicted: list[float] = []
    trained = any(table.name == "predict" for table in run.tables)
    yes_or_no = any("probability" in table.columns for table in run.tables)
    for shard in run.shards:
        names = "similarity", "status", "flags", "predicted_number", "predicted_label"
        results = shard_results(store, run, shard, names).to_pydict()
        predicted.append(sum(filter(None, results.get("predicted_number", ()))))
        thousandths += sum(round(1000 * (value or 0)) for value in results["similarity"])
        classes.update(x for x in results.get("predicted_label", ()) if isinstance(x, str))
        status.update(results["status"])
        flags.update(flag for raised in results["flags"] for flag in raised or ())
    has_mean = trained and status["ok"] and (yes_or_no or not classes)
    return Summary(
        run_id=run.run_id,
        file=run.file,
        out=out,
        model=run.model,
        rows=run.rows,
        mean=thousandths / (1000 * status["ok"]) if status["ok"] else None,
        mean_all=thousandths / (1000 * run.rows) if run.rows else None,
        status=in_order(status, STATUSES),
        flags=in_order(flags, FLAGS),
        computed=computed,
        cached=len(run.shards) * len(run.tables) - computed,
        predicted=round(sum(predicted) / status["ok"], 3) if has_mean else None,
        classes=dict(classes.most_common()) if classes and not yes_or_no else None,
        pass_rate=sum(predicted) / run.rows if yes_or_no else None,
    )


def in_order(counts: Counter[str], order: tuple[str, ...]) -> dict[str, int]:
    return {name: counts[name] for name in (*order, *counts) if counts[name]}
