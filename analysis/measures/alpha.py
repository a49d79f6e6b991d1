"""Krippendorff's alpha: one minus observed disagreement over expected disagreement."""

import numpy as np

from analysis.measures.counting import Cells, Ints, Numbers, joined, sums
from analysis.measures.distances import Distance
from analysis.measures.figures import ratio, reduced, series
from analysis.measures.votes import BlockVotes, Votes
from annotator.corpus.errors import InputError

# The ordinal interval needs a table of levels x levels.
MAX_ORDINAL_LEVELS = 2_000


def alpha(votes: Votes, distance: Distance) -> Numbers:
    """The series of alpha under a distance that does not depend on the data."""

    def disagreement(block: BlockVotes) -> Numbers:
        counts = block.votes.astype(float)
        return distance.within(block.cells, counts, counts) / np.maximum(block.answers - 1, 1)

    cells, counts = votes.cells, votes.counts
    observed = series(votes.per_document(disagreement))
    return _alpha(observed, distance.across(cells, counts, counts), series(cells.by_group(counts)))


def ordinal_alpha(votes: Votes, places: Ints) -> Numbers:
    """The series of ordinal alpha, which is interval alpha on the answers' mid-ranks.

    Leaving a document out moves the ranks, and so changes the disagreement in all the others.
    """
    distinct, level_of = np.unique(places, return_inverse=True)
    levels = len(distinct)
    if levels > MAX_ORDINAL_LEVELS + 1:  # one level stands for no label
        raise InputError(
            f"ordinal alpha takes at most {MAX_ORDINAL_LEVELS:,} different labels, and this layer "
            f"uses {levels - 1:,}: give it the interval scale"
        )
    cells, counts = votes.cells, votes.counts
    keys = cells.group.astype(np.int64) * levels + level_of[cells.category]
    order = np.argsort(keys)
    keys, counts = keys[order], counts[order]
    cells = Cells(*np.divmod(keys, levels), votes.documents, levels)
    totals = cells.by_category(counts)

    document, a, b, weight = _clashes(votes)
    a, b = level_of[a], level_of[b]
    everywhere = _RankGaps(a, b, weight, levels).across(cells, counts, counts)
    # That still counts the clashes in the document left out, at the ranks that remain.
    remaining = mid_ranks(totals)[cells.category] - mid_ranks(counts)
    rank_a, rank_b = (remaining[np.searchsorted(keys, document * levels + end)] for end in (a, b))
    own = sums(document, weight * (rank_a - rank_b) ** 2, votes.documents)
    observed = everywhere - joined([np.zeros(1), own])

    # The spread of n ranks, corrected for ties, is (n^3 - the sum of each tie's size^3) / 12.
    answers = series(cells.by_group(counts))
    size, total = totals[cells.category], answers[0]
    ties_lost = cells.by_group(size**3 - (size - counts) ** 3)
    spread = reduced(total**3 - np.sum(totals**3), total**3 - answers[1:] ** 3 - ties_lost) / 12
    return _alpha(observed, 2 * answers * spread, answers)


def yes_no_alpha(yes: Numbers, clashes: Numbers, answers: Numbers) -> Numbers:
    """The series of alpha on one label against all else, from each document's sums.

    An item that `v` of its `m` answers gave the label has v (m - v) / (m - 1) `clashes`.
    """
    answers, yes = series(answers), series(yes)
    return _alpha(series(clashes), yes * (answers - yes), answers)


def _alpha(observed: Numbers, expected: Numbers, answers: Numbers) -> Numbers:
    return 1 - ratio(observed * (answers - 1), expected)


def mid_ranks(counts: Numbers, axis: int = 0) -> Numbers:
    ranks: Numbers = np.cumsum(counts, axis) - counts / 2
    return ranks


def _clashes(votes: Votes) -> list[Numbers]:
    """For each two categories given to one item: the document, both codes, and their weight."""
    parts = []
    for block in votes.blocks:
        left, right = block.cells.pairs()
        item, category = block.cells.group[left], block.cells.category
        weight = 2.0 * block.votes[left] * block.votes[right] / (block.answers[item] - 1)
        document = block.block.documents[block.block.document[item]]
        parts.append((document, category[left], category[right], weight))
    return [joined(part[column] for part in parts) for column in range(4)]


class _RankGaps(Distance):
    """The clashes' summed squared rank gaps, as a sum over every two answers.

    A gap is the number of answers between its ends, so its square counts pairs of them.
    """

    def __init__(self, a: Ints, b: Ints, weight: Numbers, levels: int) -> None:
        links = sums(a * levels + b, weight, levels**2).reshape(levels, levels)
        links = links + links.T
        self._table = mid_ranks(mid_ranks(np.diag(links.sum(axis=0)) - links), axis=1)

    def between(self, a: Ints, b: Ints) -> Numbers:
        return self._table[a, b]
