import pytest

from analysis.adjudication.comparing.deciding import given_by, majority
from annotator.corpus.document import AnnotationSet, Relation, Span
from annotator.corpus.errors import InputError
from tests.adjudication.support import Case, link, span

ENTITY = {"name": "entity", "kind": "span", "labels": ["PER", "ORG", "LOC"]}
WORKS_FOR = {"name": "works_for", "sources": ["PER"], "targets": ["ORG"]}
KNOWS = {"name": "knows", "symmetric": True}
LINKED = [ENTITY, {"name": "link", "kind": "relation", "labels": [WORKS_FOR, KNOWS, "likes"]}]
CHAINED = [ENTITY, {"name": "coref", "kind": "chain"}]
POS = [{"name": "pos", "kind": "token", "labels": ["N", "V", {"name": "X", "retired": True}]}]
TREE = [{"name": "dep", "kind": "relation", "tree": "from_root", "labels": ["a", "b"]}]
ADA, ACME, LABS = span("Ada", "PER"), span("Acme", "ORG"), span("Acme Labs", "ORG")
SHE, BO = span("She", "PER"), span("Bo", "PER")


def marked(author, *spans, links=None, chains=None, **fields):
    work = AnnotationSet(author, spans={"entity": list(spans)}, **fields)
    if links is not None:
        work.relations["link"] = links
    if chains is not None:
        work.chains["coref"] = chains
    return work


def tagged(author, *tags, **fields):
    return AnnotationSet(author, tags={"pos": list(tags)}, **fields)


def parsed(author, *heads):
    arcs = [Relation(head, token, "a") for token, head in enumerate(heads)]
    return AnnotationSet(author, relations={"dep": arcs})


def people(difference):
    return [version.people for version in difference.versions]


def words(case, layer="entity"):
    return [one[1:] for one in case.said()[layer]]


def links(case):
    return [(source[1], label, target[1]) for source, label, target in case.said()["link"]]


def chains(case):
    return [[one[1] for one in chain] for chain in case.said()["coref"]]


def test_identical_versions_are_grouped_and_the_commonest_comes_first():
    works = [tagged("a", "V", "N"), tagged("b", "N", "N"), tagged("c", "N", "N")]
    case = Case(POS, *works, tagged("d", None, "N"), text="Dogs bark")
    [difference] = case.differences
    assert [(one.labels, one.people) for one in difference.versions] == [
        (["N"], ["b", "c"]),
        (["V"], ["a"]),
        ([], ["d"]),
    ]
    assert (difference.start, difference.end) == (0, 4)
    assert case.gold.tags == {"pos": [None, "N"]}


def test_only_peoples_finished_answers_are_compared():
    others = [
        tagged("c", "V", finished=False),
        tagged("d", "V", drafts=["pos"]),
        AnnotationSet("e"),
        tagged("gold", "V"),
        tagged("model:m", "V"),
    ]
    case = Case(POS, tagged("a", "N"), tagged("b", "N"), *others, text="Dogs")
    assert case.comparison.people == {"pos": ["a", "b"]}
    assert case.differences == []
    assert Case(POS, tagged("a", "N"), *others, text="Dogs").comparison.layers == {}


def test_overlapping_spans_form_one_difference_and_agreed_ones_stay_out_of_it():
    whole = span("Ada joined Acme Labs", "LOC")
    split = marked("b", whole, ACME, span("Labs", "LOC"))
    case = Case([ENTITY], marked("a", whole, LABS), split, marked("c", whole))
    [difference] = case.differences
    assert case.document.text[difference.start : difference.end] == "Acme Labs"
    assert people(difference)[-1] == ["c"]
    case.take(difference, "a")
    case.take(difference, "b")
    assert words(case) == [("Ada joined Acme Labs", "LOC"), ("Acme", "ORG"), ("Labs", "LOC")]
    assert difference.versions[case.deciding.gold.held(difference)].people == ["b"]


def test_spans_that_only_touch_are_separate_differences():
    case = Case([ENTITY], marked("a", Span(0, 2, "PER")), marked("b", Span(2, 3, "PER")))
    assert len(case.differences) == 2


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [({"n": 1}, {"n": 2}, 1), ({"n": 1}, {"n": True}, 1), ({"n": 1}, {"n": 1.0}, 0), ({}, None, 0)],
)
def test_attributes_count(one, other, differ):
    a, b = span("Ada", "PER", attributes=one), span("Ada", "PER", attributes=other)
    assert len(Case([ENTITY], marked("a", a), marked("b", b)).differences) == differ


