"""Spans and relations: items that exist because somebody marked them."""

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np

from analysis.measures import alignment
from analysis.measures.answers import NOTHING, Category
from analysis.measures.coefficients import Coefficients
from analysis.measures.comparisons import AGREED, BOUNDARY, LABEL, Comparisons
from analysis.measures.confusions import Pairing
from analysis.measures.counting import Ints, Numbers, distinct, joined, sums
from analysis.measures.f1 import pair_f1s, pooled_matches
from analysis.measures.figures import estimate, figures, proportion
from analysis.measures.margins import margins
from analysis.measures.marks import Marks
from analysis.measures.matching import compare_marks, compare_values
from analysis.measures.report import AttributeAgreement, Count, Figure
from analysis.measures.rest import f1s_with_rest
from analysis.measures.studies.base import Columns, Measure, Pairs, Study
from analysis.measures.table import Table
from analysis.measures.unitizing import effective_documents, unitizing_alpha
from annotator.corpus.scheme import Layer

# At this median length in tokens, an exact match of both ends says little.
LONG_SPAN = 8


class MarkStudy(Study):
    @cached_property
    def _marks(self) -> Marks:
        return Marks(self.shared)

    @cached_property
    def _table(self) -> Table:
        return self._marks.table()

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing(self._table)

    @cached_property
    def _places(self) -> Coefficients:
        return Coefficients(alignment.place_table(self._marks))

    @cached_property
    def _matches(self) -> Comparisons:
        return compare_marks(self._marks, self._pivot)

    @cached_property
    def _values(self) -> dict[str, tuple[Ints, list[Category]]]:
        attributes = self.layer.attributes
        return {one.name: alignment.attribute_codes(self._marks, one) for one in attributes}

    @cached_property
    def _made(self) -> Numbers:
        """How many marks were made in each document."""
        return self._per_document(self._marks.makers)

    @cached_property
    def _matched(self) -> Numbers:
        """For each mark, its makers times the share of the other finishers who made it too."""
        marks = self._marks
        matched: Numbers = marks.makers * (marks.makers - 1) / (marks.finishers - 1)
        return matched

    @property
    def items(self) -> int:
        return len(self._marks.makers)

    @property
    def _f1_name(self) -> str:
        return f"{self.layer.kind}_f1"

    def _per_document(self, of_marks: Numbers) -> Numbers:
        return sums(self._marks.document, of_marks, self.documents)

    def _count(self) -> Count:
        return Count(self.items, self.layer.kind)

    def _f1(self) -> Figure:
        return proportion(self._per_document(self._matched), self._made)

    def _kappa(self, coefficients: Coefficients) -> Figure:
        return coefficients.cohen_kappa() if self.annotators <= 2 else coefficients.fleiss_kappa()

    def _label_measures(self) -> dict[str, Measure]:
        """How far people agree on the label where they marked the same place, and how often."""

        def kappa() -> Figure:
            return (
                self._kappa(self._places)
                if self.items
                else Figure(None, undefined="no_annotations")
            )

        def count() -> Count:
            return Count(int(self._places.votes.items.sum()), self.layer.kind)

        def coverage() -> Figure:
            blocks = self._places.table.blocks
            marked = joined(
                sums(one.document, (one.codes > NOTHING).sum(axis=0), len(one.sizes))
                for one in blocks
            )
            return proportion(
                self._places.votes.per_document(lambda one: one.answers), 1.0 * marked
            )

        return {
            "label_kappa": Measure(kappa, count),
            "label_coverage": Measure(coverage, self._count),
        }

    def _pairs(self) -> Pairs:
        values = pair_f1s(margins(self._pairing.confusions(self._table)))
        columns = {self._f1_name: figures(values, "no_annotations")}
        return Pairs(self._pairing.names, self._pairing.documents, columns)

    def _people(self) -> Columns:
        return f1s_with_rest(self._marks, self._f1_name)

    def _compare(self, pivot: int | None) -> Iterable[Comparisons]:
        return [self._matches if pivot == self._pivot else compare_marks(self._marks, pivot)]

    def _compare_values(self, attribute: str, pivot: int | None) -> Iterable[Comparisons]:
        return [compare_values(self._marks, self._values[attribute][0], pivot)]

    def _labels(self, codes: list[int]) -> Columns:
        columns = self._marks.cells.columns(codes, self._matched, self._marks.makers)
        return {
            self._f1_name: [proportion(matched, made, "no_overlap") for matched, made in columns]
        }

    def attributes(self) -> list[AttributeAgreement]:
        found = []
        for attribute in self.layer.attributes:
            scale = "interval" if attribute.kind == "number" else "nominal"
            layer = Layer(attribute.name, "document", free_text=True, scale=scale)  # type: ignore[arg-type]
            one = Coefficients(self._marks.grid.table(*self._values[attribute.name]), layer)
            kappa = {"cohen_kappa" if self.annotators <= 2 else "fleiss_kappa": self._kappa(one)}
            measures = ({} if one.is_rating else kappa) | {
                "krippendorff_alpha": one.krippendorff_alpha(),
                "observed_agreement": one.observed_agreement(),
            }
            found.append(AttributeAgreement(attribute.name, int(one.votes.items.sum()), measures))
        return found


