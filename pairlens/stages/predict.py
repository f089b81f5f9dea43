"""Stage: the label that a user's model predicts for each input row, how surely, and why."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.grading import credit, grader, memory
from pairlens.grading.feedback import OF_GUARD, SURELY_DENIED, Point, feedback, outcomes_for
from pairlens.grading.grader import Grader, Grades
from pairlens.grading.guards import Guard
from pairlens.models import migration
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Array
from pairlens.stages import answers, implication, points
from pairlens.stages.answers import answers_of, row_features
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

# The `PUBLIC` column names are reserved in every output, and the `FURTHER` ones in a grader's.
PUBLIC = ("predicted_label", "probability")
FURTHER = ("confidence", "feedback", "nearest_answer", "nearest_label")
# Between these chances, a point counts from nothing up to all.
_UNMADE, _MADE = 0.1, 0.75


def _as_labels(scale: Sequence[Any], classes: bool, values: Array) -> pa.Array:
    return pa.array(scale).take(values.astype(int)) if classes else pa.array(values.round(3))


def _feedback(
    shard: Shard, rows: Array, model: Grader, given: Mapping[str, Array], grades: Grades
) -> list[str]:
    """Without a judge, a reference is one point, of which only the label tells."""
    pairs, worth = shard.table("score")["pair"].take(rows).to_pylist(), model.worth(given)
    judged: dict[int, list[Point]] = defaultdict(list)
    for own in shard.table("points").to_pylist() if "a_makes" in given else ():
        share = (own["made"] - _UNMADE) / (_MADE - _UNMADE)
        judged[own["pair"]].append(Point(own["point"], share, None, own["denied"] > SURELY_DENIED))
    shares = (grades.label - model.worst) / np.maximum(worth, 1e-9) / (model.best - model.worst)
    found = []
    for pair, share, is_best, guard in zip(
        pairs, shares, model.is_best(grades.label, worth), grades.guard, strict=True
    ):
        is_junk, is_denied = Guard.NONE < guard <= Guard.WORD_LIST, guard > Guard.WORD_LIST
        made = judged[pair] or [Point(shard.pairs["b"][pair].as_py(), 0.2, None, is_denied)]
        made = [own._replace(share=0) for own in made] if is_junk else made
        outcomes = outcomes_for(made, None if model.classes else float(share), is_best)
        found.append(feedback(made, outcomes, OF_GUARD.get(guard, "")))
    return found


def _grade(names: Sequence[str], shard: Shard) -> pa.Table:
    model, (rows, given) = shard.model.load(Grader.load), answers_of(shard, names)
    grades = model.grade(given)
    columns = {
        "predicted_label": _as_labels(model.scale, model.classes, grades.label),
        "predicted_number": pa.array(grades.label.round(3), pa.float64()),
        "confidence": pa.array(grades.confidence.round(3)),
        "feedback": pa.array(_feedback(shard, rows, model, given, grades), pa.string()),
    }
    if model.threshold is not None:
        columns["probability"] = pa.array(grades.probability.round(3))
    if model.memory:
        known, nearest = model.memory.answers, pa.array(grades.nearest, mask=grades.nearest < 0)
        graded = _as_labels(model.scale, model.classes, known["gold"])
        columns["nearest_answer"] = pa.array(known["text"], pa.string()).take(nearest)
        columns["nearest_label"] = graded.take(nearest)
    every = shard.table("score")["row"]
    at = pa.array(np.searchsorted(rows, every), mask=~np.isin(every, rows))
    return pa.table({"row": every} | {name: own.take(at) for name, own in columns.items()})


def _label(names: Sequence[str], shard: Shard) -> pa.Table:
    labeller, scores = shard.model.load(migration.Labeller.load), shard.table("score")
    features = row_features(scores, [shard.table(name) for name in names])
    return pa.table({"row": scores["row"], **labeller.predict(features)})


def feature_stages(stages: Iterable[Stage]) -> list[str]:
    return [stage.name for stage in stages if stage.gives == "features"]


def after(stages: Sequence[Stage], model: Model) -> tuple[Stage, ...]:
    """The stages that a trained model adds. The last reads every feature of those before it."""
    learnt = model.card["labels"]
    added: tuple[Stage, ...] = (implication.STAGE,) if learnt.get("implication") else ()
    added += points.STAGES if learnt["entailment"] else ()
    names, yes_or_no = feature_stages([*stages, *added]), learnt["threshold"] is not None
    label = pa.array(learnt["scale"]).type if yes_or_no or learnt["classes"] else pa.float64()
    columns = {"predicted_label": label} | ({"probability": pa.float64()} if yes_or_no else {})
    if learnt.get("labeller"):
        run, needs, parts = _label, ["score"], [migration.LABELLER]
    else:
        run, needs, parts = _grade, [PAIRS, *answers.NEEDS], [grader.PART]
        columns |= {"confidence": pa.float64(), "feedback": pa.string()}
        parts += in_both_routes(credit.PART) if added else ()
        added += answers.unpadded_stages([*stages, *added])
        needs += [stage.name for stage in added]
        if learnt["remembers"]:
            columns |= {"nearest_answer": pa.string(), "nearest_label": label}
            parts.append(memory.PART)
    schema = pa.schema({"row": INDEX, **columns, "predicted_number": pa.float64()})
    declared = partial(run, names), (*needs, *names), tuple(parts)
    return *added, Stage("predict", 8, *declared, "results", schema, ("predicted_number",))
