"""Where the marks of the overview's charts lie. Places are percentages, to fit any width."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

MOST_TITLES = 5


class Mark(NamedTuple):
    row: Any
    # The middle, and the left edge of a bar.
    x: str
    left: str
    # Empty where there is no value.
    y: str
    height: str


class Chart(NamedTuple):
    marks: list[Mark]
    lines: list[tuple[Mark, Mark]]
    ticks: list[tuple[float, str]]
    width: str
    # One mark in so many has room for its title.
    stride: int


def chart(rows: Sequence[Any], values: Sequence[float | None], top: float = 0) -> Chart | None:
    """The axis runs from 0 to `top`, or else to an even, round number. None without any value."""
    if not (known := [value for value in values if value is not None]):
        return None
    top, step, marks = top or _round_above(max(known)), 1 / len(rows), []
    for number, (row, value) in enumerate(zip(rows, values, strict=True)):
        x, left = (f"{(number + part) * step:.2%}" for part in (0.5, 0.15))
        y, height = ("", "") if value is None else (f"{1 - value / top:.1%}", f"{value / top:.1%}")
        marks.append(Mark(row, x, left, y, height))
    return Chart(
        marks,
        list(pairwise(one for one in marks if one.y)),
        [(top * part, f"{1 - part:.0%}") for part in (0, 0.5, 1)],
        f"{0.7 * step:.2%}",
        math.ceil(len(rows) / MOST_TITLES),
    )


def _round_above(value: float) -> float:
    unit: float = 10 ** math.floor(math.log10(max(value, 2)))
    steps = (2, 4, 6, 8, 10) if unit == 1 else (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)
    return next(unit * step for step in steps if unit * step >= value)
