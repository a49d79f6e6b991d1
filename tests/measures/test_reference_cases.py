"""Published and hand-checkable cases, each recomputed elsewhere with exact fractions."""

import json

import pytest

from analysis.measures import agreement, score
from tests.measures.builders import (
    RELATIONS,
    SETS,
    SINGLE,
    SPANS,
    TAGS,
    alpha_of,
    as_cases,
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

NOT_BUILT = {"gwet_ac1", "scott_pi"}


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
    report = agreement(build(items_of(one["input"])), layer)
    expected = one["expected"] if one["measure"] == "several" else {one["measure"]: one["expected"]}
    for measure in expected.keys() - NOT_BUILT:
        assert values(report)[measure] == near(expected[measure])
        if expected[measure] is None:
            assert reasons(report)[measure] == one["undefined_reason"]


def test_fleiss_kappa_of_two_people_is_scotts_pi():
    one = case("scott_3x3")
    report = agreement(items_as_tokens(items_of(one["input"])), TAGS)
    assert values(report)["fleiss_kappa"] == near(one["expected"])


@pytest.mark.parametrize("scale", ["ordinal", "interval", "ratio"])
def test_krippendorffs_four_observers(scale):
    one = case(f"alpha_{scale}_missing")
    layer = layer_of("document", range(1, 6), scale=scale)
    assert alpha_of(items_as_documents(one["input"]["items"]), layer) == near(one["expected"])


@pytest.mark.parametrize("name", ["alpha_masi", "alpha_masi_empty_set"])
def test_passonneau_2006(name):
    one = case(name)
    assert alpha_of(items_as_documents(one["input"]["items"]), SETS) == near(one["expected"])


def entities(tags):
    """Spans as conlleval reads them: a stray I- or a change of type opens one."""
    spans = []
    for n, tag in enumerate(tags):
        if tag.startswith("I-") and spans and spans[-1][1:] == [n, tag[2:]]:
            spans[-1][1] += 1
        elif tag != "O":
            spans.append([n, n + 1, tag[2:]])
    return spans


@pytest.mark.parametrize("name", ["basic", "i_after_o", "type_switch_and_sentence_edge"])
def test_conlleval(name):
    one = case(f"entity_f1_{name}")
    sentences = zip(one["input"]["gold"], one["input"]["predicted"], strict=True)
    report = score(as_cases(document(marked, map(entities, both)) for both in sentences), SPANS)
    found = values(report) | {key: getattr(report, key) for key in ("gold", "predicted", "correct")}
    del found["macro_f1"]
    assert found == near(one["expected"].get("conlleval", one["expected"]))


@pytest.mark.parametrize("name", ["semeval_four_modes", "nested_exact_first", "no_predicted_spans"])
def test_strict_span_scores(name):
    one = case(name)
    report = scored(marked, one["input"]["gold"], one["input"]["predicted"], SPANS)
    expected = one["expected"].get("strict", one["expected"])
    for measure in ("precision", "recall", "f1"):
        assert values(report)[measure] == near(expected[measure])
    assert reasons(report)["precision"] == one.get("undefined_reason")


def test_hripcsak_rothschild_2005_pooled():
    one = case("span_agreement_pooled")
    report = agreement([document(marked, row) for row in one["input"]["documents"]], SPANS)
    assert values(report)["span_f1"] == near(one["expected"]["f1"])
    assert (report.documents, report.annotators, report.items) == (3, 3, 5)


def test_relations_end_to_end():
    one = case("relation_end_spans_differ")
    report = agreement([document(linked, one["input"]["annotators"])], RELATIONS)
    expected = {"relation_f1": one["expected"]["end_to_end"]}
    assert values(report) == values(report.pairs[0]) == expected


def test_no_spans_at_all():
    one = case("no_spans_at_all")
    report = agreement([document(marked, one["input"]["annotators"])], SPANS)
    assert reasons(report)["span_f1"] == one["undefined_reason"]
    assert reasons(report.pairs[0])["span_f1"] == one["undefined_reason"]
