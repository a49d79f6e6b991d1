from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from analysis.learners import bioes
from analysis.learners.hmm import transitions as transitions_module
from analysis.learners.hmm import viterbi
from analysis.learners.hmm.arrays import CountTable
from analysis.learners.hmm.counts import BOUNDARY
from analysis.learners.hmm.transitions import Transitions
from analysis.learners.hmm.viterbi import Candidates, best_states

STATES = 7


def brute_force(options, table):
    """The best of all paths through one sentence, whose options are (state, score) pairs."""

    def score(path):
        states = [BOUNDARY, BOUNDARY, *(state for state, _ in path), BOUNDARY]
        moves = sum(table[tuple(states[n : n + 3])] for n in range(len(states) - 2))
        return moves + sum(emission for _, emission in path)

    return [state for state, _ in max(product(*options), key=score)]


@pytest.mark.parametrize("edges_per_batch", [1, 150, 10**6])
@pytest.mark.parametrize("seed", range(10))
def test_viterbi_finds_the_path_that_brute_force_does(seed, edges_per_batch, monkeypatch):
    monkeypatch.setattr(viterbi, "EDGES_PER_BATCH", edges_per_batch)
    random = np.random.default_rng(seed)
    table = random.normal(size=(STATES,) * 3).astype(np.float32)
    table[:, BOUNDARY, BOUNDARY] = 0
    transitions = SimpleNamespace(
        rows=np.arange(STATES**2).reshape(STATES, STATES), scores=table.reshape(-1, STATES)
    )
    sizes = random.integers(1, 5, 9)
    states = [random.permutation(np.arange(1, STATES))[:size] for size in sizes]
    scores = [random.normal(size=size).astype(np.float32) for size in sizes]
    sentences = [random.integers(0, 9, length) for length in random.integers(1, 7, 12)]

    found = best_states(
        np.concatenate(sentences),
        np.array([len(sentence) for sentence in sentences]),
        Candidates(sizes, np.concatenate(states), np.concatenate(scores)),
        transitions,
    )

    options = [list(zip(*pair, strict=True)) for pair in zip(states, scores, strict=True)]
    expected = [brute_force([options[word] for word in words], table) for words in sentences]
    assert found.tolist() == [state for path in expected for state in path]


def test_witten_bell_smoothing_by_hand():
    # Four observations of two kinds, so the old estimate weighs 2 against 4.
    table = CountTable(np.array([0, 0, 0]), np.array([0, 1, 0]), np.array([2, 1, 1]), size=1)
    old = np.array([[0.5, 0.25, 0.25]] * 2, np.float32)
    seen, unseen = table.refine(old, np.array([0, -1]), caution=1)
    assert seen == pytest.approx([4 / 6, 1.5 / 6, 0.5 / 6])
    assert unseen == pytest.approx([0.5, 0.25, 0.25])


@pytest.mark.parametrize("max_cells", [0, 12, 10**6])
def test_transitions_are_probabilities_that_keep_spans_whole(max_cells, monkeypatch):
    monkeypatch.setattr(transitions_module, "MAX_CELLS", max_cells)
    names = ["O", "O", "O", "B-X", "I-X", "E-X"]
    trigrams = np.array([[0, 0, 2, 5], [0, 2, 3, 5], [2, 3, 5, 4], [2, 3, 4, 1], [3, 5, 0, 4]]).T
    transitions = Transitions(trigrams, np.arange(6), bioes.may_follow(names))
    chances = np.exp(transitions.scores[transitions.rows])
    assert chances[:, 1:].sum(axis=2) == pytest.approx(np.ones((6, 5)), abs=1e-5)
    assert chances[:, 3, [0, 2, 3]].max() < 1e-15
    assert chances[:, 2, [4, 5]].max() < 1e-15
