"""How well someone would do who gave one answer throughout, without reading."""

from collections import Counter, defaultdict
from random import Random
from typing import Any, NamedTuple

import numpy as np

from analysis.accuracy import trusted_gold
from analysis.crowd.gold.marking import MOST_READ, gold_sets
from analysis.crowd.gold.usable import usable_documents
from analysis.crowd.models import Link
from analysis.crowd.stopping import planned_checks, stopped_at
from analysis.measures.closeness import closeness
from analysis.measures.collecting import Collector
from analysis.measures.scoring import is_rating
from annotator.corpus.authors import GOLD
from annotator.corpus.document import AnnotationSet
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Layer
from annotator.models import Project

MOST_TRIED = 12
TRIALS = 1000


class Guess(NamedTuple):
    """The best answer to give throughout, in words, and its score on each document."""

    answer: str
    scores: list[float]


def best_guess(project: Project, purpose: str) -> Guess:
    """On the documents that have this purpose and trusted gold."""
    documents = usable_documents(project).filter(purpose=purpose)
    trusted = trusted_gold(project).filter(set__document__in=documents)
    layers_of = defaultdict(list)
    for pk, layer_id in trusted.values_list("set__document", "layer"):
        layers_of[pk].append(layer_id)
    gold = gold_sets(project, sorted(layers_of)[:MOST_READ])
    scores, said = dict.fromkeys(gold, 0.0), {}
    for layer in project.scheme.layers:
        if not (works := {pk: gold[pk] for pk in sorted(gold) if layer.id in layers_of[pk]}):
            continue
        tried = _worth_trying(layer, works)
        shares = _scores(layer, works, tried) / [[len(layers_of[pk])] for pk in works]
        best = int(shares.sum(axis=0).argmax())
        said[layer.name] = " and ".join(f"“{label}”" for label in tried[best]) or "nothing"
        for pk, share in zip(works, shares[:, best].tolist(), strict=True):
            scores[pk] += share
    answer = ", ".join(words + f" for {name}" * (len(said) > 1) for name, words in said.items())
    return Guess(answer, list(scores.values()))


def chance_of_completing(scores: list[float], link: Link) -> float:
    """For a worker who would get these scores on the project's checks."""
    dice, count = Random(0), min(planned_checks(link), len(scores))
    # In a long study the first few hundred settle it.
    draws = (dice.sample(scores, min(count, 200)) for _ in range(TRIALS))
    return sum(stopped_at(drawn, link) is None for drawn in draws) / TRIALS


def _worth_trying(layer: Layer, works: dict[int, AnnotationSet]) -> list[tuple[str, ...]]:
    """No answer, and gold's commonest tags or labels. On a scale, a label near many may do best."""
    given: Counter[tuple[str, ...]] = Counter()
    for work in works.values():
        if layer.kind == "token":
            given.update((tag,) for tag in work.tags[layer.name] if tag)
        elif layer.kind == "document":
            labels = work.labels[layer.name]
            given.update([tuple(sorted(labels)), *((label,) for label in labels)])
    if is_rating(layer):
        given.update((label,) for label in layer.by_name)
    commonest = [one for one, _ in given.most_common(1 if layer.kind == "token" else MOST_TRIED)]
    return list(dict.fromkeys([*commonest, ()]))


def _scores(layer: Layer, works: dict[int, AnnotationSet], tried: list[tuple[str, ...]]) -> Any:
    """A row for each document, and a column for each answer that is tried."""
    collector = Collector(layer)
    for pk, work in works.items():
        right = KINDS[layer.kind].answers(work)[layer.name]
        collector.add(pk, GOLD, right, work.spans.get(layer.joins, ()))
        for number, labels in enumerate(tried):
            answer = [*(labels or [None])] * len(right) if layer.kind == "token" else labels
            collector.add(pk, f"{number:03}", answer)
    return np.reshape(closeness(collector.build())[1], (len(works), len(tried)))
