"""The job `train` with sources or references: a check that follows a user's yes and no."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlens.checking import verdict
from pairlens.evaluation.measures import pass_or_fail
from pairlens.jobs.runner import Results
from pairlens.jobs.train_target import model_target, origin, whereabouts
from pairlens.options import Training
from pairlens.recipes import CHECK
from pairlens.records import AGAINST
from pairlens.stages.stage import Shard
from pairlens.stages.verdict import claim_columns
from pairlens.storage.reading.labelled import Labelled
from pairlens.training.adaptation import Grouping, adapt
from pairlens.training.cards import copy_networks, copy_parts, new_model
from pairlens.training.fitting import Columns, joined, rows_of
from pairlens.training.labels import LEAST_ROWS, check_rows


def _read(shard: Shard) -> tuple[Columns, Columns]:
    """The rows' results, and the claims that decide them."""
    results, claims = shard.table("verdict"), claim_columns(shard)
    claims["support"] = shard.model.load(verdict.Support).shipped(claims)
    deciding = np.isin(claims["check"], AGAINST) & ~np.isnan(claims["alternative"])
    rows = {name: results[name].to_numpy() for name in ("status", "support", "word_overlap")}
    return rows, rows_of(claims, np.flatnonzero(deciding))


def learn_check(given: Labelled, results: Sequence[Results], options: Training) -> dict[str, Any]:
    """Saves the model in the workspace, and returns what `train --json` prints."""
    base, parts = results[0].model, [part for own in results for part in own.map(_read)]
    offsets = np.cumsum([0, *(len(own["status"]) for own, _ in parts[:-1])])
    found = joined([own for own, _ in parts])
    claims = joined(
        [own | {"row": own["row"] + at} for (_, own), at in zip(parts, offsets, strict=True)]
    )
    given.check_statuses(found["status"], LEAST_ROWS)
    rows, notes = given.usable(found["status"] == "ok")
    gold, groups = given.gold[rows], given.groups[rows]
    check_rows(gold, groups, classes=True)
    grouping = Grouping(claims, base.load(verdict.Support).power, np.nan_to_num(found["support"]))
    learnt = adapt(claims, grouping, rows, gold, groups)

    figures = {"trained": learnt.trained, "untrained": learnt.untrained}
    figures["word_overlap"] = pass_or_fail(found["word_overlap"][rows], gold, verdict.THRESHOLD)
    data = {"files": given.names, "rows": len(rows), "group": given.group}
    card: dict[str, Any] = {"data": data, "figures": figures, "helped": learnt.helped}
    card |= origin(results)
    with model_target(options) as target, new_model(target, base.recipe, **card) as folder:
        copy_parts(base, CHECK.stages, folder)
        copy_networks(base, folder)
        stored = json.loads((folder / verdict.PART).read_bytes()) | learnt.stored
        (folder / verdict.PART).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
    outcome = {"helped": learnt.helped, "notes": notes, "threshold": learnt.stored["threshold"]}
    return whereabouts(target, results) | data | figures | outcome
