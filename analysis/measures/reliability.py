"""Agreement between people: whose work counts, and which measures a layer gets."""

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from analysis.measures.alignment import alignment_of
from analysis.measures.alpha import alpha, ordinal_alpha
from analysis.measures.confusions import Pairing, by_document
from analysis.measures.distances import NOMINAL, Interval, Masi, Ratio
from analysis.measures.f1 import pair_f1s, pooled_f1
from analysis.measures.figures import estimate, figures, share
from analysis.measures.kappa import cohen_kappa, fleiss_kappa, observed_agreement, pair_kappas
from analysis.measures.margins import margins
from analysis.measures.report import Agreement, Figure, Pair
from analysis.measures.scales import places_of
from analysis.measures.table import NOTHING, Table, TableBuilder
from analysis.measures.votes import Votes
from annotator.corpus.authors import is_person
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.scheme import Layer

_is_person = lru_cache(maxsize=1 << 14)(is_person)


class _Findings(NamedTuple):
    items: int
    overall: dict[str, Figure]
    # Each measure's figure for every pair, in the pairing's order.
    pairs: dict[str, list[Figure]]


def agreement(documents: Iterable[Document], layer: Layer) -> Agreement:
    """How far people agree on `layer`. Reads `documents` once, and does not hold on to them."""
    alignment = alignment_of(layer)
    marks = alignment.marks if alignment.f1 else None
    builders = {align: TableBuilder() for align in (marks, alignment.categories) if align}
    people: set[str] = set()
    for document in documents:
        works = _independent_works(document, layer)
        authors = [work.author for work in works]
        people.update(authors)
        if len(works) > 1:
            for align, builder in builders.items():
                builder.add(authors, align(document, works, layer))

    tables = {align: builder.build() for align, builder in builders.items()}
    first = next(iter(tables.values()))
    pairing = Pairing(first)
    findings = [
        _on_marks(table, pairing, alignment.f1)
        if align is marks
        else _on_categories(table, pairing, layer, len(people))
        for align, table in tables.items()
    ]
    overall = {name: figure for found in findings for name, figure in found.overall.items()}
    if not first.documents:
        reason = "single_annotator" if len(people) < 2 else "no_overlap"
        overall = dict.fromkeys(overall, Figure(None, undefined=reason))
    columns = {name: column for found in findings for name, column in found.pairs.items()}
    pairs = [
        Pair(a, b, shared, dict(zip(columns, row, strict=True)))
        for (a, b), shared, *row in zip(
            pairing.names, pairing.documents.tolist(), *columns.values(), strict=True
        )
    ]
    return Agreement(layer.name, first.documents, len(people), findings[0].items, overall, pairs)


def _independent_works(document: Document, layer: Layer) -> list[AnnotationSet]:
    """Each person's finished answer from before they saw anyone else's, in order of name."""
    works = []
    for work in sorted(document.annotations, key=attrgetter("author")):
        if work.independent:
            work = replace(work.independent, author=work.author)
        if work.has_finished(layer.name) and _is_person(work.author):
            works.append(work)
    return works


def _on_marks(table: Table, pairing: Pairing, name: str) -> _Findings:
    pairs = pair_f1s(margins(pairing.confusions(table)))
    return _Findings(
        sum(block.codes.shape[1] for block in table.blocks),
        {name: share(pooled_f1(table), "no_annotations")},
        {name: figures(pairs, "no_annotations")},
    )


def _on_categories(table: Table, pairing: Pairing, layer: Layer, people: int) -> _Findings:
    votes = Votes(table, NOTHING)
    reason = _why_undefined(votes)
    observed = observed_agreement(votes)
    overall = {}
    if people <= 2:
        overall["cohen_kappa"] = estimate(cohen_kappa(margins(by_document(table))), reason)
    overall["fleiss_kappa"] = estimate(fleiss_kappa(votes, observed), reason)
    graded = _graded_alpha(table, votes, layer)
    if graded:
        # Only alpha gives credit for a near miss, so it leads.
        overall = {"krippendorff_alpha": graded} | overall
    else:
        overall["krippendorff_alpha"] = estimate(alpha(votes, NOMINAL), reason)
    overall["observed_agreement"] = share(observed, reason)

    kappas, agreed = pair_kappas(margins(pairing.confusions(table)))
    reasons = np.where(np.isnan(agreed), "no_overlap", "no_variation")
    pairs = {"cohen_kappa": figures(kappas, reasons)}
    if layer.kind != "span":
        pairs["observed_agreement"] = figures(agreed, reasons)
    return _Findings(int(votes.items.sum()), overall, pairs)


def _graded_alpha(table: Table, votes: Votes, layer: Layer) -> Figure | None:
    """Alpha for a layer whose answers can be more or less alike."""
    if layer.kind == "document" and layer.multiple:
        return estimate(alpha(votes, Masi(table.categories)), _why_undefined(votes))
    if layer.scale == "nominal" or layer.kind == "span":
        return None
    # The answer that no label applies has no place on a scale.
    votes = Votes(table, NOTHING + 1)
    if layer.scale == "ordinal":
        values = ordinal_alpha(votes, places_of(table.categories, layer))
    else:
        scale = Interval if layer.scale == "interval" else Ratio
        values = alpha(votes, scale(table.categories, layer))
    return estimate(values, _why_undefined(votes))


def _why_undefined(votes: Votes) -> str:
    return "no_variation" if votes.items.any() else "no_overlap"
