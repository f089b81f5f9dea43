"""Plain charts as SVG."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

BLUE, ORANGE, GREY = "#2f8fdd", "#d9730d", "#8a8a8a"
Points = Iterable[tuple[float, float]]
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 16, 14, 42


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low or 1)

    def ticks(self) -> list[float]:
        rough = (self.high - self.low or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
        return [
            step * n for n in range(math.ceil(self.low / step), int(self.high / step + 1e-9) + 1)
        ]


class Chart:
    def __init__(self, x: Axis, y: Axis, width: int = 460, height: int = 300) -> None:
        self._x, self._y, self._width, self._height = x, y, width, height
        self._parts: list[str] = []
        for tick in y.ticks():
            self.line([(x.low, tick), (x.high, tick)], "#8883", width=1)
            self.label(x.low, tick, f"{tick:,g}", "end", shift=(-8, 4))
        for tick in x.ticks():
            self.label(tick, y.low, f"{tick:,g}", shift=(0, 18))
        self.label((x.low + x.high) / 2, y.low, x.title, shift=(0, 36))
        turned = f"translate(11 {(_TOP + height - _BOTTOM) / 2}) rotate(-90)"
        self._parts.append(
            f'<text transform="{turned}" text-anchor="middle">{escape(y.title)}</text>'
        )

    def _at(self, x: float, y: float) -> tuple[float, float]:
        across = _LEFT + self._x.share(x) * (self._width - _LEFT - _RIGHT)
        down = _TOP + (1 - self._y.share(y)) * (self._height - _TOP - _BOTTOM)
        return round(across, 1), round(down, 1)

    def label(
        self, x: float, y: float, text: str, anchor: str = "middle", shift: tuple[int, int] = (0, 0)
    ) -> None:
        place = 'x="{}" y="{}" dx="{}" dy="{}"'.format(*self._at(x, y), *shift)
        self._parts.append(f'<text {place} text-anchor="{anchor}">{escape(text)}</text>')

    def line(self, points: Points, colour: str, dashes: str = "none", width: float = 2) -> None:
        path = " ".join("{},{}".format(*self._at(*point)) for point in points)
        style = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
        self._parts.append(f'<polyline points="{path}" fill="none" {style}/>')

    def dots(self, points: Points, colour: str, radius: float = 2.5, opacity: float = 1) -> None:
        dots = ('<circle cx="{}" cy="{}" r="{}"/>'.format(*self._at(*p), radius) for p in points)
        self._parts.append(f'<g fill="{colour}" fill-opacity="{opacity}">{"".join(dots)}</g>')

    def bar(self, start: float, end: float, height: float, title: str) -> None:
        (left, top), (right, bottom) = self._at(start, height), self._at(end, self._y.low)
        size = f'width="{right - left - 1:.1f}" height="{bottom - top:.1f}"'
        self._parts.append(
            f'<rect x="{left}" y="{top}" {size} fill="{BLUE}"><title>{escape(title)}</title></rect>'
        )

    def svg(self, description: str, ink: str = "currentColor") -> str:
        size = f'width="{self._width}" viewBox="0 0 {self._width} {self._height}"'
        text = f'font-size="12" font-family="sans-serif" fill="{ink}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {text} role="img" '
            f'aria-label="{escape(description)}">{"".join(self._parts)}</svg>'
        )
