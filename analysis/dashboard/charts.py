"""Where the marks of a trend lie. Places are percentages, so that a chart fits any width."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from analysis.dashboard.targets import Reading
from analysis.measures import Figure

MOST_TITLES = 4


class Point(NamedTuple):
    title: str
    reading: Reading
    x: str
    # Empty where the figure lacks them.
    y: str
    low: str
    high: str


class Chart(NamedTuple):
    points: list[Point]
    lines: list[tuple[Point, Point]]
    ticks: list[tuple[float, str]]
    target: str
    # From the first figure to the last.
    change: str

    @property
    def stride(self) -> int:
        """One point in so many has room for its title."""
        return math.ceil(len(self.points) / MOST_TITLES)


class Axis:
    """One scale for charts that stand side by side. It runs up to 1."""

    def __init__(self, figures: Sequence[Figure], target: float) -> None:
        values = [value for one in figures for value in (one.value, one.low) if value is not None]
        lowest = max(min([target - 0.05, *values]), -1)
        step = 0.1 if lowest >= 0.5 else 0.2 if lowest >= 0 else 0.5
        self._ticks = [1 - step * n for n in range(math.ceil((1 - lowest) / step) + 1)]
        self._target = target

    def chart(self, readings: Sequence[tuple[str, Reading]], *, joined: bool = True) -> Chart:
        points = []
        for number, (title, one) in enumerate(readings):
            heights = map(self._y, (one.figure.value, one.figure.low, one.figure.high))
            points.append(Point(title, one, f"{(number + 0.5) / len(readings):.1%}", *heights))
        return Chart(
            points,
            [(a, b) for a, b in pairwise(points) if joined and a.y and b.y],
            [(tick, self._y(tick)) for tick in self._ticks],
            self._y(self._target),
            change(points[0].reading.figure, points[-1].reading.figure) if points[1:] else "",
        )

    def _y(self, value: float | None) -> str:
        return "" if value is None else f"{min((1 - value) / (1 - self._ticks[-1]), 1):.1%}"


def change(first: Figure, last: Figure) -> str:
    """It is clearly higher or lower if their intervals do not meet. Empty unless both have one."""
    if first.low is None or first.high is None or last.low is None or last.high is None:
        return ""
    return "higher" if last.low > first.high else "lower" if last.high < first.low else "unclear"
