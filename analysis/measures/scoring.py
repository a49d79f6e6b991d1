"""Scores of predictions against gold."""

from collections.abc import Iterable

import numpy as np

from analysis.measures.alignment import alignment_of
from analysis.measures.confusions import by_document
from analysis.measures.counting import Numbers
from analysis.measures.f1 import f1
from analysis.measures.figures import figures, ratio, reduced, series, share
from analysis.measures.margins import Margins, margins
from analysis.measures.report import LabelScore, Score
from analysis.measures.table import Table, TableBuilder
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.scheme import Layer


def score(cases: Iterable[tuple[Document, AnnotationSet, AnnotationSet]], layer: Layer) -> Score:
    """How well `layer` was predicted. A case is a document, its gold and the prediction."""
    alignment = alignment_of(layer)
    align = alignment.marks or alignment.categories
    assert align
    builder = TableBuilder()
    for document, *works in cases:
        builder.add(("gold", "predicted"), align(document, works, layer))
    table = builder.build()
    counts = margins(by_document(table), second_may_be_missing=True)
    by_group = counts.cells.by_group

    gold, predicted, correct = (series(by_group(row)) for row in counts.labelled())
    scores = {}
    if not alignment.marks:
        scores["accuracy"] = ratio(series(by_group(counts.both)), series(by_group(counts.first)))
    scores |= _matching(gold, predicted, correct) | {"macro_f1": _macro_f1(counts)}
    reason = "no_predictions" if gold[0] else "no_annotations" if table.documents else "no_overlap"
    measures = {name: share(values, reason) for name, values in scores.items()}
    totals = int(gold[0]), int(predicted[0]), int(correct[0])
    return Score(layer.name, table.documents, *totals, measures, _label_scores(table, counts))


def _matching(gold: Numbers, predicted: Numbers, correct: Numbers) -> dict[str, Numbers]:
    return {
        "f1": f1(gold, predicted, correct),
        "precision": ratio(correct, predicted),
        "recall": ratio(correct, gold),
    }


def _macro_f1(documents: Margins) -> Numbers:
    """The series of the mean F1 of the labels that occur in gold or in the predictions."""
    cells = documents.cells
    counts = np.array(documents.labelled())
    totals = np.array([cells.by_category(row) for row in counts])
    whole = f1(*totals)
    before, after = whole[cells.category], f1(*(totals[:, cells.category] - counts))
    lost = cells.by_group(np.nan_to_num(before) - np.nan_to_num(after))
    vanished = cells.by_group(np.isnan(after) & ~np.isnan(before))
    return ratio(reduced(np.nansum(whole), lost), reduced(np.sum(~np.isnan(whole)), vanished))


def _label_scores(table: Table, documents: Margins) -> list[LabelScore]:
    gold, predicted, correct = map(documents.cells.by_category, documents.labelled())
    reasons = np.where(gold > 0, "no_predictions", "no_annotations")
    columns = {
        name: figures(values, reasons)
        for name, values in _matching(gold, predicted, correct).items()
    }
    labels = [
        LabelScore(
            str(table.categories[code]),
            int(gold[code]),
            int(predicted[code]),
            int(correct[code]),
            {name: columns[name][code] for name in ("precision", "recall", "f1")},
        )
        for code in np.flatnonzero(gold + predicted).tolist()
    ]
    return sorted(labels, key=lambda one: (-one.gold, -one.predicted, one.label))
