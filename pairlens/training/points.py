"""Tunes the judge further, on whether a pupil's answer makes a point of its key."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np

from pairlens.checking.prompts import Prompt
from pairlens.embedding import tuned
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Marked
from pairlens.grading.prompts import point_prompt
from pairlens.training import tricks, written
from pairlens.training.fitting import SEED, save_weights

# SemEval's "incorrect" takes in answers that are partly right.
_RISK_IF_INCORRECT = 0.88
_SHARES = {"M": 1, "P": 0.5, "D": 0, "-": 0}
# Each trick, with the share of the right answers that get it, and whether it contradicts.
_TRICKS = ((tricks.negated, 0.5, 1), (tricks.swapped, 0.6, 1), (tricks.jumbled, 0.12, 0))
_FOLDS, _GROUP, _WATCHED = 7, 4, 400


def is_held_out(question: str) -> bool:
    """The judge never sees these questions, so they show how its tuning goes."""
    return crc32(question.encode()) % _FOLDS == 0


def real_answers(data: Path) -> list[Marked]:
    rows = datasets.semeval2013(data, "scientsbank-train")
    return rows + datasets.semeval2013(data, "beetle-train")[::8]


def written_answers(split: str) -> list[Marked]:
    """Once for each point."""
    return [
        Marked(own.question, own.answer, point, _SHARES[outcome], outcome == "D")
        for own in written.pupils_answers(split)
        for point, outcome in zip(own.points, own.outcomes, strict=True)
    ]


def _tricked(row: Marked, draw: Random, often: float) -> Iterator[Marked]:
    for trick, share, contradicts in _TRICKS:
        if draw.random() < share * often and (text := trick(row.answer, draw)):
            yield row._replace(answer=text, share=0, contradicts=bool(contradicts))


def tune_on_points(folder: Path, data: Path, work: Path) -> None:
    from pairlens.training.further_tuning import Labelled, tuned_further  # It needs torch.

    draw = Random(SEED)

    def labelled(row: Marked, most_risk: float = 1) -> Labelled:
        asked = row.question * (draw.random() > 0.05)
        prompt = Prompt(*point_prompt(asked, row.answer, row.reference), np.zeros((0, 2)), True)
        risk = min(1 - row.share, 1 if row.contradicts else most_risk)
        return Labelled(prompt, risk, (), float(row.contradicts) if risk else np.nan)

    def groups(
        rows: Sequence[Marked], most_risk: float, has_tricks: bool
    ) -> Iterator[list[Labelled]]:
        """Answers to one point. A right answer stays with the tricks that are made from it."""
        of_point = defaultdict(list)
        for row in draw.sample(rows, len(rows)):
            of_point[row.question, row.reference].append(row)
        for (question, point), own in of_point.items():
            key = Marked(question, point, point, 1)
            if made := [*_tricked(key, draw, 2 if has_tricks else 0.5)]:
                yield [*map(labelled, [key, *made])]
            for start in range(0, len(own), _GROUP):
                some = own[start : start + _GROUP]
                right = [row for row in some if row.share == 1 and has_tricks]
                made = [trick for row in right for trick in _tricked(row, draw, 1)]
                yield [*(labelled(row, most_risk) for row in some), *map(labelled, made)]

    real = real_answers(data)
    seen = [row for row in real if not is_held_out(row.question)]
    unseen = draw.sample([row for row in real if is_held_out(row.question)], _WATCHED)
    learnt = [*groups(seen, _RISK_IF_INCORRECT, True), *groups(written_answers("train"), 1, False)]
    found = tuned_further(folder, learnt, [[*map(labelled, unseen)]], work)
    save_weights(found, folder / tuned.POINT_ADAPTERS)
