"""Where the marks of a learning curve lie. Places are percentages, so that it fits any width."""

import math
from itertools import pairwise
from typing import NamedTuple

from analysis.evaluation.validating import Curve
from analysis.measures.scoring import ERRORS

_MOST_TICKS = 5


class Mark(NamedTuple):
    texts: int
    x: str
    # Empty where the figure lacks them.
    y: str
    low: str
    high: str
    baseline: str


class Drawing(NamedTuple):
    marks: list[Mark]
    lines: list[tuple[Mark, Mark]]
    ticks: list[tuple[str, str]]


def drawing(curve: Curve) -> Drawing:
    """Each point has twice the texts of the one before, and lies one step to its right."""
    rows = [(x.score.value, x.score.low, x.score.high, x.baseline.value) for x in curve.points]
    values = [value for row in rows for value in row if value is not None] or [0]
    rough = (max(values) - min(values)) / _MOST_TICKS or 0.1
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first = math.floor(min(values) / step)
    last = max(math.ceil(max(values) / step), first + 1)

    def y(value: float | None) -> str:
        return "" if value is None else f"{(last - value / step) / (last - first):.1%}"

    marks = [
        Mark(point.texts, f"{(place + 0.5) / len(rows):.1%}", *map(y, row))
        for place, (point, row) in enumerate(zip(curve.points, rows, strict=True))
    ]
    scale = 1 if curve.last_doubling.measure in ERRORS else 100
    ticks = [(f"{n * step * scale:g}", y(n * step)) for n in range(first, last + 1)]
    return Drawing(marks, list(pairwise(marks)), ticks)