class SpanStudy(MarkStudy):
    @cached_property
    def _tokens(self) -> Coefficients:
        return Coefficients(alignment.token_table(self.shared))

    @cached_property
    def _is_long(self) -> bool:
        pieces = self.shared.in_tokens
        assert pieces
        return bool(len(pieces.start) and np.median(pieces.end - pieces.start) >= LONG_SPAN)

    def _measures(self) -> dict[str, Measure]:
        pieces = self.shared.in_tokens
        assert pieces
        tokens = partial(Count, int(pieces.lengths.sum()), "token")

        def unitizing() -> Figure:
            reason = "no_variation" if len(pieces.label) else "no_annotations"
            return estimate(unitizing_alpha(pieces), reason, effective_documents(pieces))

        measures = {"span_f1": Measure(self._f1, self._count)}
        if self.annotators <= 2:
            measures["cohen_kappa"] = Measure(lambda: self._tokens.cohen_kappa(), tokens)
        measures |= {
            "fleiss_kappa": Measure(lambda: self._tokens.fleiss_kappa(), tokens),
            "krippendorff_alpha": Measure(lambda: self._tokens.krippendorff_alpha(), tokens),
            "observed_agreement": Measure(lambda: self._tokens.observed_agreement(), tokens),
            "overlap_f1": Measure(partial(self._relaxed_f1, BOUNDARY), self._count),
            "unlabelled_f1": Measure(partial(self._relaxed_f1, LABEL), self._count),
            **self._label_measures(),
            "unitizing_alpha": Measure(unitizing, tokens),
        }
        return (
            {"unitizing_alpha": measures["unitizing_alpha"]} | measures
            if self._is_long
            else measures
        )

    def _relaxed_f1(self, forgiven: int) -> Figure:
        """F1 when spans may differ in their boundaries alone, or in their label alone."""
        rows = self._matches
        near = (rows.kind == forgiven) & ((rows.first == rows.second) | (forgiven == LABEL))
        pairs = sums(rows.document, rows.pairs * (near | (rows.kind == AGREED)), self.documents)
        return proportion(2 * pairs / (self.shared.finishers - 1), self._made)

    def _pairs(self) -> Pairs:
        pairs = super()._pairs()
        pairs.columns["cohen_kappa"] = self._tokens.pair_figures(self._pairing)["cohen_kappa"]
        return pairs


class RelationStudy(MarkStudy):
    @cached_property
    def _given_ends(self) -> tuple[Numbers, Numbers, Numbers]:
        return pooled_matches(alignment.shared_ends_table(self._marks))

    def _measures(self) -> dict[str, Measure]:
        def given_ends() -> Figure:
            return proportion(
                *self._given_ends[:2], "no_overlap" if self.items else "no_annotations"
            )

        measures = {"relation_f1": Measure(self._f1, self._count)}
        if self.layer.tree:
            measures["uas"] = Measure(partial(self._attachment, labelled=False), self._children)
            measures["las"] = Measure(partial(self._attachment, labelled=True), self._children)
        if self.answers.spans:
            measures["shared_ends_f1"] = Measure(given_ends, self._count)
            coverage = Measure(lambda: proportion(*self._given_ends[1:]), self._count)
            measures["shared_ends_coverage"] = coverage
        return measures | self._label_measures()

    def _attachment(self, *, labelled: bool) -> Figure:
        """The share attached alike, of the children that either of two people attached."""
        rows, weight = self._matches, 1 / (self.shared.finishers - 1)
        alike = (rows.kind == AGREED) | ((rows.kind == LABEL) & (not labelled))
        above, below = (sums(rows.document, rows.pairs * one, self.documents) for one in (alike, 1))
        return proportion(above * weight, below * weight)

    def _children(self) -> Count:
        rows = self._matches
        unit = "span" if self.answers.spans else "token"
        return Count(len(distinct(rows.document, rows.start, rows.end)[0]), unit)
