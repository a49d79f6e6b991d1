"""Cutting a document into units: the sentences or clauses that could be components.

A unit may begin or end at a cut: the start of a sentence, or a place beside a cue, which is a word
or mark that stood at components' edges in training. Two logistic regressions say, at each cut,
whether an open unit closes and whether a new one opens. What lies between units is trimmed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from analysis.learners.linear import Logistic, Weights
from analysis.learners.prose import Prose, size_class
from analysis.learners.text import Stretch, longest_first
from annotator.corpus.document import Span

PENALTY = 0.5
# A word is a cue if a component's edge lies beside at least this share of its uses.
CUE_SHARE = 0.015
# Short words this near a cut, such as "was", tell a clause from an item in a list.
_NEAR, _SHORT = 8, 4
_NOBODY = -1
_AFTER_UNIT = "after a unit"
_OUTSIDE, _OPENS, _CONTINUES = range(3)


class Marked:
    """A document with its components, which grow to whole tokens. The longer wins an overlap."""

    def __init__(self, prose: Prose, spans: Sequence[Span]) -> None:
        self.prose = prose
        touched = sorted((*prose.touched(span), span.label) for span in spans)
        self.components: list[Stretch] = longest_first(touched, len(prose.tokens))
        # Each token's component. The extra one stands for what comes before the first token.
        self.owners = [_NOBODY] * (len(prose.tokens) + 1)
        for number, (first, past, _) in enumerate(self.components):
            self.owners[first:past] = [number] * (past - first)
        # Only the sentences that hold a component show where its edges would be.
        self.arguing = [self.holds_component(*sentence) for sentence in prose.sentences]

    def holds_component(self, first: int, past: int) -> bool:
        return max(self.owners[first:past]) != _NOBODY


class Unit(NamedTuple):
    first: int
    past: int
    # That a component here would have just these edges.
    chance: float


class Edges(Struct):
    cues: list[str]
    closing: Weights
    opening: Weights


def learn_edges(documents: Sequence[Marked]) -> Edges:
    cues = _find_cues(documents)
    closes: list[int] = []
    opens: list[int] = []
    closing, opening = [], []
    for document in documents:
        for cut, features, after_unit in _cuts(document.prose, cues):
            before, after = document.owners[cut - 1], document.owners[cut]
            sentence = document.prose.sentence_of[cut]
            # A sentence without a component is a unit too, and must not run into the next.
            is_first = cut == document.prose.sentences[sentence][0]
            ends_idle = is_first and sentence > 0 and not document.arguing[sentence - 1]
            if before != _NOBODY or ends_idle:
                closing.append(features)
                closes.append(before != after or before == _NOBODY)
            is_free = before == _NOBODY or before != after
            if is_free and document.arguing[sentence]:
                opening.append(features if before == _NOBODY else after_unit)
                opens.append(after != _NOBODY)
    return Edges(
        sorted(cues),
        # Until the documents show otherwise, a sentence's end closes a unit.
        Logistic.learn([*closing, ["sentence"], ["within"]], [*closes, 1, 0], 2, PENALTY),
        Logistic.learn(opening, opens, 2, PENALTY),
    )


class Cutter:
    def __init__(self, edges: Edges) -> None:
        self._cues = set(edges.cues)
        self._closing, self._opening = Logistic(edges.closing, 2), Logistic(edges.opening, 2)

    def units(self, prose: Prose) -> list[Unit]:
        if not prose.tokens:
            return []
        cuts, features, after_unit = zip(*_cuts(prose, self._cues), strict=True)
        chances = [
            self._closing.chances(features)[:, 1],
            self._opening.chances(features)[:, 1],
            self._opening.chances(after_unit)[:, 1],
        ]
        rows = np.array(chances, float).T.clip(1e-6, 1 - 1e-6).tolist()
        units: list[Unit] = []
        inside, was_open = 0.0, False
        for cut, step, (closes, opens, reopens) in zip(cuts, _best_steps(rows), rows, strict=True):
            starts = inside * closes * reopens + (1 - inside) * opens
            inside = starts + inside * (1 - closes)
            if was_open:
                first, past, chance = units.pop()
                goes_on = Unit(first, past, chance * (1 - closes))
                units.append(goes_on if step == _CONTINUES else Unit(first, cut, chance * closes))
            if step == _OPENS:
                units.append(Unit(cut, len(prose.tokens), starts))
            was_open = step != _OUTSIDE
        return units


def _best_steps(rows: list[list[float]]) -> list[int]:
    """What happens at each cut on the likeliest path, by Viterbi's algorithm."""
    outside, inside = 1.0, 0.0
    ways = []
    for closes, opens, reopens in rows:
        closed = inside * closes
        out = max(
            (outside * (1 - opens), False, _OUTSIDE), (closed * (1 - reopens), True, _OUTSIDE)
        )
        within = max(
            (outside * opens, False, _OPENS),
            (closed * reopens, True, _OPENS),
            (inside * (1 - closes), True, _CONTINUES),
        )
        ways.append((out, within))
        outside, inside = (way[0] / (out[0] + within[0]) for way in (out, within))
    steps, is_inside = [], inside > outside
    for way in reversed(ways):
        _, is_inside, step = way[is_inside]
        steps.append(step)
    return steps[::-1]


