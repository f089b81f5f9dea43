"""A model set against a user's labels: training a new one, and measuring one that exists.

The flows and the Python API both use this, each with its own source of shards.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pairlens.checking.verdict import THRESHOLD
from pairlens.errors import InputError
from pairlens.evaluation import measures
from pairlens.evaluation.judgement import Judgement
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.stages import implication
from pairlens.stages.answers import answers_of
from pairlens.stages.predict import feature_stages
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import Shard, Stage
from pairlens.storage.reading.labelled import Labelled, classes_of

WORST = 10
# The result columns that are judged, beside the feature `cosine`.
_JUDGED = ("similarity", "support", "word_overlap", "predicted_number", "probability", "confidence")


def training_stages(base: Model, given: Labelled, entailment: bool | None) -> list[Stage]:
    """Those whose features are learnt from. Answers to questions get entailment by default."""
    asked = any(file.layout.question for file in given.files)
    own = [stage for stage in stages_of(base) if stage.name not in ("implication", "predict")]
    return own + [implication.STAGE] * (asked if entailment is None else entailment)


def _check_statuses(given: Labelled, statuses: Array, least_rows: int) -> None:
    """Raises if there are labels enough, but too few of their rows could be scored."""
    labelled = ~np.isnan(given.gold)
    usable, lost = given.gold[labelled & (statuses == "ok")], labelled & (statuses != "ok")
    if lost.any() and (len(usable) < least_rows <= labelled.sum() or len(set(usable)) < 2):
        counts = Counter(statuses[lost].tolist())
        causes = ", ".join(f"{n:,} have the status {status}" for status, n in counts.most_common())
        english = " pairlens reads English only." if "unsupported_language" in counts else ""
        raise InputError(
            f"Too few rows can be scored: of {labelled.sum():,} labelled rows, {causes}.{english} "
            "`pairlens score` explains each row's status. Mend those rows, or add others."
        )


def train(
    given: Labelled,
    shards: Iterable[Shard],
    stages: Sequence[Stage],
    base: Model,
    target: Path,
    replace: bool,
    contents: Sequence[str] = (),
) -> dict[str, Any]:
    """Saves the model in `target`, and returns what `train --json` prints."""
    from pairlens.training.cards import check_name, save_model
    from pairlens.training.fitting import joined, rows_of
    from pairlens.training.labels import LEAST_ROWS, Labels, learn  # Too slow for `serve`.

    parts, scored, statuses = [], [], []
    for shard in shards:
        ok, columns = answers_of(shard, feature_stages(stages))
        parts += [columns] * bool(len(ok))
        scored.append(np.isin(shard.table("score")["row"], ok))
        statuses.append(shard.table("score")["status"].to_numpy())
    _check_statuses(given, np.concatenate(statuses), LEAST_ROWS)
    rows, notes = given.usable(np.concatenate(scored))
    answers = rows_of(joined(parts), np.cumsum(np.concatenate(scored))[rows] - 1)
    labels = Labels(given.words, given.yes_or_no)
    learnt = learn(answers, given.gold[rows], given.groups[rows], labels)

    grader, names = learnt.grader, given.names
    figures = {"trained": learnt.trained, "untrained": learnt.untrained, "cosine": learnt.cosine}
    data = {"files": names, "rows": len(rows), "group": given.group}
    kind = {"scale": grader.scale, "threshold": grader.threshold, "classes": grader.classes}
    kind["remembers"] = bool(grader.memory)
    kind["entailment"] = implication.STAGE in stages and learnt.helped
    card: dict[str, Any] = {"data": data, "labels": kind | {"tolerance": grader.tolerance}}
    if learnt.duplicates:
        card["labels"]["duplicates"] = learnt.duplicates
    card |= {"figures": figures, "helped": learnt.helped, "columns": given.files[0].headers()}
    check_name(target.name, target.parent, replace)  # Another run may have taken it meanwhile.
    save_model(target, base, grader, stages, **card, contents=list(contents))
    outcome = {"helped": learnt.helped, "notes": notes, "in_use": learnt.in_use}
    where = {"name": target.name, "folder": str(target), "base": base.name}
    return where | data | kind | figures | outcome | {"review": learnt.review}


def judged_columns(shard: Shard) -> dict[str, Array]:
    """For each input row, the numbers that `evaluate` needs. NaN if the row is not ok."""
    from pairlens.stages.answers import row_features

    results = shard.results()
    found = {name: results[name].to_numpy() for name in _JUDGED if name in results.column_names}
    found["status"] = results["status"].to_numpy()
    if "nearest_answer" in results.column_names:
        seen = pc.equal(results["nearest_answer"], shard.pairs["a"].take(results["pair"]))
        found["seen"] = seen.fill_null(False).to_numpy()
    if "similarity" in found:
        found |= row_features(results, [shard.table("features").select(["pair", "cosine"])])
    return found


class Evaluation:
    """`rows` are the input rows (from 0) that are judged, and `worst` the furthest off."""

    def __init__(self, given: Labelled, parts: Sequence[Mapping[str, Array]], model: Model) -> None:
        self._given, self._model = given, model
        every = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        _check_statuses(given, every.pop("status"), least_rows=2)
        main = every["support" if model.recipe == "check" else "similarity"]
        self.rows, self.notes = given.usable(~np.isnan(main))
        self._columns = {name: values[self.rows] for name, values in every.items()}
        if (seen := int(np.sum(self._columns.get("seen", 0)))) > len(self.rows) / 10:
            self.notes.append(f"The model has seen {seen:,} of these answers, which flatters it.")
        self.judged = self._judge()
        worst = self.judged.worst(WORST, self._columns.get("confidence"), self._own_threshold())
        self.worst = self.rows[worst].tolist()

    def _own_threshold(self) -> float | None:
        """From which the model itself says yes, if it is judged on that."""
        if self.judged.measured == "probability":
            return float(self._model.card["labels"]["threshold"])
        return THRESHOLD if self.judged.measured == "support" and self.judged.binary else None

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

    def figures(self) -> dict[str, Any]:
        judged, columns = self.judged, self._columns
        figures, learnt = judged.figures(), self._model.card.get("labels", {})
        if (threshold := self._own_threshold()) is not None:
            figures["in_use"] = measures.decisions(judged.scores, judged.gold, threshold)
        if judged.measured == "probability":
            figures |= measures.classified(columns["predicted_number"], judged.gold)
        elif judged.measured == "support" and judged.binary:
            figures |= measures.pass_or_fail(judged.scores, judged.gold, THRESHOLD)
        if "confidence" in columns and judged.measured != "similarity":
            right = measures.is_right(columns["predicted_number"], judged.gold, learnt["tolerance"])
            figures["review"] = measures.review_curve(right, columns["confidence"])
            figures |= {} if judged.words else {"tolerance": learnt["tolerance"]}
        about = {"model": self._model.name, "rows": len(self.rows), "measured": judged.measured}
        return about | figures | {"notes": self.notes}
