"""The job `score`: its results in a few figures, and row by row."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlens.jobs.runner import Results
from pairlens.recipes import recipe_of, result_schema
from pairlens.records import FLAGS, STATUSES
from pairlens.stages.answers import row_features
from pairlens.stages.predict import feature_stages
from pairlens.stages.stage import Shard
from pairlens.storage.workspace.store import INPUT


def summary(results: Results) -> dict[str, Any]:
    """The figures of `score --json`, which docs/commands.md describes."""
    thousandths = 0  # Whole numbers, so that the mean does not depend on the shard size.
    predicted = 0.0
    status: Counter[str] = Counter()
    flags: Counter[str] = Counter()
    classes: Counter[str] = Counter()
    names = "similarity", "status", "flags", "predicted_number", "predicted_label"
    for table in results.map(Shard.results):
        own = {name: table[name].to_pylist() for name in names if name in table.column_names}
        predicted += sum(filter(None, own.get("predicted_number", ())))
        thousandths += sum(round(1000 * (value or 0)) for value in own["similarity"])
        classes.update(x for x in own.get("predicted_label", ()) if isinstance(x, str))
        status.update(own["status"])
        flags.update(flag for raised in own["flags"] for flag in raised or ())
    given, rows = result_schema(results.model).names, len(results)
    yes_or_no = "probability" in given and rows > 0
    has_mean = "predicted_label" in given and status["ok"] and (yes_or_no or not classes)
    return {
        "mean": thousandths / (1000 * status["ok"]) if status["ok"] else None,
        "mean_all": thousandths / (1000 * rows) if rows else None,
        "status": in_order(status, STATUSES),
        "flags": in_order(flags, FLAGS),
        "predicted": round(predicted / status["ok"], 3) if has_mean else None,
        "pass_rate": predicted / rows if yes_or_no else None,
        "classes": dict(classes.most_common()) if classes and not yes_or_no else None,
        "review": None,
    }


def in_order(counts: Counter[str], order: tuple[str, ...]) -> dict[str, int]:
    return {name: counts[name] for name in (*order, *counts) if counts[name]}


def scored_rows(shard: Shard, numbers: list[int]) -> list[dict[str, Any]]:
    """These rows' results, each with its texts `a` and `b`."""
    results = shard.results().take(numbers)
    texts = shard.pairs.select(["a", "b"]).take(results["pair"])
    return [x | y for x, y in zip(texts.to_pylist(), results.to_pylist(), strict=True)]


def reasons_of(shard: Shard, numbers: list[int]) -> list[dict[str, float]]:
    """What raised and lowered each of these rows' scores, if the recipe can tell."""
    if (reasons := recipe_of(shard.model).reasons) is None:
        return [{} for _ in numbers]
    found: dict[int, dict[str, float]] = {}
    for own, whole in shard.by_route():
        tables = [own.table(name) for name in feature_stages(own.stages.values())]
        features, at = row_features(own.table("score"), tables), np.isin(whole["row"], numbers)
        if at.any():
            told = reasons(own.model, {name: values[at] for name, values in features.items()})
            found |= zip(whole["row"][at].tolist(), told, strict=True)
    return [found[number] for number in numbers]


def other_columns(shard: Shard, numbers: list[int], results: Results) -> list[dict[str, Any]]:
    """The user's columns of these rows, apart from the texts that were compared."""
    layout = results.source.layout
    used = {layout.a, layout.b, *layout.more_b, *layout.references, layout.messages}
    used.add(layout.question if layout.against else None)
    rows = map(json.loads, shard.table(INPUT)["input"].take(numbers).to_pylist())
    return [{name: value for name, value in row.items() if name not in used} for row in rows]


def detailed_rows(results: Results, wanted: Sequence[int]) -> list[dict[str, Any]]:
    """As `scored_rows`, with `reasons` and the user's other `columns`."""

    def read(shard: Shard, numbers: list[int]) -> list[dict[str, Any]]:
        more = zip(reasons_of(shard, numbers), other_columns(shard, numbers, results), strict=True)
        rows = zip(scored_rows(shard, numbers), more, strict=True)
        return [row | {"reasons": why, "columns": columns} for row, (why, columns) in rows]

    return results.rows(wanted, read)