def _find_cues(documents: Sequence[Marked]) -> set[str]:
    uses: Counter[str] = Counter()
    at_edges: Counter[str] = Counter()
    for document in documents:
        words, owners = document.prose.words, document.owners
        for (first, past), is_arguing in zip(
            document.prose.sentences, document.arguing, strict=True
        ):
            places = range(first + 1, past if is_arguing else first)
            uses.update(cue for place in places for cue in _beside(words, place))
            edges = (place for place in places if owners[place - 1] != owners[place])
            at_edges.update(cue for place in edges for cue in _beside(words, place))
    return {cue for cue, count in at_edges.items() if count >= CUE_SHARE * uses[cue]}


def _beside(words: list[str], place: int) -> tuple[str, str]:
    return f"after {_ending(words[place - 1])}", f"before {words[place]}"


def _ending(word: str) -> str:
    """The word or, where tokens were cut at spaces only, the mark that it ends with."""
    return word if word[-1:].isalnum() else word[-1:]


def _cuts(prose: Prose, cues: set[str]) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each cut with its features, and with those that it has when a unit has just closed."""
    for first, past in prose.sentences:
        features = _sentence_features(prose, first, past)
        yield first, features, features
        words = prose.words[first:past]
        depths = accumulate(word.count("(") - word.count(")") for word in words)
        pauses = accumulate(word.endswith((",", ";")) for word in words)
        for cut, depth, paused in zip(range(first + 1, past), depths, pauses, strict=False):
            # The words of a multiword token share their text, which cannot be cut.
            is_apart = prose.tokens[cut - 1][1] <= prose.tokens[cut][0]
            if is_apart and not cues.isdisjoint(_beside(prose.words, cut)):
                features = [f"bracketed {depth > 0}", *_clause_features(prose, cut, min(paused, 3))]
                yield cut, features, [*features, _AFTER_UNIT]


def _sentence_features(prose: Prose, first: int, past: int) -> list[str]:
    words, shapes = prose.words, prose.shapes
    opening = words[first : min(past, first + 6)]
    pause = next((n for n, word in enumerate(opening) if not word[-1:].isalnum()), None)
    return [
        "sentence",
        f"sentence after {_ending(words[first - 1])}",
        f"sentence word {words[first]}",
        f"sentence second {words[first + 1]}",
        f"sentence words {words[first]} {words[first + 1]}",
        f"sentence shape {shapes[first]}",
        f"sentence shapes {shapes[first]} {shapes[first + 1]}",
        f"sentence pause {pause}",
        f"sentence pause {pause} {words[first]}",
        f"sentence length {size_class(past - first)}",
    ]


def _clause_features(prose: Prose, cut: int, pauses: int) -> list[str]:
    words, shapes = prose.words, prose.shapes
    first, past = prose.sentences[prose.sentence_of[cut]]
    mark, word = _ending(words[cut - 1]), words[cut]
    behind, ahead = size_class(cut - first), size_class(past - cut)
    earlier, later = (
        words[max(first, cut - _NEAR) : cut - 1],
        words[cut + 1 : min(past, cut + _NEAR)],
    )
    return [
        "within",
        f"mark {mark}",
        f"-2 {words[cut - 2]}",
        f"-1 {words[cut - 1]}",
        f"0 {word}",
        f"1 {words[cut + 1]}",
        f"-2-1 {words[cut - 2]} {words[cut - 1]}",
        f"-10 {mark} {word}",
        f"01 {word} {words[cut + 1]}",
        f"-12 {mark} {words[cut + 2]}",
        f"behind {behind}",
        f"behind {behind} {mark}",
        f"ahead {ahead}",
        f"ahead {ahead} {mark}",
        f"ahead {ahead} before {word}",
        f"shape {mark} {shapes[cut]}",
        f"shapes {shapes[cut - 1]} {shapes[cut]}",
        f"pauses {pauses} {mark}",
        f"pauses {pauses} {mark} {words[first]}",
        *(f"earlier {one}" for one in sorted(set(earlier)) if len(one) <= _SHORT),
        *(f"later {one}" for one in sorted(set(later)) if len(one) <= _SHORT),
    ]
