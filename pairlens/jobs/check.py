"""The job `check`: its results in a few figures, and its rows with their texts, worst first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlens.evaluation.intervals import share_interval
from pairlens.jobs.runner import Results
from pairlens.jobs.score import in_order, other_columns
from pairlens.records import STATUSES
from pairlens.stages.stage import Shard


def summary(results: Results) -> dict[str, Any]:
    """The figures of `check --json`. In `pass_rate`, a row that is not ok fails."""
    status: Counter[str] = Counter()
    claims: Counter[str] = Counter()
    passed, refused, rows = 0, 0, len(results)
    for table in results.map(Shard.results):
        passed += table["verdict"].to_pylist().count("pass")
        refused += table["refused"].to_pylist().count(True)
        status.update(table["status"].to_pylist())
        claims.update(claim["verdict"] for own in table["claims"].to_pylist() for claim in own)
    return {
        "against": results.source.layout.against,
        "passed": passed,
        "pass_rate": passed / rows if rows else None,
        "interval": share_interval(passed, rows) if rows else None,
        "refused": refused,
        "status": in_order(status, STATUSES),
        "claims": in_order(claims, ("supported", "contradicted", "absent")),
    }


def checked_rows(shard: Shard, numbers: list[int]) -> list[dict[str, Any]]:
    """These rows' results, each with `a`, `texts`, `question` and `against`."""
    pairs = defaultdict(list)
    for pair in shard.pairs.filter(np.isin(shard.pairs["row"], numbers)).to_pylist():
        pairs[pair["row"]].append(pair)
    return [
        row
        | {name: pairs[number][0][name] for name in ("a", "question", "against")}
        | {"texts": [pair["b"] for pair in pairs[number]]}
        for number, row in zip(numbers, shard.results().take(numbers).to_pylist(), strict=True)
    ]


def detailed_rows(results: Results, wanted: Sequence[int]) -> list[dict[str, Any]]:
    """As `checked_rows`, with the user's other `columns`."""

    def read(shard: Shard, numbers: list[int]) -> list[dict[str, Any]]:
        rows = zip(
            checked_rows(shard, numbers), other_columns(shard, numbers, results), strict=True
        )
        return [row | {"columns": columns} for row, columns in rows]

    return results.rows(wanted, read)


def worst_rows(results: Results, count: int) -> list[dict[str, Any]]:
    """The rows with the least support. Those that are not ok come after those that fail."""
    found = results.columns("support", "verdict")
    passed = np.array([verdict == "pass" for verdict in found["verdict"].to_pylist()])
    order = np.lexsort([np.nan_to_num(found["support"].to_numpy(), nan=2), passed])
    return detailed_rows(results, order[:count].tolist())
