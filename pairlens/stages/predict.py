"""Stage: the label that a user's model predicts for each input row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.models import labels
from pairlens.ragged import Array
from pairlens.stages.stage import INDEX, Shard, Stage

PUBLIC = ("predicted_label", "probability")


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


def after(stages: Sequence[Stage], learnt: Mapping[str, Any]) -> Stage:
    """The stage that reads every feature of these stages. `learnt` is the card's `labels`."""
    names = [stage.name for stage in stages if stage.gives == "features"]
    columns = {"predicted_label": pa.float64()}
    if learnt["threshold"] is not None:
        columns = {"predicted_label": pa.array(learnt["scale"]).type, "probability": pa.float64()}
    return Stage(
        "predict",
        1,
        partial(_predict, names),
        ("score", *names),
        (labels.PART,),
        "results",
        pa.schema({"row": INDEX, **columns, "predicted_number": pa.float64()}),
        sql_only=("predicted_number",),
    )
