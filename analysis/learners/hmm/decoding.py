"""The likeliest states of many sentences, and how likely they are."""

from typing import NamedTuple

import numpy as np

from analysis.learners.hmm.counts import BOUNDARY, padded
from analysis.learners.hmm.lattice import Candidates, Lattice
from analysis.learners.hmm.posteriors import Doubles, posteriors
from analysis.learners.hmm.transitions import Transitions
from analysis.measures.counting import Ints, members, starts

EDGES_PER_BATCH = 150_000


class Decoded(NamedTuple):
    """Each token's state on the best path, and three posteriors."""

    states: Ints
    # That the token has this state.
    single: Doubles
    # That the last `order` tokens up to this one all have theirs.
    node: Doubles
    # That the token before those has its state, if they do.
    link: Doubles
    order: int

    def chance(self, first: int, past: int) -> float:
        """The posterior that a run of tokens in one sentence all have their states."""
        if past - first == 1:
            return float(self.single[first])
        return float(self.node[past - 1] * self.link[first + self.order : past].prod())


def decode(
    words: Ints,
    lengths: Ints,
    candidates: Candidates,
    transitions: Transitions,
    temperature: float,
) -> Decoded:
    """`words` index `candidates`, and sentences have `lengths`.

    For the posteriors, each path's log probability is divided by `temperature`.
    """
    # The boundary is one more word, with one candidate.
    boundary = len(candidates.sizes)
    candidates = Candidates(
        np.append(candidates.sizes, 1),
        np.append(candidates.states, BOUNDARY),
        np.append(candidates.scores, np.float32(0)),
    )
    stream = padded(words, lengths, boundary)
    size, first = candidates.sizes[stream], starts(candidates.sizes)[stream]

    # Sentences of like length share a batch, which keeps the steps few and full.
    order = np.argsort(lengths, kind="stable")
    steps = lengths + 2
    begins = starts(steps) + 2
    edges = np.add.reduceat(
        size[2:] * size[1:-1] * size[:-2] ** (transitions.order - 1), begins - 2
    )
    batch_of = starts(edges[order]) // EDGES_PER_BATCH
    states, chances = np.zeros(len(stream), np.intp), np.zeros((3, len(stream)))
    for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1):
        places = members(begins[batch], steps[batch])
        lattice = Lattice(places, steps[batch], size, first, candidates, transitions)
        path = _best_path(lattice)
        states[lattice.places] = lattice.states[path[:-1]]
        chances[:, lattice.places] = posteriors(lattice, path, temperature)
        # Freed before the next is built, as that of one long sentence can take 100 MB.
        del lattice
    tokens = stream != boundary
    single, node, link = chances.compress(tokens, axis=1)
    return Decoded(states[tokens], single, node, link, transitions.order)


def _best_path(lattice: Lattice) -> Ints:
    """By Viterbi's algorithm, the node at each place, and then the one that starts a sentence."""
    first_edge = lattice.first_edge
    arriving = lattice.transition.copy()
    best = np.full(len(lattice.states) + 1, -np.inf, np.float32)
    best[-1] = 0
    for _, nodes, edges in lattice.levels:
        arriving[edges] += best.take(lattice.sources[edges])
        np.maximum.at(best, lattice.targets[edges], arriving[edges])
        best[nodes] += lattice.emission[nodes]

    # A sentence ends on a place with one node. Only the chosen nodes need their best edge.
    path = lattice.first_node.copy()
    choices = np.arange(lattice.fan_in.max())
    for places, _, _ in lattice.levels[:0:-1]:
        chosen = path[places]
        options = np.minimum(first_edge[chosen, None] + choices, first_edge[chosen + 1, None] - 1)
        winners = arriving[options].argmax(axis=1)
        path[lattice.previous[places]] = lattice.first_source[chosen] + winners
    return path
