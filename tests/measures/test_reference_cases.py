"""Published and hand-checkable cases, each recomputed elsewhere with exact fractions."""

import json

import numpy as np
import pytest

from analysis.measures import agreement, gather_answers
from analysis.measures.alignment import category_table
from analysis.measures.answers import NOTHING
from analysis.measures.confusions import by_document
from analysis.measures.distances import Distance
from analysis.measures.kappa import cohen_kappa
from analysis.measures.margins import margins
from analysis.measures.unitizing import disagreements
from tests.measures.builders import (
    CHAINS,
    RELATIONS,
    SETS,
    SINGLE,
    SPANS,
    TAGS,
    alpha_of,
    chained,
    document,
    items_as_documents,
    items_as_tokens,
    layer_of,
    linked,
    marked,
    reasons,
    scored,
    values,
)
from tests.shared import shared


def case(name):
    cases = json.loads(shared("cases/agreement.json").read_text())["cases"]
    return next(one for one in cases if one["id"] == name)


def near(expected):
    return pytest.approx(expected, abs=1e-6)


def items_of(given):
    return given.get("items") or [
        [a, b] for a, row in enumerate(given["table"]) for b, n in enumerate(row) for _ in range(n)
    ]


@pytest.mark.parametrize(
    ("build", "layer"), [(items_as_documents, SINGLE), (items_as_tokens, TAGS)]
)
@pytest.mark.parametrize(
    "name",
    [
        "cohen_2x2",
        "cohen_3x3",
        "scott_3x3",
        "ac1_missing",
        "fleiss_1971",
        "alpha_nominal_missing",
        "prevalence_paradox",
        "one_label_only",
        "no_overlap",
        "single_annotator",
        "one_constant_annotator",
    ],
)
def test_categories(name, build, layer):
    one = case(name)
    layer = layer_of(layer.kind, one["input"].get("labels", ()))
    report = agreement(build(items_of(one["input"])), layer)
    expected = one["expected"] if one["measure"] == "several" else {one["measure"]: one["expected"]}
    for measure in expected:
        assert values(report)[measure] == near(expected[measure])
        if expected[measure] is None:
            assert reasons(report)[measure] == one["undefined_reason"]


def test_cohen_1968_steps_count_the_levels_that_nobody_used():
    one = case("weighted_kappa_unused_level")
    layer = layer_of("document", range(5), scale="ordinal")
    found = values(agreement(items_as_documents(items_of(one["input"])), layer))
    assert found["weighted_kappa"] == near(one["expected"]["quadratic"])
    assert found["linear_weighted_kappa"] == near(one["expected"]["linear"])


def test_cohen_1968_with_any_weights():
    one = case("weighted_kappa_custom")

    class Given(Distance):
        def between(self, a, b):
            return np.pad(one["input"]["distance_matrix"], (NOTHING + 1, 0))[a, b]

    table = category_table(gather_answers(items_as_tokens(items_of(one["input"])), TAGS))
    counts = margins(by_document(table), distance=Given())
    assert cohen_kappa(counts, Given())[0] == near(one["expected"])


def test_krippendorff_2004_unitizing():
    one = case("unitizing_alpha_2004")
    first, last = one["input"]["continuum"]
    answers = [
        [(2 * (start - first), 2 * (end - first), label) for start, end, label in units]
        for units in one["input"]["annotators"]
    ]
    corpus = [document(marked, answers, "w " * (last - first))]
    assert values(agreement(corpus, SPANS))["unitizing_alpha"] == near(one["expected"]["alpha"])
    pieces = gather_answers(corpus, SPANS, tokens=True).in_tokens
    for label, expected in one["expected"]["per_label"].items():
        found = [
            part[0] / (last - first) for part in disagreements(pieces, pieces.labels.index(label))
        ]
        assert found == near([expected["observed_disagreement"], expected["expected_disagreement"]])


def test_pradhan_2014_worked_example():
    key, response = [[0, 1, 2], [3, 4, 5, 6]], [[0, 1], [2, 3], [5, 6, 7, 8]]
    expected = {"muc": 0.4, "b_cubed": 2 / (12 / 5 + 2), "ceaf_e": 0.52}
    expected["chain_f1"] = sum(expected.values()) / 3
    for answers in ([key, response], [response, key]):
        assert values(agreement([document(chained, answers)], CHAINS)) == near(expected)


@pytest.mark.parametrize("scale", ["ordinal", "interval", "ratio"])
def test_krippendorffs_four_observers(scale):
    one = case(f"alpha_{scale}_missing")
    layer = layer_of("document", range(1, 6), scale=scale)
    assert alpha_of(items_as_documents(one["input"]["items"]), layer) == near(one["expected"])


@pytest.mark.parametrize("name", ["alpha_masi", "alpha_masi_empty_set"])
def test_passonneau_2006(name):
    one = case(name)
    assert alpha_of(items_as_documents(one["input"]["items"]), SETS) == near(one["expected"])


@pytest.mark.parametrize("name", ["semeval_four_modes", "nested_exact_first", "no_predicted_spans"])
def test_strict_span_scores(name):
    one = case(name)
    report = scored(marked, one["input"]["gold"], one["input"]["predicted"], SPANS)
    expected = one["expected"].get("strict", one["expected"])
    for measure in ("precision", "recall", "f1"):
        assert values(report)[measure] == near(expected[measure])
    assert reasons(report)["precision"] == one.get("undefined_reason")


@pytest.mark.parametrize("way", ["exact", "partial", "type"])
def test_semeval_2013(way):
    one = case("semeval_four_modes")
    found = scored(marked, one["input"]["gold"], one["input"]["predicted"], SPANS).relaxed[way]
    numbers = values(found) | {"correct": found.correct, "partial": found.partial}
    assert numbers == near({name: one["expected"][way][name] for name in numbers})


def test_hripcsak_rothschild_2005_pooled():
    one = case("span_agreement_pooled")
    report = agreement([document(marked, row) for row in one["input"]["documents"]], SPANS)
    assert values(report)["span_f1"] == near(one["expected"]["f1"])
    assert (report.documents, report.annotators, report.items) == (3, 3, 5)


def test_relations_end_to_end():
    one = case("relation_end_spans_differ")
    report = agreement([document(linked, one["input"]["annotators"])], RELATIONS)
    expected = {"relation_f1": one["expected"]["end_to_end"]}
    assert values(report.pairs[0]) == expected
    assert values(report)["relation_f1"] == expected["relation_f1"]
    assert values(report)["shared_ends_f1"] == near(one["expected"]["given_shared_spans"])
    coverage = one["expected"]["share_of_relations_with_shared_spans"]
    assert values(report)["shared_ends_coverage"] == coverage


def test_no_spans_at_all():
    one = case("no_spans_at_all")
    report = agreement([document(marked, one["input"]["annotators"])], SPANS)
    assert reasons(report)["span_f1"] == one["undefined_reason"]
    assert reasons(report)["unitizing_alpha"] == one["undefined_reason"]
    assert reasons(report.pairs[0])["span_f1"] == one["undefined_reason"]
