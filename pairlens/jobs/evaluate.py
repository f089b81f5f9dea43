"""The job `evaluate`: how well a model agrees with a user's labels."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow.compute as pc

from pairlens.errors import InputError
from pairlens.evaluation import measures
from pairlens.evaluation.judgement import Judgement
from pairlens.jobs import check, score
from pairlens.jobs.runner import Runner, Source
from pairlens.ragged import Array
from pairlens.recipes import CHECK, recipe_of
from pairlens.stages.answers import row_features
from pairlens.stages.stage import Shard
from pairlens.stages.verdict import threshold_of
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.reading.labelled import Labelled, classes_of

WORST = 10
# The result columns that are judged, beside the feature `cosine`.
_JUDGED = ("similarity", "support", "word_overlap", "predicted_number", "probability", "confidence")


def _judged_columns(shard: Shard) -> dict[str, Array]:
    """For each input row, the numbers that `evaluate` needs. NaN if the row is not ok."""
    results = shard.results()
    found = {name: results[name].to_numpy() for name in _JUDGED if name in results.column_names}
    found["status"] = results["status"].to_numpy()
    if "verdict" in results.column_names:
        found["passes"] = results["verdict"].to_numpy() == "pass"
        found["unsure"] = results["unsure"].fill_null(False).to_numpy()
        found["error_chance"] = results["error_chance"].fill_null(0).to_numpy()
        found["by_judge"] = (
            pc.not_equal(results["judged_by"], "pairlens").fill_null(False).to_numpy()
        )
        found["own_passes"] = shard.table("verdict")["verdict"].to_numpy() == "pass"
    if "nearest_answer" in results.column_names:
        seen = pc.equal(results["nearest_answer"], shard.pairs["a"].take(results["pair"]))
        found["seen"] = seen.fill_null(False).to_numpy()
    if "similarity" in found:
        found |= row_features(results, [shard.table("features").select(["pair", "cosine"])])
    return found


class Evaluation:
    """`rows` are the input rows (from 0) that are judged, and `worst` the furthest off."""

    def __init__(self, source: Source, runner: Runner) -> None:
        self._model = model = runner.model
        self._given = given = Labelled([source], known=classes_of(model))
        (self._results,) = runner.results([source])
        parts = list(self._results.map(_judged_columns))
        every = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        given.check_statuses(every.pop("status"), least_rows=2)
        main = every[str(recipe_of(model).measure)]
        self.rows, self.notes = given.usable(~np.isnan(main))
        self._columns = {name: values[self.rows] for name, values in every.items()}
        if (seen := int(np.sum(self._columns.get("seen", 0)))) > len(self.rows) / 10:
            self.notes.append(f"The model has seen {seen:,} of these answers, which flatters it.")
        self.judged = self._judge()
        worst = self.judged.worst(WORST, self._columns.get("confidence"), self._own_threshold())
        self.worst = self.rows[worst].tolist()
        is_known = isinstance(source, InputFile) and source.content in model.card.get(
            "contents", ()
        )
        if is_known and self.judged.measured != "similarity":
            self.notes.append("The model was trained on this file, so these figures flatter it.")

    def worst_rows(self) -> list[dict[str, Any]]:
        """With their texts, results and labels."""
        is_check = recipe_of(self._model).measure == CHECK.measure
        detailed = check.detailed_rows if is_check else score.detailed_rows
        rows = detailed(self._results, self.worst)
        return [row | {"label": self.label(row["row_no"] - 1)} for row in rows]

    def _own_threshold(self) -> float | None:
        """From which the model itself says yes, if it is judged on that."""
        if self.judged.measured == "probability":
            return float(self._model.card["labels"]["threshold"])
        is_check = self.judged.measured == "support" and self.judged.binary
        return threshold_of(self._model) if is_check else None

    def _judge(self) -> Judgement:
        given, columns = self._given, dict(self._columns)
        learnt, classes = self._model.card.get("labels"), classes_of(self._model)
        if given.words and not given.yes_or_no and given.words != classes:
            raise InputError(
                f"The labels are classes ({', '.join(given.words)}) that {self._model.name} was "
                "not trained on. Give a --model that was, or labels that are numbers or yes and no."
            )
        if not given.yes_or_no:
            columns.pop("probability", None)
        if learnt and learnt["threshold"] is None and given.words == classes:
            columns["predicted_label"] = columns["predicted_number"]
        judged = Judgement.of(columns, given.gold[self.rows], given.words)
        if learnt and judged.measured == "similarity":
            self.notes.append(
                "The model learnt another kind of label, so these figures are of similarity."
            )
        elif learnt and not given.words:
            low, high = learnt["scale"]
            if not 0.5 < (judged.gold.max() - low) / (high - low) < 2:
                self.notes.append(
                    f"The model learnt labels of {low:g} to {high:g}. These seem to differ."
                )
        return judged

    def label(self, row: int) -> Any:
        gold, words = self._given.gold[row], self._given.words
        return words[int(gold)] if words else float(gold)

    def set_aside_curves(self) -> dict[str, tuple[Array, Array]]:
        """By a check's `error_chance`, and by the plain `margin`. Only for yes and no labels."""
        columns = self._columns
        if "passes" not in columns or not self.judged.binary:
            return {}
        margin = np.abs(columns["support"] - threshold_of(self._model)).round(6)
        doubts = {"error_chance": columns["error_chance"], "margin": -margin}
        right = columns["passes"] == self.judged.gold
        return {name: measures.set_aside_curve(right, own) for name, own in doubts.items()}

    def figures(self) -> dict[str, Any]:
        judged, columns = self.judged, self._columns
        figures, learnt = judged.figures(), self._model.card.get("labels", {})
        if (threshold := self._own_threshold()) is not None:
            figures["in_use"] = measures.decisions(judged.scores, judged.gold, threshold)
        if judged.measured == "probability":
            figures |= measures.classified(columns["predicted_number"], judged.gold)
        elif threshold is not None:
            figures |= measures.pass_or_fail(judged.scores, judged.gold, threshold)
            right, margins = columns["passes"] == judged.gold, columns["support"] - threshold
            figures |= measures.without_unsure(right, columns["unsure"], margins)
        if "confidence" in columns and judged.measured != "similarity":
            right = measures.is_right(columns["predicted_number"], judged.gold, learnt["tolerance"])
            figures["review"] = measures.review_curve(right, columns["confidence"])
            figures |= {} if judged.words else {"tolerance": learnt["tolerance"]}
        about = {"model": self._model.name, "rows": len(self.rows), "measured": judged.measured}
        if self._results.judge:
            figures["judge"] = self._results.judge | self._on_decided_rows()
        return about | figures | {"notes": self.notes}

    def _on_decided_rows(self) -> dict[str, int]:
        """How many labelled rows the judge decided, and how many it and pairlens get right."""
        if not self.judged.binary:
            return {}
        decided, gold = self._columns["by_judge"], self.judged.gold
        right = (self._columns[name] == gold for name in ("passes", "own_passes"))
        counts = (int(np.sum(own)) for own in (decided, *(own & decided for own in right)))
        return dict(zip(("labelled", "right", "right_without"), counts, strict=True))
