"""Stage: the label that a user's model predicts for each input row, how surely, and why."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.grading import credit, grader, memory
from pairlens.grading.feedback import feedback
from pairlens.grading.grader import Grader
from pairlens.grading.guards import Guard, Stance
from pairlens.models import migration
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Array
from pairlens.stages import answers, implication
from pairlens.stages.answers import answers_of, row_features, word_keys
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

# The `PUBLIC` column names are reserved in every output, and the `FURTHER` ones in a grader's.
PUBLIC = ("predicted_label", "probability")
FURTHER = ("confidence", "feedback", "nearest_answer", "nearest_label")


def _as_labels(scale: Sequence[Any], classes: bool, values: Array) -> pa.Array:
    return pa.array(scale).take(values.astype(int)) if classes else pa.array(values.round(3))


def feedback_of(shard: Shard, rows: Array, answers: Mapping[str, Array], best: Array) -> list[str]:
    """For these rows. `answers` has their `guard` and `stance`."""
    scores = shard.table("score").take(rows)
    links = shard.table("align_chunks").select(["pair", "flags"]).to_pylist()
    flags: dict[int, list[list[str]]] = {}
    for link in links:
        flags.setdefault(link["pair"], []).append(link["flags"])

    @cache
    def content(text: str) -> set[str]:
        return set(word_keys([text], shard, content=True)[text])

    def points(question: str, phrase: str) -> set[str]:
        return content(phrase) - content(question)

    found = []
    pairs, aligned = shard.pairs.take(scores["pair"]).to_pylist(), scores["alignments"].to_pylist()
    # Beside a guard's own evidence of a negation, one direction of entailment is enough.
    least = np.where(answers["guard"] == Guard.NEGATED, Stance.MAY_CONTRADICT, Stance.CONTRADICTS)
    judged = answers["guard"], best, answers["stance"] >= least
    for pair, own, guard, is_best, contradicts in zip(pairs, aligned, *judged, strict=True):
        own = [x | {"flags": f} for x, f in zip(own, flags.get(pair["pair"], ()), strict=True)]
        # Words of the question earn no points, unless the reference has no other words.
        asked = pair.get("question") or ""
        asked = asked if points(asked, pair["b"]) else ""
        told = feedback(
            pair["a"],
            pair["b"],
            own,
            Guard(guard),
            is_best,
            contradicts,
            partial(points, asked),
            not pair["multilingual"],
        )
        found.append(told)
    return found


def _grade(names: Sequence[str], shard: Shard) -> pa.Table:
    model, (rows, given) = shard.model.load(Grader.load), answers_of(shard, names)
    grades = model.grade(given)
    best = model.is_best(grades.label, model.worth(given))
    columns = {
        "predicted_label": _as_labels(model.scale, model.classes, grades.label),
        "predicted_number": pa.array(grades.label.round(3), pa.float64()),
        "confidence": pa.array(grades.confidence.round(3)),
        "feedback": pa.array(
            feedback_of(shard, rows, given | {"guard": grades.guard}, best), pa.string()
        ),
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
    added: tuple[Stage, ...] = (implication.STAGE,) if learnt["entailment"] else ()
    names, yes_or_no = feature_stages([*stages, *added]), learnt["threshold"] is not None
    label = pa.array(learnt["scale"]).type if yes_or_no or learnt["classes"] else pa.float64()
    columns = {"predicted_label": label} | ({"probability": pa.float64()} if yes_or_no else {})
    if learnt.get("labeller"):
        run, needs, parts = _label, ["score"], [migration.LABELLER]
    else:
        run, needs, parts = _grade, [PAIRS, *answers.NEEDS, "align_chunks"], [grader.PART]
        columns |= {"confidence": pa.float64(), "feedback": pa.string()}
        parts += in_both_routes(credit.PART) if added else ()
        added += answers.unpadded_stages([*stages, *added])
        needs += [stage.name for stage in added]
        if learnt["remembers"]:
            columns |= {"nearest_answer": pa.string(), "nearest_label": label}
            parts.append(memory.PART)
    schema = pa.schema({"row": INDEX, **columns, "predicted_number": pa.float64()})
    declared = partial(run, names), (*needs, *names), tuple(parts)
    return *added, Stage("predict", 7, *declared, "results", schema, ("predicted_number",))
