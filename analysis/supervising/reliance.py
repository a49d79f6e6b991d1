"""How much of a person's work is suggestions that they took as they came."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import QuerySet

from analysis.evaluation.scored import shown_in
from annotator.corpus.kinds import KINDS
from annotator.corpus.packing import packed_part
from annotator.corpus.scheme import Layer, Scheme
from annotator.models import Answer, StoredSet

_SETS_AT_ONCE = 400


class Taken(NamedTuple):
    """Of a set's annotations in the layers where it was shown suggestions, the `unchanged` ones."""

    unchanged: int
    annotations: int


def taken_in(sets: QuerySet[StoredSet], scheme: Scheme) -> dict[tuple[int, int], Taken]:
    """By author and document, for those of the sets in which suggestions were shown."""
    rows = shown_in(sets.order_by("document"), "pk", "author", "document")
    assisted, found = (row for row in rows if row[0]), {}
    while some := list(islice(assisted, _SETS_AT_ONCE)):
        models = {model for shown, *_ in some for model in shown}
        suggested = StoredSet.objects.filter(author__in=models, document__in={x[3] for x in some})
        ids = {
            (model, on): pk for model, on, pk in suggested.values_list("author", "document", "pk")
        }
        answers = _answers([*ids.values(), *(row[1] for row in some)], scheme)
        for shown, pk, author, document in some:
            offers = [answers[ids[one, document]] for one in shown if (one, document) in ids]
            taken = [
                one
                for layer, own in answers[pk].items()
                if (offered := [offer[layer] for offer in offers if layer in offer])
                for one in _unchanged(scheme.by_id[layer], own, offered)
            ]
            if taken:
                found[author, document] = Taken(sum(taken), len(taken))
    return found


def _answers(set_ids: Collection[int], scheme: Scheme) -> dict[int, dict[int, list[Any]]]:
    layers = {one.id: one for one in scheme.layers if one.kind != "chain"}
    rows = Answer.objects.filter(set__in=set_ids, layer__in=layers)
    found: dict[int, dict[int, list[Any]]] = defaultdict(dict)
    for pk, layer_id, content in rows.values_list("set", "layer", "content"):
        layer = layers[layer_id]
        found[pk][layer_id] = KINDS[layer.kind].unpack(packed_part(content), layer)
    return found


def _unchanged(layer: Layer, own: list[Any], offered: list[list[Any]]) -> Iterator[bool]:
    """Tags and labels keep no origin, and a script may give a span none, so they are compared."""
    if layer.kind == "token":
        return (tag in tags for tag, *tags in zip(own, *offered, strict=False) if tag)
    offers = [one for answer in offered for one in answer]
    if layer.kind == "document":
        return (label in offers for label in own)
    twins = {(one.pieces, one.label) for one in offers} if layer.kind == "span" else ()
    return (
        one.origin == "accepted" or (bool(twins) and (one.pieces, one.label) in twins)
        for one in own
    )
