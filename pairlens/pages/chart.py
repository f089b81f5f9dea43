"""Plain charts as SVG."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from pairlens.pages import macros
from pairlens.ragged import Array
from pairlens.text.graphemes import head, tail

BLUE, ORANGE, GREY = "#2f8fdd", "#d9730d", "#8a8a8a"
Points = Iterable[tuple[float, float]]
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 16, 14, 42


def distinct_ends(names: Sequence[str], limit: int) -> list[str]:
    """The names, shortened in their middles. Where that makes two alike, all are numbered."""
    half = max(limit // 2, 2)
    short = [
        name if len(name) <= 2 * half else f"{head(name, half)}…{tail(name, half)}"
        for name in names
    ]
    return short if len(set(short)) == len(short) else [f"{n}. {s}" for n, s in enumerate(short, 1)]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    names: Sequence[object] = ()  # Of the classes 0, 1, 2 and so on.

    def name(self, tick: float) -> str:
        if not self.names:
            return f"{tick:,g}"
        shown = distinct_ends(list(map(str, self.names)), 70 // max(len(self.names), 3))
        return shown[int(tick)]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low or 1)

    def ticks(self) -> list[float]:
        if self.names:
            return list(range(len(self.names)))
        rough = (self.high - self.low or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
        return [
            step * n for n in range(math.ceil(self.low / step), int(self.high / step + 1e-9) + 1)
        ]


class Chart:
    def __init__(self, x: Axis, y: Axis, width: int = 460, height: int = 300) -> None:
        self._x, self._y, self._width, self._height = x, y, width, height
        self._shapes, self._macros = list[str](), macros("chart.html")
        for tick in y.ticks():
            self.line([(x.low, tick), (x.high, tick)], "#8883", width=1)
            self.label(x.low, tick, y.name(tick), "end", shift=(-8, 4))
        for tick in x.ticks():
            self.label(tick, y.low, x.name(tick), shift=(0, 18))
        self.label((x.low + x.high) / 2, y.low, x.title, shift=(0, 36))
        self._shapes.append(self._macros.y_title(y.title, (_TOP + height - _BOTTOM) / 2))

    def _at(self, x: float, y: float) -> tuple[float, float]:
        across = _LEFT + self._x.share(x) * (self._width - _LEFT - _RIGHT)
        down = _TOP + (1 - self._y.share(y)) * (self._height - _TOP - _BOTTOM)
        return round(across, 1), round(down, 1)

    def label(
        self, x: float, y: float, text: str, anchor: str = "middle", shift: tuple[int, int] = (0, 0)
    ) -> None:
        self._shapes.append(self._macros.label(*self._at(x, y), *shift, anchor, text))

    def line(self, points: Points, colour: str, dashes: str = "none", width: float = 2) -> None:
        self._shapes.append(self._macros.line(starmap(self._at, points), colour, dashes, width))

    def dots(self, points: Points, colour: str, radius: float = 2.5, opacity: float = 1) -> None:
        self._shapes.append(self._macros.dots(starmap(self._at, points), colour, radius, opacity))

    def bar(self, start: float, end: float, height: float, title: str) -> None:
        corners = *self._at(start, height), *self._at(end, self._y.low)
        self._shapes.append(self._macros.bar(*corners, BLUE, title))

    def svg(self, description: str, ink: str = "currentColor") -> str:
        svg: str = self._macros.svg(self._shapes, self._width, self._height, description, ink)
        return svg


def histogram(values: Array, title: str, counted: str, low: float, high: float) -> Chart:
    counts, edges = np.histogram(values, 20, (low, high))
    chart = Chart(Axis(title, low, high), Axis(counted, 0, max(counts.max(), 5)), 520, 190)
    for count, start, end in zip(counts, edges, edges[1:], strict=False):
        chart.bar(start, end, count, f"{start:g} to {end:g}: {count:,} {counted}")
    return chart


def class_bars(values: Array, names: Sequence[object], title: str, counted: str) -> Chart:
    counts = np.bincount(values.astype(int), minlength=len(names))
    across = Axis(title, -0.5, len(names) - 0.5, names)
    chart = Chart(across, Axis(counted, 0, max(counts.max(), 5)), 520, 190)
    for at, (name, count) in enumerate(zip(names, counts, strict=True)):
        chart.bar(at - 0.35, at + 0.35, count, f"{name}: {count:,} {counted}")
    return chart
