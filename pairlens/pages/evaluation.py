"""The page of an evaluation: figures, two plots and the worst disagreements."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from pairlens.evaluation.judgement import Judgement
from pairlens.evaluation.measures import threshold_curve
from pairlens.pages.card import Row, card, legend
from pairlens.pages.chart import BLUE, GREY, ORANGE, Axis, Chart
from pairlens.pages.document import document

_MOST_DOTS = 3000
_MOST_STEPS = 300


def decided(in_use: Mapping[str, float]) -> str:
    return (
        "At its own threshold, a probability of {threshold:.3f}, the model gets {yes_right:.0%} "
        "of the yes rows right and {no_right:.0%} of the no rows."
    ).format_map(in_use)


def evaluation_page(found: Mapping[str, Any], judged: Judgement, worst: Iterable[Row]) -> str:
    """`found` is what `evaluate --json` prints."""
    table = "<tr><th>" + "".join(f"<th>{name}" for name in found["intervals"])
    for scorer, own in ((f"model {found['model']}", found), ("bare cosine", found["cosine"])):
        table += f"<tr><th>{escape(scorer)}" + "".join(
            f"<td>{own[name]:.3f} <small>({low:.3f} to {high:.3f})</small>"
            for name, (low, high) in own["intervals"].items()
        )
    notes = "".join(f'<p class="notice">{escape(note)}</p>' for note in found["notes"])
    notes += f"<p>{decided(found['in_use'])}</p>" if "in_use" in found else ""
    body = (
        f"<p>{found['measured']} against {found['rows']:,} labels, with 95% intervals.</p>"
        f'<table class="figures">{table}</table>{notes}'
        f'<div class="beside">{_against_gold(judged)}{_thresholds(judged)}</div>'
        f"<h2>The worst disagreements</h2>{legend()}{''.join(map(card, worst)) or '<p>None.</p>'}"
    )
    return document(Path(found["file"]).name, body)


def _figure(chart: Chart, caption: str) -> str:
    return f"<figure>{chart.svg(caption)}<figcaption>{escape(caption)}</figcaption></figure>"


def _against_gold(judged: Judgement) -> str:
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
    return _figure(chart, f"Predicted against gold. Equal labels are spread a little.{sample}")


def _thresholds(judged: Judgement) -> str:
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
    return _figure(
        chart,
        "The threshold curve: F1 (solid), precision (dashed) and recall (dotted). "
        f"The best F1 is {curve['f1'][best]:.3f}, at {at[best]:.3f}.{yes}",
    )
