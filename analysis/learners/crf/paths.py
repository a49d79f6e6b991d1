"""The forward-backward algorithm, over many sentences at once."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from analysis.measures.counting import Ints, Numbers, members, owners, starts

# No tag scores less than this below a token's best, so that no product of chances vanishes.
WORST_SCORE = -40.0
# Lower than any detour that avoids it, and yet its exponential is not zero.
FORBIDDEN = -200.0
CELLS_PER_BATCH = 500_000


class Batch:
    """Sentences in rows by depth: all first tokens, then all second tokens, and so on."""

    def __init__(self, first: Ints, lengths: Ints) -> None:
        """Each sentence has its `first` token and its length. The longest comes first."""
        widths = np.cumsum(np.bincount(lengths)[::-1])[-2::-1]
        depth_starts = starts(widths)
        self.sentences = len(lengths)
        self.tokens = first[members(0 * widths, widths)] + owners(widths)
        # The row before each row that does not open a sentence, and the rows that close one.
        self.before = members(depth_starts[:-1], widths[1:])
        self.last = depth_starts[lengths - 1] + np.arange(len(lengths))
        self.steps = [
            (slice(above, above + width), slice(here, here + width))
            for (above, here), width in zip(
                pairwise(depth_starts.tolist()), widths[1:].tolist(), strict=True
            )
        ]


def batches(first: Ints, lengths: Ints, most: int, tags: int) -> Iterator[Batch]:
    """Up to `most` sentences of like length in each, which keeps its steps few and full."""
    order = np.argsort(-lengths, kind="stable")
    done = 0
    while done < len(order):
        room = CELLS_PER_BATCH // (tags * int(lengths[order[done]]))
        some = order[done : done + max(1, min(most, room))]
        yield Batch(first[some], lengths[some])
        done += len(some)


def potentials(scores: Numbers) -> Numbers:
    """The exponential of each row of scores, up to a factor."""
    relative = scores - scores.max(axis=1, keepdims=True)
    found: Numbers = np.exp(np.maximum(relative, WORST_SCORE)).astype(float, copy=False)
    return found


class Posterior:
    """The distribution over each sentence's paths. A path's weight is a product of potentials."""

    def __init__(self, batch: Batch, emissions: Numbers, moves: Numbers) -> None:
        """`moves` has a row and a column for each tag, and then one for a sentence's edge."""
        self._batch, self._moves = batch, moves
        inner = np.ascontiguousarray(moves[:-1, :-1])
        # A product with this sums the rows several times faster than `sum` does.
        ones = np.ones((len(inner), 1))
        forward = emissions.copy()
        forward[: batch.sentences] *= moves[-1, :-1]
        for above, here in batch.steps:
            rows = forward[here]
            rows *= forward[above].dot(inner)
            rows /= rows.dot(ones)
        # The weight of the rest of the sentence after each token, and from each token on.
        self._after = after = np.empty_like(emissions)
        self._onward = onward = emissions.copy()
        after[batch.last] = moves[:-1, -1]
        for above, here in reversed(batch.steps):
            rows = onward[here]
            rows *= after[here]
            rows /= rows.dot(ones)
            rows.dot(inner.T, after[above])
        self.marginals = forward * after
        totals = self.marginals.dot(ones)
        self.marginals /= totals
        forward /= totals
        self._forward = forward

    def move_counts(self) -> Numbers:
        """How often each move is expected to be made."""
        batch = self._batch
        counts = np.zeros_like(self._moves)
        pairs = self._forward[batch.before].T @ self._onward[batch.sentences :]
        counts[:-1, :-1] = pairs * self._moves[:-1, :-1]
        counts[-1, :-1] = self.marginals[: batch.sentences].sum(axis=0)
        counts[:-1, -1] = self.marginals[batch.last].sum(axis=0)
        return counts

    def spans(self, names: list[str], least: float) -> Iterator[tuple[Numbers, ...]]:
        """Every span with a chance of `least` or more: first token, last token, last tag, chance.

        `names` are BIOES tags. Each round takes the spans that are still open one token further.
        """
        batch = self._batch
        parts = np.array([name[0] for name in names])
        # The Inside and the End tag that may come after each tag, or -1.
        index = {name: number for number, name in enumerate(names)}
        sequels = np.array([[index.get(part + name[1:], -1) for name in names] for part in "IE"])
        closes = np.isin(parts, ["E", "S"])
        sequels[:, closes] = -1
        following = np.full(len(batch.tokens), -1)
        following[batch.before] = np.arange(batch.sentences, len(batch.tokens))
        rows, tags = np.nonzero((self.marginals >= least) & np.isin(parts, ["B", "S"]))
        first, chances = batch.tokens[rows], self.marginals[rows, tags]
        while len(rows):
            closed = closes[tags]
            yield first[closed], batch.tokens[rows[closed]], tags[closed], chances[closed]
            options, onto = sequels[:, tags], following[rows]
            step = self._moves[tags, options] * self._onward[onto, options]
            longer = chances * step / self._after[rows, tags]
            kept = (longer >= least) & (options >= 0) & (onto >= 0)
            sources = np.nonzero(kept)[1]
            first, rows, tags, chances = first[sources], onto[sources], options[kept], longer[kept]