def test_how_a_span_came_about_does_not_count():
    accepted = span("Ada", "PER", origin="accepted", confidence=0.5)
    case = Case([ENTITY], marked("a", ADA), marked("b", accepted))
    assert case.differences == []
    assert case.gold.spans["entity"][0].origin == "made"


@pytest.fixture
def disputed_end():
    a = marked("a", ADA, ACME, links=[link("Ada", "works_for", "Acme")])
    return Case(LINKED, a, marked("b", ADA, LABS, links=[link("Ada", "works_for", "Acme Labs")]))


def test_an_agreed_relation_comes_with_whichever_end_is_taken_and_moves_with_it(disputed_end):
    case, (ends, _) = disputed_end, disputed_end.differences
    assert links(case) == []
    case.take(ends, "b")
    assert links(case) == [("Ada", "works_for", "Acme Labs")]
    assert case.undecided == []
    case.take(ends, "a")
    assert links(case) == [("Ada", "works_for", "Acme")]
    assert case.undecided == []


def test_a_relation_finds_a_curators_own_span(disputed_end):
    case = Case(LINKED, gold=marked("gold", ADA, span("joined Acme", "ORG"), finished=False))
    case.comparison = disputed_end.comparison
    case.take(case.differences[1], "a")
    assert links(case) == [("Ada", "works_for", "joined Acme")]


def test_a_relation_brings_its_ends_as_its_own_people_gave_them():
    a = marked("a", ADA, ACME, links=[link("Ada", "works_for", "Acme")])
    others = [marked(name, ADA, span("Acme", "LOC"), links=[]) for name in "bc"]
    case = Case(LINKED, a, *others)
    ends, relation = case.differences
    case.take(relation, "a")
    assert links(case) == [("Ada", "works_for", "Acme")]
    assert case.undecided == [ends]

    case.take(ends, "b")
    assert links(case) == []
    assert case.undecided == [relation]
    with pytest.raises(InputError, match="not from PER to LOC"):
        case.take(relation, "a")


def test_a_relation_needs_no_decision_once_its_end_is_turned_down():
    a = marked("a", ADA, ACME, links=[link("Ada", "works_for", "Acme")])
    case = Case(LINKED, a, marked("b", ADA, links=[]))
    ends, relation = case.differences
    case.take(ends, "b")
    assert case.undecided == []
    case.take(ends, "a")
    assert case.undecided == [relation]


@pytest.mark.parametrize(("label", "count"), [("likes", 1), ("knows", 0)])
def test_direction_is_one_difference_unless_the_label_is_symmetric(label, count):
    a = marked("a", ADA, BO, links=[link("Ada", label, "Bo")])
    b = marked("b", ADA, BO, links=[link("Bo", label, "Ada")])
    assert len(Case(LINKED, a, b).differences) == count


def test_a_tree_differs_by_dependent_and_what_would_break_it_is_reopened():
    case = Case(TREE, parsed("a", 0, 0, 1), parsed("b", 1, 1, 1), text="Dogs bark loudly")
    first, second = case.differences
    assert [first.place, second.place] == [(0,), (1,)]
    case.take_rest(given_by("a"))
    case.take(first, "b")
    assert case.said()["dep"] == [(1, "a", 0), (1, "a", 2)]
    assert case.undecided == [second]
    case.take(second, "b")
    case.take(first, "a")
    assert case.said()["dep"] == [(0, "a", 0), (1, "a", 2)]


def test_one_stray_mention_is_one_difference_even_if_it_comes_first():
    mentions = ADA, LABS, SHE, BO
    a = marked("a", *mentions, chains=[["Ada", "She", "Bo"]])
    case = Case(CHAINED, a, marked("b", *mentions, chains=[["Ada", "Acme Labs"], ["She", "Bo"]]))
    assert chains(case) == [["She", "Bo"]]
    assert [one.start for one in case.differences] == [ADA.start, LABS.start]
    case.take(case.differences[0], "a")
    assert chains(case) == [["Ada", "She", "Bo"]]


