"""The page of an evaluation: figures, two plots and the worst disagreements."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pairlens.evaluation.judgement import Judgement
from pairlens.evaluation.measures import threshold_curve
from pairlens.pages import render
from pairlens.pages.card import Row, card
from pairlens.pages.chart import BLUE, GREY, ORANGE, Axis, Chart
from pairlens.pages.claims import check_card

_MOST_DOTS = 3000
_MOST_STEPS = 300


def decided(in_use: Mapping[str, float]) -> str:
    return (
        "At its own threshold, a probability of {threshold:.3f}, the model gets {yes_right:.0%} "
        "of the yes rows right and {no_right:.0%} of the no rows."
    ).format_map(in_use)


def scorers_of(found: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The figures of the model, and of its baseline."""
    baselines = {"bare cosine": "cosine", "word overlap": "word_overlap"}
    return {f"model {found['model']}": found} | {
        name: found[key] for name, key in baselines.items() if key in found
    }


def evaluation_page(found: Mapping[str, Any], judged: Judgement, worst: Iterable[Row]) -> str:
    """`found` is what `evaluate --json` prints."""
    return render(
        "evaluation.html",
        title=Path(found["file"]).name,
        found=found,
        decided=decided(found["in_use"]) if "in_use" in found else None,
        figures=[_against_gold(judged), _thresholds(judged)],
        scorers=scorers_of(found),
        cards=map(check_card if judged.measured == "support" else card, worst),
    )


def _against_gold(judged: Judgement) -> tuple[Chart, str]:
    random, gold, scores = np.random.default_rng(0), judged.gold, judged.scores
    shown = random.permutation(len(gold))[:_MOST_DOTS]
    spread = np.diff(np.unique(gold)).min() / 5
    across = Axis(
        "label (1 is yes)" if judged.binary else "label", gold.min() - spread, gold.max() + spread
    )
    ends = scores if judged.binary else np.concatenate([scores, gold])
    chart = Chart(across, Axis(judged.measured, ends.min(), ends.max()))
    if not judged.binary:
        chart.line([(end, end) for end in (gold.min(), gold.max())], GREY, "4 4", 1)
    jittered = gold[shown] + random.uniform(-spread, spread, len(shown))
    chart.dots(zip(jittered, scores[shown], strict=True), BLUE, opacity=0.4)
    sample = f" This is a sample of {_MOST_DOTS:,} rows." * (len(gold) > _MOST_DOTS)
    return chart, f"Predicted against gold. Equal labels are spread a little.{sample}"


def _thresholds(judged: Judgement) -> tuple[Chart, str]:
    middle = (judged.gold.min() + judged.gold.max()) / 2
    curve = threshold_curve(judged.scores, (judged.gold > middle).astype(float))
    at, best = curve.pop("threshold"), int(np.argmax(curve["f1"]))
    chart = Chart(Axis(f"threshold on {judged.measured}", at[0], at[-1]), Axis("share", 0, 1))
    steps = np.unique(np.linspace(0, len(at) - 1, _MOST_STEPS).astype(int))
    styles = {"f1": (BLUE, "none"), "precision": (ORANGE, "7 3"), "recall": (GREY, "2 3")}
    for name, style in styles.items():
        chart.line(zip(at[steps], curve[name][steps], strict=True), *style)
    chart.dots([(at[best], curve["f1"][best])], BLUE, 5)
    yes = "" if judged.binary else f" A label above {middle:g} counts as yes."
    return chart, (
        "The threshold curve: F1 (solid), precision (dashed) and recall (dotted). "
        f"The best F1 is {curve['f1'][best]:.3f}, at {at[best]:.3f}.{yes}"
    )
