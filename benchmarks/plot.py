"""Draws accuracy against speed from the lines that `speed --stsb` prints: JSON in, SVG out."""

from __future__ import annotations

import json
import sys

from benchmarks.speed import OURS
from pairlens.pages.chart import BLUE, GREY, Axis, Chart


def main() -> None:
    points = [json.loads(line) for line in sys.stdin]
    speed = Axis(
        "pairs a second, start-up included", 0, 1.3 * max(p["pairs_a_second"] for p in points)
    )
    chart = Chart(speed, Axis("Pearson on STS Benchmark test", 0.8, 0.92), 640, 340)
    for point in points:
        place, ours = (point["pairs_a_second"], point["pearson"]), point["system"] in OURS
        chart.dots([place], BLUE if ours else GREY, 7 if ours else 5)
        chart.label(*place, "pairlens " * ours + point["system"], shift=(0, -12))
    print(chart.svg("Accuracy against speed", ink="#777"))


if __name__ == "__main__":
    main()
