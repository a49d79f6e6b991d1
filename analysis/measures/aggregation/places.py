"""Which people's spans are attempts at the same thing."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from analysis.measures.counting import Ints, Numbers, members, owners, sums

# A word inside a marked paragraph is not another attempt at that paragraph.
LEAST_LIKENESS = 0.1
# This bounds the work where thousands of people mark the same passage in different ways.
MOST_NEIGHBOURS = 100


def likeness_of(start: Ints, end: Ints, other_start: Ints, other_end: Ints) -> Numbers:
    """Dice's coefficient of overlapping ranges."""
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    likeness: Numbers = 2 * shared / (end - start + other_end - other_start)
    return likeness


def span_places(start: Ints, end: Ints, form: Ints, person: Ints) -> tuple[Ints, Ints]:
    """For each form, its place and its standing: the more others it resembles, the lower.

    A form is a distinct span. `start` and `end` are the forms', in order, on a line on which the
    documents lie end to end. `form` and `person` are the marks'. Best supported first, a form joins
    the place that it most resembles, unless its markers have already marked something else there.
    """
    count = len(start)
    index, marks = np.arange(count), np.bincount(form, minlength=count)
    later = np.minimum(np.searchsorted(start, end) - index - 1, MOST_NEIGHBOURS)
    left, right = owners(later), members(index + 1, later)
    likeness = likeness_of(start[left], end[left], start[right], end[right])
    alike = likeness >= LEAST_LIKENESS
    one, other = np.r_[left[alike], right[alike]], np.r_[right[alike], left[alike]]
    likeness = np.tile(likeness[alike], 2)
    support = marks + sums(one, likeness * marks[other], count)
    order = np.argsort(-support.round(9), kind="stable")
    standing = np.argsort(order)

    # Each form's better supported neighbours, likest first.
    better = np.flatnonzero(standing[other] < standing[one])
    better = better[np.lexsort((standing[other[better]], -likeness[better], standing[one[better]]))]
    neighbours = defaultdict(list)
    for this, that in zip(one[better].tolist(), other[better].tolist(), strict=True):
        neighbours[this].append(that)

    people = person[np.argsort(form)].tolist()
    markers = [people[first:past] for first, past in pairwise([0, *np.cumsum(marks).tolist()])]
    leader = index.tolist()
    present: dict[int, set[int]] = {}
    for this, others in neighbours.items():
        for that in (that for that in others if leader[that] == that):
            if that not in present:
                present[that] = set(markers[that])
            if 2 * len(present[that].intersection(markers[this])) < len(markers[this]):
                leader[this] = that
                present[that].update(markers[this])
                break
    return np.unique(leader, return_inverse=True)[1], standing
