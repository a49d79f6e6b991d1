"""Observed agreement, and the kappas that correct it for chance."""

import numpy as np

from analysis.measures.counting import Numbers
from analysis.measures.distances import NOMINAL
from analysis.measures.figures import ratio, series
from analysis.measures.margins import Margins
from analysis.measures.votes import BlockVotes, Votes


def observed_agreement(votes: Votes) -> Numbers:
    """The series of the mean, over items, of the share of pairs of people who agree."""

    def agreeing(block: BlockVotes) -> Numbers:
        pairs = block.cells.by_group(block.votes * (block.votes - 1.0))
        shares: Numbers = pairs / np.maximum(block.answers * (block.answers - 1.0), 1)
        return shares

    return ratio(series(votes.per_document(agreeing)), series(votes.items))


def fleiss_kappa(votes: Votes, observed: Numbers) -> Numbers:
    """The series of Fleiss' (1971) kappa. Items weigh the same, however many answered them."""
    cells, shares = votes.per_category(lambda block: block.votes / block.answers[block.cells.group])
    return _kappa(observed, series(votes.items), NOMINAL.across(cells, shares, shares))


def cohen_kappa(documents: Margins) -> Numbers:
    """The series of Cohen's (1960) kappa, from two people's margins in each document."""
    cells, first, second, both = documents
    items = series(cells.by_group(first))
    observed = ratio(series(cells.by_group(both)), items)
    return _kappa(observed, items, NOMINAL.across(cells, first, second))


def pair_kappas(pairs: Margins) -> tuple[Numbers, Numbers]:
    """Each pair's Cohen's kappa and observed agreement."""
    cells, first, second, both = pairs
    items = cells.by_group(first)
    observed = ratio(cells.by_group(both), items)
    return _kappa(observed, items, NOMINAL.within(cells, first, second)), observed


def _kappa(observed: Numbers, items: Numbers, differing: Numbers) -> Numbers:
    """`differing` counts the disagreements when every item's answer meets every item's."""
    return 1 - ratio((1 - observed) * items**2, differing)
