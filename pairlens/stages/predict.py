"""Stage: the label that a user's model predicts for each input row."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from pairlens.models import labels
from pairlens.ragged import Array
from pairlens.stages.shard import Shard
from pairlens.stages.stage import Stage


def row_features(scores: pa.Table, features: Sequence[pa.Table]) -> dict[str, Array]:
    """For each input row, its `similarity` and its best pair's features. NaN if it is not ok."""
    similarity = scores["similarity"].to_numpy()
    ok, columns = ~np.isnan(similarity), {"similarity": similarity}
    for table in features:
        at = np.searchsorted(table["pair"].to_numpy(), scores["pair"].to_numpy()[ok])
        values = np.full((table.num_columns - 1, len(ok)), np.nan, np.float32)
        values[:, ok] = np.array([column.to_numpy() for column in table.columns[1:]])[:, at]
        columns |= zip(table.column_names[1:], values, strict=True)
    return columns


def _predict(names: Sequence[str], shard: Shard) -> pa.Table:
    labeller, scores = shard.model.load(labels.Labeller.load), shard.table("score")
    values = labeller.predict(row_features(scores, [shard.table(name) for name in names]))
    unscored = np.isnan(values)
    if labeller.threshold is None:
        columns = {"predicted_label": pa.array(values.round(3), mask=unscored)}
    else:
        yes = pa.array((values.round(3) >= labeller.threshold).astype(int), mask=unscored)
        columns = {"predicted_label": pa.array(labeller.scale).take(yes)}
        columns["probability"] = pa.array(values.round(3), mask=unscored)
    number = columns["predicted_label"] if labeller.threshold is None else yes.cast(pa.float64())
    return pa.table({"row": scores["row"], **columns, "predicted_number": number})


def after(stages: Sequence[Stage]) -> Stage:
    """The stage that reads every feature of these stages."""
    names = [stage.name for stage in stages if stage.gives == "features"]
    run = partial(_predict, names)
    return Stage("predict", 1, run, ("score", *names), (labels.PART,), "results")
