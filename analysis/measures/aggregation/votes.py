"""Votes on items, and what a method comes to believe about each item."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analysis.measures.counting import Cells, Ints, Numbers, gather, sums

# Sums taken in another order differ in their last bits, which must not break a tie.
_DIGITS = 9
# Long arrays are worked through in blocks, so that what is made on the way stays in the cache.
BLOCK = 1 << 17


class Votes(NamedTuple):
    """Who gave which label to which item, in any order. Every item has a vote."""

    item: Ints
    person: Ints
    label: Ints
    items: int
    people: int
    labels: int

    def sizes(self) -> Ints:
        """How many votes each item has."""
        return np.bincount(self.item, minlength=self.items)


def blocks(length: int) -> Iterator[slice]:
    return (slice(first, first + BLOCK) for first in range(0, length, BLOCK))


def renumbered(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values, which are not negative, and each value's place among them."""
    is_used = np.zeros(int(values.max(initial=0)) + 1, bool)
    is_used[values] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[values]


class Belief:
    """Each item's distribution over the labels that it may have."""

    def __init__(self, cells: Cells, cell_of_vote: Ints, probability: Numbers) -> None:
        self.cells = cells
        self.cell_of_vote = cell_of_vote
        self.probability = probability.round(_DIGITS)

    @cached_property
    def votes(self) -> Ints:
        """How many people chose each cell."""
        return np.bincount(self.cell_of_vote, minlength=len(self.probability))

    @cached_property
    def best(self) -> Ints:
        """Each item's likeliest cell among those that somebody chose.

        A tie goes to the label with most votes on the item, then on all items, then to the first.
        """
        cells, votes = self.cells, self.votes
        kept = np.flatnonzero(votes)
        for merit in (self.probability, votes, cells.by_category(votes)[cells.category]):
            kept = kept[is_highest(cells.group[kept], merit[kept])]
        return kept[starts_of(cells.group[kept])]

    def middle(self, rank: Numbers, weight: Numbers) -> Ints:
        """Each item's median among the cells that somebody chose. `rank` orders the labels."""
        chosen = np.flatnonzero(self.votes)
        chosen = chosen[np.lexsort((rank[self.cells.category[chosen]], self.cells.group[chosen]))]
        item, share = self.cells.group[chosen], weight[chosen] + 1e-12
        reached = np.cumsum(share / sums(item, share, self.cells.groups)[item]) - item
        past = chosen[reached.round(6) >= 0.5]
        return past[starts_of(self.cells.group[past])]


def majority(votes: Votes) -> Belief:
    """Each label is as likely as its share of the item's votes."""
    cells, cell_of_vote = gather(votes.item, votes.label, votes.items, votes.labels)
    return Belief(cells, cell_of_vote, np.bincount(cell_of_vote) / votes.sizes()[cells.group])


def starts_of(group: Ints) -> Ints:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.diff(group, prepend=-1))


def highest(group: Ints, values: Numbers) -> Numbers:
    """For each value, the highest in its group."""
    top = np.full(group.max(initial=0) + 1, -np.inf)
    np.maximum.at(top, group, values.astype(float, copy=False))
    return top[group]


def is_highest(group: Ints, values: Numbers) -> Numbers:
    return np.equal(values, highest(group, values))
