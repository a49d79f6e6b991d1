"""Which labels are taken for which: the confusion matrix, and a list of its largest cells."""

import math
from collections import Counter
from typing import NamedTuple
from urllib.parse import quote_plus

import numpy as np

from analysis.dashboard.heat_map import SHADES
from analysis.measures import Study
from analysis.measures.report import Confusion
from analysis.measures.scales import places_of

# The most labels for each size of cell. The Penn tags fit the last.
_SIZES = {"ample": 6, "roomy": 14, "snug": 26, "dense": 48}
# Of more than that, so many of the most confused are drawn.
_SAMPLE = 24


class Cell(NamedTuple):
    """Its fields are ready to print, as there may be two thousand cells."""

    text: str
    title: str
    shade: str
    query: str


class Matrix(NamedTuple):
    # Of the columns. None is nothing marked.
    labels: list[str | None]
    # Among three or more people a pair has no order, so a row stops at the diagonal.
    rows: list[tuple[str | None, list[Cell | None]]]
    # Whose label a row and a column are, between two people.
    people: list[str]
    # How many labels there are in all.
    out_of: int

    @property
    def is_dense(self) -> bool:
        return len(self.rows) > _SIZES["roomy"]

    @property
    def size(self) -> str:
        return next((name for name, most in _SIZES.items() if len(self.rows) <= most), "dense")

    @property
    def drawn(self) -> int:
        return sum(label is not None for label, _ in self.rows)


def two_people(study: Study) -> list[str]:
    answers = study.answers
    return [answers.authors[one] for one in answers.people] if study.annotators == 2 else []


def cell_query(first: str | None, second: str | None) -> str:
    return f"first={quote_plus(first or '')}&second={quote_plus(second or '')}"


def matrix(study: Study, confusions: list[Confusion], nothing: str) -> Matrix:
    """`nothing` is what to call the answer that no label applies."""
    people = two_people(study)
    counts = {(one.a, one.b): one.count for one in confusions}
    if not people:
        counts |= {(b, a): count for (a, b), count in counts.items()}
    labels, out_of = _axis(study, confusions)
    # Agreeing and differing each have their own scale, or the diagonal would drown the rest.
    largest = {
        alike: max((one.count for one in confusions if (one.a == one.b) == alike), default=1)
        for alike in (True, False)
    }
    short = len(labels) > _SIZES["roomy"]

    def cell(a: str | None, b: str | None) -> Cell | None:
        if not (count := counts.get((a, b))):
            return None
        depth = math.ceil(SHADES * math.sqrt(count / largest[a == b]))
        shade = f"{'cool' if a == b else 'warm'}-{depth}"
        title = f"{a or nothing} and {b or nothing}: {count:,}"
        return Cell(_short(count) if short else f"{count:,}", title, shade, cell_query(a, b))

    # A triangle's last column would have only its last cell.
    columns = [one for one in labels if one or people or (None, None) in counts]
    rows = [
        (a, [cell(a, b) for b in columns[: None if people else row + 1]])
        for row, a in enumerate(labels)
    ]
    return Matrix(columns, rows, people, out_of)


def _axis(study: Study, confusions: list[Confusion]) -> tuple[list[str | None], int]:
    """The labels to draw, in the scheme's order, which keeps a scale and like tags together."""
    confused = Counter[str | None]()
    for one in confusions:
        for label in (one.a, one.b):
            confused[label] += one.count * (one.a != one.b)
    named = [label for label, _ in confused.most_common() if label is not None]
    # Among many labels, those that are never confused would only spread the others out.
    drawn = [label for label in named if confused[label] or len(named) <= _SIZES["roomy"]]
    if len(drawn) > _SIZES["dense"]:
        drawn = drawn[:_SAMPLE]
    order = np.argsort(places_of(drawn, study.layer))
    return [*(drawn[one] for one in order), *[None] * (None in confused)], len(named)


def _short(count: int) -> str:
    """At most four characters."""
    if count < 1000:
        return str(count)
    scaled, unit = (count / 1000, "k") if count < 999_500 else (count / 10**6, "M")
    return f"{scaled:.{int(scaled < 9.95)}f}{unit}"
