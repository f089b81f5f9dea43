"""The page of an evaluation: figures, plots and the worst disagreements."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pairlens.evaluation.judgement import Judgement, advised_threshold
from pairlens.evaluation.measures import decisions_curve
from pairlens.pages import render
from pairlens.pages.card import Row, card, with_question
from pairlens.pages.chart import BLUE, GREY, ORANGE, Axis, Chart
from pairlens.pages.claims import check_card
from pairlens.ragged import Array
from pairlens.report.facts import decided, judge_facts, reviewed, scorers_of, set_aside
from pairlens.storage.reading.layout import Layout

_MOST_DOTS = 3000
_MOST_STEPS = 300
# A threshold is advised only with this many rows of yes and of no, and this balanced accuracy.
_LEAST_OF_EACH, _LEAST_BALANCED = 5, 0.6
Curves = Mapping[str, tuple[Array, Array]]


def evaluation_page(
    found: Mapping[str, Any],
    judged: Judgement,
    worst: Iterable[Row],
    layout: Layout,
    curves: Curves,
) -> str:
    """`found` is what `evaluate --json` prints, and `curves` are `set_aside_curves`."""
    in_use = found["in_use"]["threshold"] if "in_use" in found else None
    figures = [] if judged.of_classes else [_against_gold(judged), _thresholds(judged, in_use)]
    return render(
        "evaluation.html",
        title=Path(found["file"]).name,
        found=found,
        decided=decided(found["in_use"]) if "in_use" in found else None,
        roles=layout.describe(),
        reviewed=reviewed(found["review"], found.get("tolerance")) if "review" in found else None,
        set_aside=set_aside(found) if curves else None,
        judge=judge_facts(found),
        figures=[*figures, _set_aside(curves, found)] if curves else figures,
        confusion=_confusion(judged) if judged.of_classes else None,
        scorers=scorers_of(found),
        cards=map(check_card, worst)
        if judged.measured == "support"
        else (_card(with_question(row, layout.question), judged, found) for row in worst),
    )


def _card(row: Row, judged: Judgement, found: Mapping[str, Any]) -> str:
    """A number beside a yes or a no shows no disagreement, until the threshold is named."""
    low, high = np.min(judged.given), np.max(judged.given)
    if judged.binary and judged.measured != "probability" and "threshold" in found:
        above = row[judged.measured] >= found["threshold"]
        told = (
            f"Your label is {row['label']}. But its {judged.measured.replace('_', ' ')} is "
            f"{'at or above' if above else 'under'} the table's threshold, "
            f"{found['threshold']:.3f}, and so counts as {(judged.words or [])[int(above)]}."
        )
        row = {**row, "disagreement": told}
    is_number = isinstance(row.get("predicted_label"), float)
    return card(row, scale=f"predicted, from {low:.3g} to {high:.3g}" if is_number else "predicted")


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


def _set_aside(curves: Curves, found: Mapping[str, Any]) -> tuple[Chart, str]:
    """It ends at 90%, since the few rows that are left then say little."""
    share, accuracy = found["unsure_share"], found["sure_accuracy"]
    lines = {}
    for name, (shares, accuracies) in curves.items():
        steps = np.linspace(0, np.sum(shares <= max(0.9, share)) - 1, _MOST_STEPS).astype(int)
        lines[name] = [(float(shares[at]), float(accuracies[at])) for at in np.unique(steps)]
    least = min(
        0.9, 1 if accuracy is None else accuracy, *(y for own in lines.values() for _, y in own)
    )
    chart = Chart(
        Axis("share set aside", 0, 1), Axis("accuracy of the rest", int(10 * least) / 10, 1)
    )
    chart.line(lines["error_chance"], BLUE, width=3)
    chart.line(lines["margin"], "currentColor", "5 4", 1)
    legend = (
        "Accuracy against the share set aside: the least sure rows first (solid), and as the "
        "baseline, those whose support is nearest the threshold (dashed)."
    )
    legend += " The rows that the judge decided count as sure." if "judge" in found else ""
    if accuracy is None:
        return chart, legend
    chart.dots([(share, accuracy)], ORANGE, radius=5)
    return chart, f"{legend} The dot sets aside the rows that are marked unsure."


def _thresholds(judged: Judgement, in_use: float | None) -> tuple[Chart, str]:
    """Marks the model's own threshold, or else the one that serves yes and no alike."""
    middle = (judged.gold.min() + judged.gold.max()) / 2
    yes = judged.gold > middle
    curve = decisions_curve(judged.given, yes)
    at = curve["threshold"]
    best = int(np.searchsorted(at, advised_threshold(judged.given, yes)))
    marked, rarer = in_use, min(yes.sum(), (~yes).sum())
    if in_use is not None:
        advice = f"The upright line is the threshold in use, {in_use:.3f}."
        advice += f" The table has the balanced threshold, {at[best]:.3f}."
    elif rarer < _LEAST_OF_EACH:
        advice = f"No threshold is advised: that takes {_LEAST_OF_EACH} rows each of yes and no."
    elif curve["balanced"][best] < _LEAST_BALANCED:
        advice = "No threshold is advised: none tells yes from no much better than chance."
    else:
        marked = at[best]
        advice = (
            f"The upright line is the balanced threshold, {marked:.3f}. It gets "
            f"{curve['yes_right'][best]:.0%} of the yes rows right and "
            f"{curve['no_right'][best]:.0%} of the no rows."
        )
    ends = at if marked is None else np.append(at, marked)
    across = Axis(f"threshold on {judged.measured}", ends.min(), ends.max())
    chart = Chart(across, Axis("share right", 0, 1))
    steps = np.unique(np.linspace(0, len(at) - 1, _MOST_STEPS).astype(int))
    styles = {"balanced": (BLUE, "none"), "yes_right": (ORANGE, "7 3"), "no_right": (GREY, "2 3")}
    for name, style in styles.items():
        chart.line(zip(at[steps], curve[name][steps], strict=True), *style)
    if marked is not None:
        chart.line([(marked, 0), (marked, 1)], "currentColor", width=1)
    legend = (
        "The threshold curve: the shares that are right of the yes rows (dashed) and of the no "
        "rows (dotted), and their mean (solid)."
    )
    counted = "" if judged.binary else f" A label above {middle:g} counts as yes."
    return chart, f"{legend} {advice}{counted}"
