"""Tags, document labels and ratings: items that exist whatever people do."""

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np

from analysis.measures.alignment import category_table
from analysis.measures.alpha import yes_no_alpha
from analysis.measures.answers import MISSING, NOTHING
from analysis.measures.coefficients import Coefficients
from analysis.measures.comparisons import Comparisons, compare_categories
from analysis.measures.confusions import Pairing
from analysis.measures.counting import Cells, Numbers
from analysis.measures.distances import Linear
from analysis.measures.figures import estimate
from analysis.measures.kappa import gwet_ac1
from analysis.measures.marks import Marks
from analysis.measures.matching import compare_marks
from analysis.measures.report import Count, Figure
from analysis.measures.rest import kappas_with_rest
from analysis.measures.studies.base import Columns, Measure, Pairs, Study
from analysis.measures.votes import BlockVotes, Votes


class CategoryStudy(Study):
    @cached_property
    def _coefficients(self) -> Coefficients:
        return Coefficients(category_table(self.shared), self.layer)

    @property
    def items(self) -> int:
        return int(self._coefficients.votes.items.sum())

    def _measures(self) -> dict[str, Measure]:
        one, two = self._coefficients, self.annotators <= 2

        def count() -> Count:
            return Count(self.items, self.layer.kind)

        def graded() -> Count:
            return Count(int(one.graded_votes.items.sum()), self.layer.kind)

        alpha = Measure(one.krippendorff_alpha, graded)
        # Only alpha gives credit for a near miss among any number of people, so it leads.
        measures = {"krippendorff_alpha": alpha} if one.is_rating or one.is_sets else {}
        if two and one.is_rating:
            measures["weighted_kappa"] = Measure(one.weighted_kappa, graded)
            measures["linear_weighted_kappa"] = Measure(partial(one.weighted_kappa, Linear), graded)
        if two:
            measures["cohen_kappa"] = Measure(one.cohen_kappa, count)
        measures["fleiss_kappa"] = Measure(one.fleiss_kappa, count)
        measures["krippendorff_alpha"] = alpha
        measures["observed_agreement"] = Measure(one.observed_agreement, count)
        if two:
            measures["scott_pi"] = measures["fleiss_kappa"]
        if not one.is_sets and not self.layer.free_text:
            measures["gwet_ac1"] = Measure(self._gwet_ac1, count)
        return measures

    def _gwet_ac1(self) -> Figure:
        shared = self._coefficients.votes
        has_lone_items = self.answers is not self.shared or (self.answers.label == MISSING).any()
        votes = Votes(category_table(self.answers), NOTHING, least=1) if has_lone_items else shared
        used = {self.answers.labels[code] for code in np.unique(votes.cells.category).tolist()}
        offered = {label.name for label in self.layer.labels if not label.retired}
        reason = "no_variation" if shared.bearing else "no_overlap"
        return estimate(gwet_ac1(votes, len(used | offered)), reason, shared.bearing)

    def _pairs(self) -> Pairs:
        pairing = Pairing(self._coefficients.table)
        return Pairs(pairing.names, pairing.documents, self._coefficients.pair_figures(pairing))

    def _people(self) -> Columns:
        return kappas_with_rest(self._coefficients.graded_votes, self._coefficients.distance)

    def _compare(self, pivot: int | None) -> Iterable[Comparisons]:
        return compare_categories(self._coefficients.votes, pivot)

    def _labels(self, codes: list[int]) -> Columns:
        def clashes(block: BlockVotes) -> Numbers:
            answers = block.answers[block.cells.group]
            shares: Numbers = block.votes * (answers - block.votes) / (answers - 1)
            return shares

        votes = self._coefficients.votes
        answers = votes.cells.by_group(votes.counts)
        return self._alphas(codes, votes.cells, votes.counts, votes.per_category(clashes), answers)

    def _alphas(
        self, codes: list[int], cells: Cells, given: Numbers, clashes: Numbers, answers: Numbers
    ) -> Columns:
        """Alpha for each label against all else. A group is a document, which has `answers`."""
        alphas = []
        for yes, differing in cells.columns(codes, given, clashes):
            reason = "no_variation" if yes.any() else "no_overlap"
            values = yes_no_alpha(yes, differing, answers)
            alphas.append(estimate(values, reason, int(np.count_nonzero(yes))))
        return {"krippendorff_alpha": alphas}


class LabelSetStudy(CategoryStudy):
    """The coefficients compare whole sets. All else is by label."""

    @cached_property
    def _marks(self) -> Marks:
        return Marks(self.shared)

    def _compare(self, pivot: int | None) -> Iterable[Comparisons]:
        return [compare_marks(self._marks, pivot)]

    def _labels(self, codes: list[int]) -> Columns:
        marks = self._marks
        clashes = marks.makers * (marks.finishers - marks.makers) / (marks.finishers - 1)
        return self._alphas(codes, marks.cells, marks.makers, clashes, 1.0 * self.shared.finishers)
