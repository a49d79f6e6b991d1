"""Learning the weights: Adagrad on small batches, with dropout and averaging."""

import numpy as np

from analysis.learners.crf.paths import Batch, Posterior, batches, potentials
from analysis.measures.counting import Ints, Numbers, starts

MISSING = -1
SENTENCES_PER_BATCH = 32
# Little data is cut into smaller batches, so that there are enough steps.
LEAST_BATCHES = 12
EPOCHS = 12
# On more tokens than this allows, there are fewer epochs.
TOKENS_IN_ALL = 3_000_000
LEAST_EPOCHS = 3
# The step size on 1,000 tokens. It falls with the fifth root of their number.
RATE = 0.21
# Added to each weight's sum of squared gradients, so that one faint gradient moves it little.
DAMPING = 0.03
# The share of a token's features that is hidden at each step, so that none is relied on alone.
DROPOUT = 0.3
# Most tags have no chance at most tokens. Leaving those out is quick and keeps the weights sparse.
NEGLIGIBLE = 0.01


def scores_of(weights: Numbers, features: Ints) -> Numbers:
    """Each token's score for each tag. `features` has a row for each template."""
    scores: Numbers = weights.take(features[0], axis=0)
    for row in features[1:]:
        scores += weights.take(row, axis=0)
    return scores


def gradients(batch: Batch, scores: Numbers, moves: Numbers, tags: Ints) -> tuple[Numbers, Numbers]:
    """Those of minus the log chance of the known tags, for `scores` and for `moves`."""
    emissions, moves = potentials(scores), np.exp(moves, dtype=float)
    free = Posterior(batch, emissions, moves)
    by_score, by_move = free.marginals, free.move_counts()
    if tags.min() == MISSING:
        possible = (tags[:, None] == np.arange(scores.shape[1])) | (tags[:, None] == MISSING)
        held = Posterior(batch, emissions * possible, moves)
        return by_score - held.marginals, by_move - held.move_counts()
    by_score[np.arange(len(tags)), tags] -= 1
    edges = np.full(batch.sentences, -1)
    sources = np.concatenate([edges, tags[batch.before], tags[batch.last]])
    np.subtract.at(by_move, (sources, np.concatenate([tags, edges])), 1.0)
    return by_score, by_move


def fit(
    features: Ints, size: int, tags: Ints, lengths: Ints, ranks: Ints, barred: Numbers, pace: float
) -> tuple[Numbers, Numbers]:
    """The weights of `size` features for each tag, and those of the moves. Feature 0 has none.

    Sentences are shuffled from the order of their tokens' `ranks`.
    `barred` is added to the moves' scores, and `pace` scales the features' steps.
    """
    width = len(barred) - 1
    first = starts(lengths)
    taught = np.flatnonzero(np.maximum.reduceat(tags, first) != MISSING)
    taught = taught[np.argsort(ranks[first[taught]], kind="stable")]
    first, lengths = first[taught], lengths[taught]
    most = min(SENTENCES_PER_BATCH, max(2, len(lengths) // LEAST_BATCHES))
    tokens = int(lengths.sum())
    epochs = max(LEAST_EPOCHS, min(EPOCHS, TOKENS_IN_ALL // tokens))
    rate = RATE * (1000 / max(tokens, 100)) ** 0.2
    weights, moves = _Weights(size, width, pace * rate), _Weights(width + 1, width + 1, rate)
    random = np.random.default_rng(0)
    order = random.permutation(len(lengths))
    parts = list(batches(first[order], lengths[order], most, width))
    for epoch in range(epochs):
        for number in random.permutation(len(parts)):
            batch = parts[number]
            seen = features.take(batch.tokens, axis=0).T.copy()
            seen *= random.integers(256, size=seen.shape, dtype=np.uint8) >= 256 * DROPOUT
            scores = scores_of(weights.values, seen)
            by_score, by_move = gradients(batch, scores, moves.values + barred, tags[batch.tokens])
            moves.step(np.arange(by_move.size), by_move.ravel())
            cells = np.flatnonzero(np.abs(by_score) > NEGLIGIBLE)
            rows, columns = np.divmod(cells, width)
            places = seen.take(rows, axis=1) * np.intp(width) + columns
            weights.step(
                places.ravel(), np.tile(by_score.take(cells).astype(np.float32), len(seen))
            )
            weights.values[0] = 0
        if epoch >= epochs // 2:
            weights.remember()
            moves.remember()
    return weights.mean() * (1 - DROPOUT), moves.mean()


class _Weights:
    def __init__(self, rows: int, columns: int, rate: float) -> None:
        self._rate = rate
        self.values = np.zeros((rows, columns), np.float32)
        self._squares = np.full(rows * columns, DAMPING, np.float32)
        self._sum, self._remembered = np.zeros_like(self.values), 0

    def step(self, places: Ints, gradient: Numbers) -> None:
        """One step of Adagrad. A place may come many times, and its gradients add up."""
        flat = self.values.reshape(-1)
        before = flat.take(places)
        # Adding them up in the weights themselves saves sorting the places.
        np.add.at(flat, places, gradient.astype(np.float32, copy=False))
        total = flat.take(places) - before
        squares = self._squares.take(places) + total * total
        self._squares[places] = squares
        flat[places] = before - self._rate * total / np.sqrt(squares)

    def remember(self) -> None:
        self._sum += self.values
        self._remembered += 1

    def mean(self) -> Numbers:
        return self._sum / self._remembered
