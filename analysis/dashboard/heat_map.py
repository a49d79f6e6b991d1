"""Every two people's agreement, as a grid. Of a crowd it shows one group at a time."""

import math
from typing import NamedTuple

import numpy as np

from analysis.dashboard.filters import Filters
from analysis.measures import Answers, Figure, Study
from analysis.measures.counting import members
from analysis.measures.figures import MIN_DOCUMENTS

GROUP = 12
SHADES = 4
# The deepest shade is at least this far from the target, so that a trifle does not look large.
_LEAST_REACH = 0.16
_ROOM_FOR_NAMES = 60


class Cell(NamedTuple):
    other: str
    figure: Figure
    documents: int
    # A class: the side of the target and how far from it, or that there is little to go by.
    shade: str
    url: str


class HeatMap(NamedTuple):
    measure: str
    # Each person, with a cell for each of the others that they share a document with.
    rows: list[tuple[str, list[Cell | None]]]
    has_few: bool

    @property
    def is_numbered(self) -> bool:
        """Whether the names are too long to head the columns."""
        return len(self.rows) > 4 and sum(len(name) for name, _ in self.rows) > _ROOM_FOR_NAMES


def heat_map(study: Study, people: list[str], target: float, filters: Filters) -> HeatMap:
    pairs = study.only(study.answers.by(people)).pairs()
    measure = next(iter(pairs[0].measures)) if pairs else ""
    values = (one.measures[measure].value for one in pairs)
    reach = max([_LEAST_REACH, *(abs(one - target) for one in values if one is not None)])
    cells = {}
    for pair in pairs:
        figure, shade = pair.measures[measure], ""
        if figure.value is not None:
            # As it is printed, so that two cells that read alike look alike.
            value = round(figure.value, 2)
            depth = max(math.ceil(SHADES * abs(value - target) / reach), 1)
            shade = f"{'cool' if value >= target else 'warm'}-{min(depth, SHADES)}"
        shade += " few" * (pair.documents < MIN_DOCUMENTS)
        url = filters.query(person=[pair.a, pair.b])
        for one, other in ((pair.a, pair.b), (pair.b, pair.a)):
            cells[one, other] = Cell(other, figure, pair.documents, shade, url)
    rows = [(one, [cells.get((one, other)) for other in people]) for one in people]
    return HeatMap(measure, rows, any(pair.documents < MIN_DOCUMENTS for pair in pairs))


def group_of(shared: Answers, number: int, centre: str = "") -> list[str]:
    """The people in a group, counting from 1. The first may be formed round a `centre`.

    The busiest person who is left begins each, and those who have most in common with it join.
    """
    if len(shared.people) <= GROUP:
        return [shared.authors[one] for one in shared.people]
    size = len(shared.authors)
    busy = np.bincount(shared.author, minlength=size)
    left, chosen, ties = busy > 0, list[int](), np.zeros(size)
    for step in range(min(number * GROUP, len(shared.people))):
        if step % GROUP == 0:
            ties = busy / (busy.max() + 1)
        is_centre = step == 0 and centre
        one = shared.authors.index(centre) if is_centre else int(np.argmax(ties * left))
        left[one] = False
        chosen.append(one)
        own = shared.document[shared.author == one]
        met = shared.author[members(shared.first_answer[own], shared.finishers[own])]
        # The root favours someone who has met many of the group over one who has met few often.
        ties += np.sqrt(np.bincount(met, minlength=size)) * (GROUP if is_centre else 1)
    return [shared.authors[one] for one in chosen[-GROUP:]]
