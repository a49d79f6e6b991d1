"""Scores of predictions against gold."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from analysis.measures.alignment import category_table
from analysis.measures.answers import MISSING, NOTHING, Answers
from analysis.measures.collecting import Collector
from analysis.measures.comparisons import AGREED, BOUNDARY, LABEL
from analysis.measures.confusions import by_document
from analysis.measures.counting import Numbers, sums
from analysis.measures.f1 import f1
from analysis.measures.figures import figures, ratio, reduced, series, share
from analysis.measures.margins import Margins, margins
from analysis.measures.marks import Marks
from analysis.measures.matching import compare_marks
from analysis.measures.report import Figure, LabelScore, RelaxedScore, Score
from analysis.measures.table import Table
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Layer


def can_score(layer: Layer) -> bool:
    return layer.kind != "chain"


def score(cases: Iterable[tuple[Document, AnnotationSet, AnnotationSet]], layer: Layer) -> Score:
    """How well `layer` was predicted. A case is a document, its gold and the prediction."""
    collector = Collector(layer)
    for number, (document, gold, predicted) in enumerate(cases):
        collector.add_document(number, document, (gold, predicted), ("gold", "predicted"))
    return score_answers(collector.build())


def score_answers(answers: Answers) -> Score:
    """As `score`, for the answers of two authors. The first by name is gold."""
    layer, answers = answers.layer, answers.shared()
    if not can_score(layer):
        raise InputError(f"{layer.name!r} is a {layer.kind} layer, which has no scores")
    marks = Marks(answers) if layer.takes_attributes or layer.multiple else None
    table = marks.table() if marks else category_table(answers)
    counts = margins(by_document(table), (NOTHING, MISSING))
    by_group = counts.cells.by_group

    gold, predicted, correct = (series(by_group(row)) for row in counts.labelled())
    scores = {}
    if not marks:
        scores["accuracy"] = ratio(series(by_group(counts.both)), series(by_group(counts.first)))
    scores |= _matching(gold, predicted, correct) | {"macro_f1": _macro_f1(counts)}
    measures = _estimates(scores, gold, by_group(counts.first))
    totals = int(gold[0]), int(predicted[0]), int(correct[0])
    report = Score(layer.name, table.documents, *totals, measures, _label_scores(table, counts))
    return replace(report, relaxed=_relaxed(marks)) if marks and layer.kind == "span" else report


def _estimates(scores: dict[str, Numbers], gold: Numbers, items: Numbers) -> dict[str, Figure]:
    reason = "no_predictions" if gold[0] else "no_annotations" if len(items) else "no_overlap"
    bearing = int(np.count_nonzero(items))
    return {name: share(values, reason, bearing) for name, values in scores.items()}


def _relaxed(marks: Marks) -> dict[str, RelaxedScore]:
    """The looser ways to match of SemEval-2013 task 9.1."""
    rows = compare_marks(marks, pivot=0)

    def total(wanted: Numbers) -> Numbers:
        return series(sums(rows.document, rows.pairs * wanted, len(marks.answers.documents)))

    gold, predicted = total(rows.first > NOTHING), total(rows.second > NOTHING)
    bounded = total((rows.kind == AGREED) | (rows.kind == LABEL))
    ways = {
        "exact": (bounded, 0 * gold),
        "partial": (bounded, total(rows.kind == BOUNDARY)),
        "type": (total(rows.first == rows.second), 0 * gold),
    }
    return {
        way: RelaxedScore(
            int(correct[0]),
            int(partial[0]),
            _estimates(_matching(gold, predicted, correct + partial / 2), gold, marks.grid.sizes),
        )
        for way, (correct, partial) in ways.items()
    }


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
