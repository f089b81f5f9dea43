"""The page of an evaluation: figures, two plots and the worst disagreements."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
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


def reviewed(curve: Sequence[Mapping[str, float]], tolerance: float | None) -> str:
    (every, *rests), right = curve, f"within {tolerance:g} of yours" if tolerance else "right"
    shares, rights = (" / ".join(f"{r[key]:.0%}" for r in rests) for key in ("share", "accuracy"))
    return (
        f"{every['accuracy']:.0%} of the grades are {right}, at a mean confidence of "
        f"{every['confidence']:.0%}. Review the least sure {shares}, and {rights} of the rest are."
    )


def scorers_of(found: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The figures of the model, and of its baseline."""
    baselines = {"bare cosine": "cosine", "word overlap": "word_overlap"}
    baselines["always the commonest"] = "commonest"
    return {f"model {found['model']}": found} | {
        name: found[key] for name, key in baselines.items() if key in found
    }


def evaluation_page(
    found: Mapping[str, Any], judged: Judgement, worst: Iterable[Row], roles: str
) -> str:
    """`found` is what `evaluate --json` prints."""
    return render(
        "evaluation.html",
        title=Path(found["file"]).name,
        found=found,
        decided=decided(found["in_use"]) if "in_use" in found else None,
        roles=roles,
        reviewed=reviewed(found["review"], found.get("tolerance")) if "review" in found else None,
        figures=[] if judged.of_classes else [_against_gold(judged), _thresholds(judged)],
        confusion=_confusion(judged) if judged.of_classes else None,
        scorers=scorers_of(found),
        cards=map(check_card if judged.measured == "support" else card, worst),
    )


def _confusion(judged: Judgement) -> dict[str, list[int]]:
    """For each of the user's classes, how often each class was predicted."""
    words, predicted = judged.words or [], judged.scores.astype(int)
    counts = (
        np.bincount(predicted[judged.gold == n], minlength=len(words)) for n in range(len(words))
    )
    return {word: own.tolist() for word, own in zip(words, counts, strict=True)}


def _against_gold(judged: Judgement) -> tuple[Chart, str]:
    random, gold, scores = np.random.default_rng(0), judged.gold, judged.given
    shown = random.permutation(len(gold))[:_MOST_DOTS]
    spread = np.diff(np.unique(gold)).min() / 5
    across = Axis(
        "label (1 is yes)" if judged.binary else "label", gold.min() - spread, gold.max() + spread
    )
    same_scale = judged.measured == "predicted_label"
    ends = np.concatenate([scores, gold]) if same_scale else scores
    chart = Chart(across, Axis(judged.measured, ends.min(), ends.max()))
    if same_scale:
        chart.line([(end, end) for end in (gold.min(), gold.max())], GREY, "4 4", 1)
    jittered = gold[shown] + random.uniform(-spread, spread, len(shown))
    chart.dots(zip(jittered, scores[shown], strict=True), BLUE, opacity=0.7)
    sample = f" This is a sample of {_MOST_DOTS:,} rows." * (len(gold) > _MOST_DOTS)
    return chart, f"Predicted against gold. Equal labels are spread a little.{sample}"


def _thresholds(judged: Judgement) -> tuple[Chart, str]:
    middle = (judged.gold.min() + judged.gold.max()) / 2
    curve = threshold_curve(judged.given, (judged.gold > middle).astype(float))
    at, best = curve.pop("threshold"), int(np.argmax(curve["f1"]))
    chart = Chart(Axis(f"threshold on {judged.measured}", at[0], at[-1]), Axis("share", 0, 1))
    steps = np.unique(np.linspace(0, len(at) - 1, _MOST_STEPS).astype(int))
    styles = {"f1": (BLUE, "none"), "precision": (ORANGE, "7 3"), "recall": (GREY, "2 3")}
    for name, style in styles.items():
        chart.line(zip(at[steps], curve[name][steps], strict=True), *style)
    chart.dots([(at[best], curve["f1"][best])], BLUE, 5)
    yes = "" if judged.binary else f" A label above {middle:g} counts as yes."
    advice = f"The best F1 is {curve['f1'][best]:.3f}, at {at[best]:.3f}."
    if curve["f1"][best] < curve["f1"][0] + 0.02:
        advice = (
            f"No threshold is advised: {np.mean(judged.gold > middle):.0%} of the labels are yes, "
            f"and saying yes to all has an F1 of {curve['f1'][0]:.3f}, about as good as the best."
        )
    legend = "The threshold curve: F1 (solid), precision (dashed) and recall (dotted)."
    return chart, f"{legend} {advice}{yes}"
