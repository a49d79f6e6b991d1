"""Who is too fast, always gives one answer, or is drifting. These work on arrays alone.

Each test asks for an effect that is large, and for one that luck would rarely give to any of the
people tested. So a crowd needs more evidence than a small team.
"""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from analysis.measures.counting import Ints, Numbers, distinct, starts, sums

LEAST_DOCUMENTS = 10
# The chance that one test flags anybody by luck. A small team is tested as if it were this large,
# since the tests are run again whenever work arrives.
CHANCE, LEAST_TESTED = 0.05, 50
# Too fast is under this share of the usual time, among at least so many people.
FAST_SHARE, LEAST_TIMED = 0.3, 3
SAME_SHARE, SAME_MARGIN = 0.9, 0.25
LEAST_DROP = 0.15
# A person is set against the others in the same stretch of the project's work.
_STRETCHES, _LEAST_STRETCH = 20, 30
# The code of an answer that is not all one thing.
VARIED = 0


class Fast(NamedTuple):
    person: int
    documents: int
    # Medians: their own, and what others would take on texts of those lengths.
    seconds: float
    usual: float


class Same(NamedTuple):
    person: int
    documents: int
    times: int
    # How often the others on those documents gave that answer.
    others: float


class Drift(NamedTuple):
    person: int
    earlier_documents: int
    recent_documents: int
    earlier: float
    recent: float


def rows_of(person: Ints, least: int = 1) -> dict[int, Ints]:
    """The rows of each person who has so many, in their order."""
    order = np.argsort(person, kind="stable")
    people, counts = np.unique(person, return_counts=True)
    runs = zip(people.tolist(), starts(counts).tolist(), counts.tolist(), strict=True)
    return {one: order[first : first + n] for one, first, n in runs if n >= least}


def too_fast(person: Ints, seconds: Numbers, length: Numbers) -> Iterator[Fast]:
    """A row is a timed document. Time is taken to grow as a power of the text's length."""
    if len(tested := rows_of(person, LEAST_DOCUMENTS)) < LEAST_TIMED:
        return
    time, size = np.log(np.maximum(seconds, 0.1)), np.log(np.maximum(length, 1))
    # Within each person, so that who happened to get the long texts does not matter.
    who = np.unique(person, return_inverse=True)[1]
    spread = size - (np.bincount(who, size) / np.bincount(who))[who]
    power = np.clip(spread @ time / max(float(spread @ spread), 1), 0, 1)
    pace = time - power * size
    paces = {one: float(np.median(pace[rows])) for one, rows in tested.items()}
    # For anyone in the faster half, this is the median of the others.
    usual = float(np.median(sorted(paces.values())[1:]))
    for one, rows in tested.items():
        doubt = 2 * pace[rows].std(ddof=1) / math.sqrt(len(rows))
        if paces[one] + doubt - usual < math.log(FAST_SHARE):
            expected = math.exp(usual + power * np.median(size[rows]))
            yield Fast(one, len(rows), float(np.median(seconds[rows])), expected)


def one_answer(person: Ints, document: Ints, code: Ints) -> Iterator[Same]:
    """A row is an answer on a shared document. Answers that are the same have the same `code`."""
    tested = rows_of(person, LEAST_DOCUMENTS)
    finishers, everywhere = np.bincount(document), np.bincount(code)
    kind = distinct(document, code)[1]
    alike = np.bincount(kind)[kind]
    for one, rows in tested.items():
        favourite = int(np.bincount(code[rows]).argmax())
        same = rows[code[rows] == favourite]
        share = len(same) / len(rows)
        if favourite == VARIED or share < SAME_SHARE:
            continue
        here = float(np.mean((alike[same] - 1) / (finishers[document[same]] - 1)))
        # One careless partner must not make a common answer look rare.
        anywhere = (everywhere[favourite] - len(same) + 1) / (len(code) - len(rows) + 2)
        usual = max(here, anywhere)
        if share - usual >= SAME_MARGIN and _tail(len(rows), share, usual) < _chance(len(tested)):
            yield Same(one, len(rows), len(same), here)


def drifting(person: Ints, score: Numbers, document: Ints | None = None) -> Iterator[Drift]:
    """A row is a document's score from 0 to 1, in the order of finishing. Recent is the last third.

    Documents may get harder for everyone, so a fall counts only as far as others did not share it.
    Give each row's `document` if the scores are people's agreement with each other there.
    """
    if not (tested := rows_of(person, 3 * LEAST_DOCUMENTS)):
        return
    lead = score - _others_meanwhile(person, score, document)
    needed = -NormalDist().inv_cdf(_chance(len(tested)))
    for one, rows in tested.items():
        earlier, recent = np.split(rows, [len(rows) - len(rows) // 3])
        before, after = float(score[earlier].mean()), float(score[recent].mean())
        # As if their documents had come in any order, unless recent scores vary more than that.
        spread = max(lead[rows].std(ddof=1), lead[recent].std(ddof=1))
        error = spread * math.sqrt(1 / len(earlier) + 1 / len(recent))
        fall = min(before - after, lead[earlier].mean() - lead[recent].mean())
        if before - after >= LEAST_DROP and fall > max(needed * error, LEAST_DROP / 2):
            yield Drift(one, len(earlier), len(recent), before, after)


def _others_meanwhile(person: Ints, score: Numbers, document: Ints | None) -> Numbers:
    """The mean score of the others in each row's stretch or, if it has none, of everyone."""
    # What the stretch's total and its number of rows lose without a row.
    place: Ints = np.arange(len(score))
    part, rows = score, np.ones_like(place)
    if document is not None:
        _, first, index, sizes = np.unique(
            document, return_index=True, return_inverse=True, return_counts=True
        )
        place, size, whole = first[index], sizes[index], np.bincount(index, score)[index]
        # The others' agreement among themselves, which this person's slips do not lower.
        left = (size - 1) * (size > 2)
        part, rows = whole - left * (whole - 2 * score) / np.maximum(size - 2, 1), size - left
    stretches = min(_STRETCHES, max(len(score) // _LEAST_STRETCH, 1))
    stretch = place * stretches // len(score)
    own = distinct(stretch, person)[1]
    total = sums(stretch, score, stretches)[stretch] - np.bincount(own, part)[own]
    others = np.bincount(stretch)[stretch] - np.bincount(own, rows)[own]
    means: Numbers = np.where(others > 0, total / np.maximum(others, 1), score.mean())
    return means


def _chance(tested: int) -> float:
    return CHANCE / max(tested, LEAST_TESTED)


def _tail(trials: int, share: float, chance: float) -> float:
    """Chernoff's bound on the probability of such a share of successes."""
    sides = ((share, chance), (1 - share, 1 - chance))
    return math.exp(-trials * sum(seen * math.log(seen / due) for seen, due in sides if seen))
