"""Which pairs are considered, and which of the likely ones can stand together."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from analysis.learners.relations.graph import Graph, Pair
from annotator.corpus.scheme import TOKENS, Layer

MIN_WINDOW, MAX_WINDOW = 10, 25
# The window is wide enough for this share of the relations in training.
_COVERED = 0.98
# An end is taken to have one relation at most if this share of relations, of so many, say so.
_SINGLE, _EVIDENCE = 0.95, 10


class Reach(Struct):
    """What training showed of where relations go."""

    # A node is paired with this many on each side, so that time is linear in the nodes.
    window: Annotated[int, Meta(ge=1, le=MAX_WINDOW)]
    crosses_sentences: bool
    # The end that chooses one partner, or none. Without it each pair is judged alone.
    chooser: Literal["", "source", "target"]


def learn_reach(graphs: Sequence[Graph], layer: Layer) -> Reach:
    steps = sorted(abs(source - target) for graph in graphs for source, target in graph.links)
    window = min(max(steps[int(_COVERED * len(steps))], MIN_WINDOW), MAX_WINDOW)
    crosses = any(one.sentences[a] != one.sentences[b] for one in graphs for a, b in one.links)
    if layer.tree:
        return Reach(window, crosses, "target" if layer.tree == "from_root" else "source")
    sources, targets = (
        sum(list(Counter(pair[end] for pair in one.links).values()).count(1) for one in graphs)
        for end in (0, 1)
    )
    if max(sources, targets) < max(_SINGLE * len(steps), _EVIDENCE):
        return Reach(window, crosses, "")
    return Reach(window, crosses, "source" if sources >= targets else "target")


def choices(
    graph: Graph, reach: Reach, layer: Layer, may_join: Callable[[str, str], bool]
) -> Iterator[list[Pair]]:
    """The candidate pairs, in groups of which at most one is expected to be a relation."""
    nodes, sentences = graph.nodes, graph.sentences
    # A tree on tokens keeps to a sentence, and its root points at itself.
    has_roots = bool(layer.tree) and layer.joins == TOKENS
    crosses = reach.crosses_sentences and not has_roots
    for own in range(len(nodes)):
        near = range(max(own - reach.window, 0), min(own + reach.window + 1, len(nodes)))
        pairs = [
            (other, own) if reach.chooser == "target" else (own, other)
            for other in near
            if (other != own or has_roots) and (crosses or sentences[other] == sentences[own])
        ]
        pairs = [(a, b) for a, b in pairs if may_join(nodes[a].label, nodes[b].label)]
        if not reach.chooser:
            yield from ([pair] for pair in pairs)
        elif pairs:
            yield pairs


def forest(chances: Mapping[Pair, float], graph: Graph, layer: Layer) -> Iterator[Pair]:
    """The likeliest pairs first, without any that gives a second parent or root, or a cycle."""
    # Leads from each node that has a parent towards the top of its tree.
    above: dict[int, int] = {}
    attached, rooted = set(), set()
    for pair in sorted(chances, key=chances.__getitem__, reverse=True):
        parent, child = pair if layer.tree == "from_root" else pair[::-1]
        if child in attached:
            continue
        if parent == child:
            if graph.sentences[child] in rooted:
                continue
            rooted.add(graph.sentences[child])
        elif (top := _top(parent, above)) == child:
            continue
        else:
            above[child] = top
        attached.add(child)
        yield pair


def _top(node: int, above: dict[int, int]) -> int:
    while node in above:
        # Halving the way keeps a long chain from being climbed again and again.
        above[node] = above.get(above[node], above[node])
        node = above[node]
    return node
