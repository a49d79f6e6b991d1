"""Match each two people's marks one to one: exact matches first, and then the nearest."""

from typing import NamedTuple

import numpy as np

from analysis.measures.answers import NOTHING
from analysis.measures.comparisons import AGREED, BOUNDARY, LABEL, MISSED, Comparisons
from analysis.measures.counting import (
    Ints,
    Numbers,
    along,
    distinct,
    members,
    overlapping,
    owners,
    starts,
)
from analysis.measures.marks import Marks, is_symmetric


class _Near(NamedTuple):
    """Pairs of marks that could be two people's versions of one thing."""

    left: Ints
    right: Ints
    same_place: Numbers


def compare_marks(marks: Marks, pivot: int | None) -> Comparisons:
    start, end, near = (
        _near_relations(marks) if marks.answers.layer.kind == "relation" else _near(marks)
    )
    near = _best_first(near, start, end, marks.label)
    pair, left, right = _one_to_one(marks, *_meetings(marks, near, pivot))
    everyone, makers = np.arange(len(marks.makers)), marks.makers
    if pivot is None:
        agreed = makers * (makers - 1) // 2
        unmatched = makers * (marks.finishers - makers)
        is_first = np.ones(len(makers), bool)
    else:
        author = marks.answers.author
        is_own = author[marks.holder] == pivot
        is_first = np.bincount(marks.mark[is_own], minlength=len(makers)) > 0
        present = np.isin(marks.document, marks.answers.document[author == pivot])
        agreed = (makers - 1) * is_first
        unmatched = np.where(is_first, marks.finishers - makers, makers * present)
        left, right = np.where(is_own[left], left, right), np.where(is_own[left], right, left)
    left, right = marks.mark[left], marks.mark[right]
    unmatched -= np.bincount(np.concatenate([left, right]), minlength=len(makers))

    example, number = distinct(left, right)
    left, right, label = left[example], right[example], marks.label
    near_kind = np.where(near.same_place[pair[example]], LABEL, BOUNDARY)
    one, other = np.where(is_first, label, NOTHING), np.where(is_first, NOTHING, label)
    rows = (
        (everyone, everyone, label, label, np.full(len(makers), AGREED), agreed),
        (everyone, everyone, one, other, np.full(len(makers), MISSED), unmatched),
        (left, right, label[left], label[right], near_kind, np.bincount(number)),
    )
    a, b, first, second, kind, count = map(np.concatenate, zip(*rows, strict=True))
    if pivot is None:
        first, second = np.minimum(first, second), np.maximum(first, second)
    start, end = np.minimum(start[a], start[b]), np.maximum(end[a], end[b])
    return Comparisons(marks.document[a], start, end, first, second, kind, count).only(count > 0)


def _near(marks: Marks) -> tuple[Ints, Ints, _Near]:
    """Where each mark starts and ends, and those that overlap. A document's labels all do."""
    nowhere = np.zeros(len(marks.example), int)
    start, end, gaps = [one[marks.example] for one in marks.places] or (
        nowhere,
        nowhere + 1,
        nowhere,
    )
    left, right = overlapping(along(marks.document, start), along(marks.document, end))
    same = (start[left] == start[right]) & (end[left] == end[right]) & (gaps[left] == gaps[right])
    return start, end, _Near(left, right, same)


def _near_relations(marks: Marks) -> tuple[Ints, Ints, _Near]:
    """Relations are near if both ends overlap or, in a tree, if their children do."""
    answers, tree = marks.answers, marks.answers.layer.tree
    source, target = (end[marks.example] for end in marks.places)
    ends = np.array([source, target])
    ends = ends[::-1] if tree == "from_root" else ends if tree else np.sort(ends, axis=0)
    if answers.spans:
        rows = distinct(answers.spans.identity)[0][ends]
        start, end = answers.spans.start[rows], answers.spans.end[rows]
    else:
        start, end = ends, ends + 1
    order = np.argsort(along(marks.document, start[0]), kind="stable")
    found = overlapping(*(along(marks.document, edge[0])[order] for edge in (start, end)))
    left, right = np.sort(order[np.array(found)], axis=0)
    if not tree:
        meet = (start[1, left] < end[1, right]) & (start[1, right] < end[1, left])
        left, right = left[meet], right[meet]
    undirected = is_symmetric(answers)[marks.label]
    one_way = (source[left] == source[right]) | undirected[left] | undirected[right]
    same = (ends[:, left] == ends[:, right]).all(axis=0) & one_way
    # In a tree the place of a relation is its child, which has no other.
    place = (start[0], end[0]) if tree else (start.min(axis=0), end.max(axis=0))
    return *place, _Near(left, right, same)


def _best_first(near: _Near, start: Ints, end: Ints, label: Ints) -> _Near:
    """The same place, then the same label, then the most overlap, then the order of the text."""
    left, right, same_place = near
    both = np.minimum(end[left], end[right]) - np.maximum(start[left], start[right])
    either = np.maximum(end[left], end[right]) - np.minimum(start[left], start[right])
    order = np.lexsort((right, left, -both / either, label[left] != label[right], ~same_place))
    return _Near(left[order], right[order], same_place[order])


def _meetings(marks: Marks, near: _Near, pivot: int | None) -> tuple[Ints, Ints, Ints]:
    """Each near pair, with each two holdings of it by people who have only one of the two."""

    def holdings(has: Ints, lacks: Ints) -> tuple[Ints, Ints]:
        counts = marks.makers[has]
        pair, holding = owners(counts), members(marks.first_holding[has], counts)
        kept = ~marks.made(lacks[pair], marks.holder[holding])
        return pair[kept], holding[kept]

    pair, left = holdings(near.left, near.right)
    other_pair, right = holdings(near.right, near.left)
    others = np.bincount(other_pair, minlength=len(near.left))
    right = right[members(starts(others)[pair], others[pair])]
    found = np.array([np.repeat(pair, others[pair]), np.repeat(left, others[pair]), right])
    if pivot is not None:
        found = found[:, (marks.answers.author[marks.holder[found[1:]]] == pivot).any(axis=0)]
    return found[0], found[1], found[2]


def _one_to_one(marks: Marks, pair: Ints, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
    """The meetings that remain when a holding may meet each other answer once, the first time."""
    sides = np.concatenate([left, right]), marks.holder[np.concatenate([right, left])]
    slots = distinct(*sides)[1].reshape(2, -1)
    kept = (np.bincount(slots.ravel())[slots] == 1).all(axis=0)
    contested, taken = np.flatnonzero(~kept), set[int]()
    for meeting, one, other in zip(contested.tolist(), *slots[:, contested].tolist(), strict=True):
        if one not in taken and other not in taken:
            taken.update((one, other))
            kept[meeting] = True
    return pair[kept], left[kept], right[kept]
