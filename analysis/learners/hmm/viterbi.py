"""Second-order Viterbi decoding of many sentences at once, over each token's own candidates.

A node of the lattice is a pair of candidates for two neighbouring tokens, and an edge joins two
nodes that share one. Nodes are laid out by their depth in the sentence, so that one numpy call
takes every sentence a step forward.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analysis.learners.hmm.arrays import Floats, Ints, runs, starts_of
from analysis.learners.hmm.counts import BOUNDARY, padded
from analysis.learners.hmm.transitions import Transitions

EDGES_PER_BATCH = 200_000


class Candidates(NamedTuple):
    """The states that each word may take and their emission scores, laid end to end."""

    sizes: Ints
    states: Ints
    scores: Floats


def best_states(
    words: Ints, lengths: Ints, candidates: Candidates, transitions: Transitions
) -> Ints:
    """The likeliest state of each token. `words` index `candidates`; sentences have `lengths`."""
    # The boundary is one more word, with one candidate.
    boundary = len(candidates.sizes)
    sizes = np.append(candidates.sizes, 1)
    states = np.append(candidates.states, BOUNDARY)
    scores = np.append(candidates.scores, np.float32(0))
    stream = padded(words, lengths, boundary)
    size, first = sizes[stream], starts_of(sizes)[stream]

    # Sentences of like length share a batch, which keeps the steps few and full.
    order = np.argsort(lengths, kind="stable")
    steps = lengths + 2
    starts = starts_of(steps) + 2
    edges = np.add.reduceat(size[2:] * size[1:-1] * size[:-2], starts - 2)
    batch_of = starts_of(edges[order]) // EDGES_PER_BATCH
    chosen = np.zeros(len(stream), np.intp)
    for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1):
        places = runs(starts[batch], steps[batch])
        lattice = _Lattice(places, steps[batch], size, first)
        chosen[lattice.places] = lattice.best_path(states, scores, transitions)
    return chosen.compress(stream != boundary)


class _Lattice:
    def __init__(self, places: Ints, steps: Ints, size: Ints, first: Ints) -> None:
        """`places` index the stream, whose tokens each have `size` candidates from `first` on."""
        depth = runs(np.zeros_like(steps), steps)
        order = np.argsort(depth, kind="stable")
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        self.places = places = places[order]
        self._level_starts = np.append(0, np.cumsum(np.bincount(depth)))
        self._previous = np.where(depth[order] > 0, rank[order - 1], len(places))

        # Node `here * size[place - 1] + before` of a place pairs those two candidates.
        nodes = size[places] * size[places - 1]
        self._first_node = np.append(0, np.cumsum(nodes))
        owner = np.repeat(np.arange(len(places)), nodes)
        place = places[owner]
        here, before = np.divmod(np.arange(len(owner)) - self._first_node[owner], size[place - 1])
        self._here = first[place] + here
        self._before = first[place - 1] + before
        # A node's edges come from a run of nodes. The one past the last starts every sentence.
        self._fan_in = size[place - 2]
        self._first_source = self._first_node[self._previous[owner]] + before * self._fan_in

    def best_path(self, states: Ints, scores: Floats, transitions: Transitions) -> Ints:
        """The state at each of `places`."""
        state = states[self._here]
        rows = transitions.rows[
            np.append(states[self._before], BOUNDARY), np.append(state, BOUNDARY)
        ]
        sources = runs(self._first_source, self._fan_in)
        cells = (rows * transitions.scores.shape[1])[sources] + np.repeat(state, self._fan_in)
        arriving = transitions.scores.take(cells)
        emission = scores[self._here]
        first_edge = np.append(0, np.cumsum(self._fan_in))

        best = np.zeros(len(state) + 1, np.float32)
        for low, high in pairwise(self._first_node[self._level_starts].tolist()):
            start, end = first_edge[low], first_edge[high]
            edges = arriving[start:end]
            edges += best.take(sources[start:end])
            best[low:high] = np.maximum.reduceat(edges, first_edge[low:high] - start)
            best[low:high] += emission[low:high]

        # A sentence ends on a place with one node. Only the chosen nodes need their best edge.
        path = self._first_node.copy()
        choices = np.arange(self._fan_in.max())
        for high, low in pairwise(self._level_starts[:0:-1].tolist()):
            nodes = path[low:high]
            options = np.minimum(first_edge[nodes, None] + choices, first_edge[nodes + 1, None] - 1)
            winners = arriving[options].argmax(axis=1)
            path[self._previous[low:high]] = self._first_source[nodes] + winners
        return state.take(path[:-1])
