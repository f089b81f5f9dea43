"""The page of a scored file: its distribution, and a list of its pairs."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pairlens.grading.grader import Grader
from pairlens.jobs.runner import Results
from pairlens.jobs.score import detailed_rows
from pairlens.models.folder import Model
from pairlens.pages import render
from pairlens.pages.card import Row, as_shown, card, with_question
from pairlens.pages.chart import Chart, class_bars, distinct_ends, histogram
from pairlens.pages.listing import MOST_PAIRS, entries, searched
from pairlens.ragged import Array
from pairlens.records import FLAGS

_ANY_FLAG, _NO_FLAG, _UNSCORED = "any flag", "no flag", "not scored"
# A column is offered as a filter if its values repeat, and it has no more than this many.
_MOST_CHOICES, _CHOICE_CHARACTERS = 300, 100
Choices = dict[str, dict[str, int]]


def scores_page(scored: Results, title: str) -> str:
    model, layout = scored.model, scored.source.layout
    results = scored.columns("similarity", "status", "flags", "predicted_number")
    learnt = model.card.get("labels") if len(scored) else None
    classes = learnt and (learnt.get("classes") or learnt["threshold"] is not None)
    values = results["predicted_number" if learnt else "similarity"].drop_null().to_numpy()
    low, *_, high = learnt["scale"] if learnt else (0, 5)
    scale = "" if classes else f"of {high:g}" if low == 0 else f"on {low:g} to {high:g}"

    def chart(numbers: Array) -> Chart:
        if learnt and classes:
            return class_bars(numbers, learnt["scale"], "grade", "answers")
        return histogram(
            numbers, *(("grade", "answers") if learnt else ("similarity", "pairs")), low, high
        )

    listed = detailed_rows(scored, range(min(len(scored), MOST_PAIRS)))
    choices, order = _choices(listed, layout.question), _order(listed, model)
    of_question: dict[int | None, list[float]] = defaultdict(list)
    questions = choices.get(layout.question or "", {})
    for row in listed if 0 < len(questions) <= _MOST_CHOICES else ():
        number = questions.get(_cells(row).get(layout.question or "", ""))
        value = row.get("predicted_number", row["similarity"])
        of_question[number] += [] if value is None else [value]
    return render(
        "scores.html",
        title=title,
        model=model.name,
        roles=layout.describe(),
        graded=bool(learnt),
        sure=any("confidence" in row for row in listed[:1]),
        histogram=chart(values),
        charts={n: chart(np.array(own)) for n, own in of_question.items() if n is not None},
        mean=f"{values.mean():.2f} {scale}" if len(values) and scale else None,
        grades=Counter(learnt["scale"][int(n)] for n in values) if learnt and classes else None,
        statuses=Counter(results["status"].to_pylist()),
        flags=Counter(pc.list_flatten(results["flags"]).to_pylist()),
        tags=(_ANY_FLAG, *FLAGS, _NO_FLAG, _UNSCORED),
        choices={
            name: dict(zip(distinct_ends([*own], _CHOICE_CHARACTERS), own.values(), strict=True))
            for name, own in choices.items()
        },
        total=len(results),
        entries=entries(
            _entry(row, choices, scale, layout.question) | {"score": order(row)} for row in listed
        ),
    )


def _order(rows: Sequence[Row], model: Model) -> Callable[[Row], float | None]:
    """What rows are sorted by. Classes rank by how much of their references their answers say."""
    learnt, covered = model.card.get("labels"), defaultdict(list)
    for row in rows if learnt and learnt["classes"] else ():
        covered[row["predicted_label"]].append(row["coverage_b"] or 0)
    rank = {label: float(np.mean(own)) for label, own in covered.items()}
    if learnt and learnt["classes"]:
        grader = model.load(Grader.load)
        rank |= {grader.scale[int(grader.worst)]: 0, grader.scale[int(grader.best)]: 2}

    def order(row: Row) -> float | None:
        if row["status"] != "ok":  # A blank answer has the lowest grade of all.
            return -1e98 if learnt and row["status"] == "empty" else None
        if row.get("probability") is not None:
            return float(row["probability"])
        return float(
            rank[row["predicted_label"]] if rank else row.get("predicted_number", row["similarity"])
        )

    return order


def _cells(row: Row) -> dict[str, str]:
    grade = {"grade": row["predicted_label"]} if isinstance(row.get("predicted_label"), str) else {}
    named = {f"{k} (input)" if k in grade else k: v for k, v in row["columns"].items()} | grade
    return {name: as_shown(value) for name, value in named.items() if as_shown(value)}


def _choices(rows: Sequence[Row], question: str | None) -> Choices:
    """By column, a number for each value to filter by. The questions come first."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        for name, value in _cells(row).items():
            values[name][value] = None
    choices: Choices = {}
    for name in sorted(values, key=lambda name: name != question):
        if name == question or 1 < len(values[name]) <= min(_MOST_CHOICES, len(rows) / 2):
            first = sum(map(len, choices.values()))
            choices[name] = {value: n for n, value in enumerate(values[name], first)}
    return choices


def _entry(row: Row, choices: Choices, scale: str, question: str | None) -> dict[str, Any]:
    ok = row["status"] == "ok"
    tags = [*row["flags"], _ANY_FLAG if row["flags"] else _NO_FLAG] if ok else [_UNSCORED]
    return {
        "sure": row.get("confidence"),
        "tags": tags,
        "cells": [choices[name][value] for name, value in _cells(row).items() if name in choices],
        "text": searched([row["a"], row["b"], *row["columns"].values()]),
        "card": card(with_question(row, question), scale=scale),
    }
