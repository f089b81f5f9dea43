"""The job `train`: a new model from a user's labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlens.errors import InputError
from pairlens.jobs.runner import Results, Runner, Source
from pairlens.jobs.train_check import learn_check
from pairlens.jobs.train_target import model_target, origin, whereabouts
from pairlens.options import Training
from pairlens.ragged import Array
from pairlens.recipes import recipe_of
from pairlens.stages import implication, points
from pairlens.stages.answers import answers_of, joined_answers, unpadded_stages
from pairlens.stages.predict import feature_stages
from pairlens.stages.stage import Shard, Stage
from pairlens.storage.reading.labelled import Labelled
from pairlens.storage.workspace import Workspace
from pairlens.training.cards import check_name, save_model
from pairlens.training.fitting import Columns, rows_of
from pairlens.training.labels import LEAST_ROWS, Labels, check_rows, learn


def labels_to_learn(sources: Sequence[Source], options: Training) -> Labelled:
    """Raises if the name is taken, or if the labels cannot train a model."""
    check_name(str(options.name), Workspace.locate(options.workspace).models, options.replace)
    given = Labelled(sources, None if options.group is None else str(options.group))
    if options.checks and not given.yes_or_no:
        raise InputError(
            "A check learns from labels of yes and no, or 1 and 0. Name such a --label."
        )
    known = ~np.isnan(given.gold)
    check_rows(given.gold[known], given.groups[known], given.words is not None)
    return given


def train(sources: Sequence[Source], runner: Runner, options: Training) -> dict[str, Any]:
    """Saves the model in the workspace, and returns what `train --json` prints."""
    given, stages = labels_to_learn(sources, options), [*recipe_of(runner.model).stages]
    if options.checks:
        checked = runner.results(sources)
        return runner.step("learn", lambda: learn_check(given, checked, options))
    asked = any(source.layout.question for source in sources)
    if asked if options.entailment is None else options.entailment:
        stages += (*points.STAGES, implication.STAGE)
    results = runner.results(sources, [*stages, *unpadded_stages(stages)])
    return runner.step("learn", lambda: _learn(given, results, stages, options))


def _learn(
    given: Labelled, results: Sequence[Results], stages: Sequence[Stage], options: Training
) -> dict[str, Any]:
    def read(shard: Shard) -> tuple[Array, Array, Columns]:
        scores, (usable, answers) = shard.table("score"), answers_of(shard, feature_stages(stages))
        return scores["status"].to_numpy(), np.isin(scores["row"], usable), answers

    parts = [part for own in results for part in own.map(read)]
    statuses, scored = (np.concatenate([part[n] for part in parts]) for n in (0, 1))
    given.check_statuses(statuses, LEAST_ROWS)
    rows, notes = given.usable(scored)
    answers = joined_answers([answers for _, usable, answers in parts if usable.any()])
    labels = Labels(given.words, given.yes_or_no)
    learnt = learn(
        rows_of(answers, np.cumsum(scored)[rows] - 1), given.gold[rows], given.groups[rows], labels
    )

    grader, base = learnt.grader, results[0].model
    figures = {"trained": learnt.trained, "untrained": learnt.untrained, "cosine": learnt.cosine}
    data = {"files": given.names, "rows": len(rows), "group": given.group}
    kind = {"scale": grader.scale, "threshold": grader.threshold, "classes": grader.classes}
    kind["remembers"] = bool(grader.memory)
    kind |= dict.fromkeys(("entailment", "points", "implication"), implication.STAGE in stages)
    card: dict[str, Any] = {"data": data, "labels": kind | {"tolerance": grader.tolerance}}
    if learnt.duplicates:
        card["labels"]["duplicates"] = learnt.duplicates
    card |= {"figures": figures, "helped": learnt.helped, "columns": given.files[0].headers()}
    with model_target(options) as target:
        save_model(target, base, grader, stages, **card, **origin(results))
    outcome = {"helped": learnt.helped, "notes": notes, "in_use": learnt.in_use}
    return (
        whereabouts(target, results) | data | kind | figures | outcome | {"review": learnt.review}
    )