def test_a_mention_with_disputed_ends_joins_its_chain_when_it_is_taken():
    a = marked("a", ACME, SHE, chains=[["Acme", "She"]])
    case = Case(CHAINED, a, marked("b", LABS, SHE, chains=[["Acme Labs", "She"]]))
    case.take(case.differences[0], "b")
    assert chains(case) == [["Acme Labs", "She"]]
    assert case.undecided == []


def test_label_sets_differ_by_label_and_numbers_by_value():
    layers = [
        {"name": "topics", "kind": "document", "multiple": True, "labels": ["x", "y", "z"]},
        {"name": "score", "kind": "document", "free_text": True, "scale": "interval"},
        {"name": "why", "kind": "document", "free_text": True},
    ]
    a = AnnotationSet("a", labels={"topics": ["x", "y"], "score": ["2.50"], "why": ["2.50"]})
    b = AnnotationSet("b", labels={"topics": ["z", "x"], "score": ["2.5"], "why": ["2.5"]})
    case = Case(layers, a, b)
    assert case.gold.labels == {"topics": ["x"], "score": ["2.5"], "why": []}
    places = [(one.layer, one.place) for one in case.differences]
    assert places == [("topics", ("y",)), ("topics", ("z",)), ("why", ())]


def test_a_retired_label_is_neither_merged_nor_taken():
    case = Case(POS, tagged("a", "X"), tagged("b", "X"), text="Dogs")
    [difference] = case.undecided
    assert case.gold.tags == {"pos": [None]}
    with pytest.raises(InputError, match="'X' is retired"):
        case.take(difference, "a")


def test_a_missing_required_attribute_is_left_to_the_curator():
    layer = ENTITY | {"attributes": [{"name": "sure", "kind": "yes_no", "required": True}]}
    case = Case([layer], marked("a", ADA), marked("b", ADA))
    [difference] = case.undecided
    assert (difference.versions[0].lacks, words(case)) == (["sure"], [])
    case.take(difference, "a")
    assert words(case) == [("Ada", "PER")]


def test_agreed_work_that_breaks_a_constraint_is_merged_only_as_far_as_it_fits():
    case = Case([ENTITY | {"overlap": "none"}], marked("a", ACME, LABS), marked("b", LABS, ACME))
    assert words(case) == [("Acme", "ORG")]
    with pytest.raises(InputError, match="may not overlap"):
        case.take(case.undecided[0], "a")
    cycle = Case(TREE, parsed("a", 1, 0), parsed("b", 1, 0), text="Dogs bark")
    assert (len(cycle.said()["dep"]), len(cycle.undecided)) == (1, 1)


def test_a_refused_version_leaves_gold_as_it_was():
    layers = [ENTITY | {"overlap": "none"}]
    case = Case(layers, marked("a", ACME, LABS), marked("b", span("Labs", "LOC")))
    [difference] = case.differences
    case.take(difference, "b")
    deciding = case.deciding
    deciding.take_rest(given_by("a"))
    with pytest.raises(InputError):
        deciding.take(difference, next(v for v in difference.versions if v.people == ["a"]))
    assert deciding.edits == []
    assert difference.versions[deciding.gold.held(difference)].people == ["b"]


def test_where_gold_differs_from_everyone_that_is_a_difference():
    gold = tagged("gold", "V", "V", finished=False, confidence={"pos": [0.4, 0.9]})
    case = Case(POS, tagged("a", "N", "V"), tagged("b", "N", "V"), text="Dogs bark", gold=gold)
    [difference] = case.undecided
    assert people(difference) == [["a", "b"]]
    assert case.deciding.gold.confidence(difference) == 0.4


def test_a_decision_lapses_when_someone_brings_a_new_version():
    works = [tagged("a", "N", "N"), tagged("b", "V", "V")]
    case = Case(POS, *works, text="Dogs bark")
    case.take_rest(given_by("a"))
    case.comparison = Case(POS, *works, tagged("c", "N", None), text="Dogs bark").comparison
    assert [one.place for one in case.undecided] == [(1,)]


def test_the_majority_is_more_than_half():
    works = [tagged("a", "N", "N"), tagged("b", "N", "N"), tagged("c", "N", "V")]
    case = Case(POS, *works, tagged("d", "V", None), text="Dogs bark")
    case.take_rest(majority)
    assert case.gold.tags == {"pos": ["N", None]}
    assert len(case.undecided) == 1
