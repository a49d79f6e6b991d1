"""The relation classifier."""

import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from analysis.learners import dumps, loads, train
from analysis.learners.relations import RelationModel, linker
from analysis.learners.relations.candidates import MAX_WINDOW, Reach, choices
from analysis.learners.relations.graph import Graph
from annotator.corpus.document import AnnotationSet, Document, Relation, Span
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.kinds.relations import wrong_ends
from annotator.corpus.scheme import TOKENS, Label, Layer
from tests.learners.damage import refusals, with_parameters
from tests.learners.documents import ENTITY, POS, tagged

LINK = Layer(
    "link",
    "relation",
    (
        Label("founded", sources=("ORG",), targets=("DATE",)),
        Label("works_for", sources=("PER",), targets=("ORG",)),
        Label("married", sources=("PER",), targets=("PER",), symmetric=True),
    ),
    joins="entity",
)
DEPREL = Layer("deprel", "relation", joins=TOKENS, tree="from_root")


def linked(text, *links):
    """From "Acme/ORG grew" and links such as "source label target". A span's id is its word."""
    plain, spans = "", []
    for word in text.split():
        word, _, label = word.partition("/")
        if label:
            spans.append(Span(len(plain), len(plain) + len(word), label, word))
        plain += word + " "
    relations = [Relation(a, b, label) for a, label, b in map(str.split, links)]
    work = AnnotationSet("gold", spans={"entity": spans}, relations={"link": relations})
    return Document(text=plain, annotations=[work])


def news(person, firm, year):
    return [
        linked(f"{firm}/ORG was founded in {year}/DATE .", f"{firm} founded {year}"),
        linked(f"{firm}/ORG was sued in {year}/DATE ."),
        linked(f"{person}/PER works for {firm}/ORG .", f"{person} works_for {firm}"),
        linked(f"{person}/PER criticised {firm}/ORG ."),
        linked(f"{person}/PER married Kim/PER in {year}/DATE .", f"{person} married Kim"),
    ]


NEWS = [
    document
    for names in zip(
        ["Ada", "Bo", "Cy", "Di", "Ed"],
        ["Bolt", "Crux", "Dyno", "Echo", "Flux"],
        range(1901, 1906),
        strict=True,
    )
    for document in news(*names)
]
SPANS = train(NEWS, ENTITY, "hmm")


def learned(documents, layer=LINK):
    return train(documents, layer, "relations", [SPANS])


def predicted(model, document):
    return model.predict([document], "m", document.annotations)[0]


def links_of(model, document):
    found = predicted(model, document).relations[model.layer.name]
    return [f"{one.source} {one.label} {one.target}" for one in found]


@pytest.fixture(scope="module")
def model():
    return learned(NEWS)


def test_the_words_between_decide(model):
    found = [links_of(model, document) for document in news("Zoe", "Acme", 1998)]
    assert found == [["Acme founded 1998"], [], ["Zoe works_for Acme"], [], ["Zoe married Kim"]]


def test_a_symmetric_relation_is_learned_either_way_round():
    def wedding(n):
        return linked(
            f"A{n}/PER married B/PER .", f"A{n} married B" if n % 2 else f"B married A{n}"
        )

    model = learned(map(wedding, range(12)))
    (link,) = predicted(model, wedding(20)).relations["link"]
    assert link.confidence > 0.8


def test_relations_keep_to_a_sentence_if_those_in_training_did(model):
    document = linked("Acme/ORG grew . It was founded in 1998/DATE .")
    assert links_of(model, document) == []
    document.annotations[0].relations["link"] = [Relation("Acme", "1998", "founded")]
    assert links_of(learned([document]), document) == ["Acme founded 1998"]


def test_one_tiny_document_is_enough():
    assert links_of(learned(NEWS[:1]), news("Zoe", "Acme", 1998)[0]) == ["Acme founded 1998"]


def test_predicted_spans_feed_it_and_lower_its_confidence(model):
    (work,) = loads(dumps(model)).predict([Document(text="Bolt was founded in 1902 .")], "m")
    (link,), (firm, year) = work.relations["link"], work.spans["entity"]
    assert (link.source, link.label, link.target) == (firm.id, "founded", year.id)
    (alone,) = predicted(model, news("Zoe", "Bolt", 1902)[0]).relations["link"]
    expected = alone.confidence * firm.confidence * year.confidence
    assert link.confidence == pytest.approx(expected, abs=0.001)


def test_the_order_of_documents_does_not_matter(model):
    assert dumps(learned(NEWS[::-1])) == dumps(model)


def test_span_labels_follow_a_rename():
    plain = Layer("link", "relation", joins="entity")
    model = learned(NEWS, plain)
    names = {("entity", "ORG"): "Firm", ("entity", "DATE"): "ORG", ("link", "founded"): "began"}
    parameters = model.relabelled(lambda *key: names.get(key, key[1]))
    renamed = RelationModel(plain.with_labels(map(Label, parameters.labels)), parameters, set())
    (before,) = predicted(model, linked("Acme/ORG was founded in 1998/DATE .")).relations["link"]
    after = predicted(renamed, linked("Acme/Firm was founded in 1998/ORG .")).relations["link"]
    assert after == [replace(before, label="began")]


WORDS = ["X/PER", "X/ORG", "X/DATE", "X/NEW", "was founded in", "works for", "married", ". So"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=25).map(
    lambda words: linked(re.sub("X", lambda found: f"N{found.start()}", " ".join(words)))
)


@given(TEXTS, st.sampled_from(["", "to_root", "from_root"]))
def test_predictions_obey_the_scheme(model, document, tree):
    layer = replace(model.layer, tree=tree, required=bool(tree))
    work = predicted(RelationModel(layer, model.parameters, set()), document)
    links, spans = work.relations["link"], {span.id: span for span in work.spans["entity"]}
    assert not any(wrong_ends(link, layer, spans) for link in links)
    assert all(link.source != link.target and 0 <= link.confidence <= 1 for link in links)
    pairs = [frozenset((one.source, one.target)) for one in links if one.label == "married"]
    assert len(set(pairs)) == len(pairs)
    assert faults(replace(layer, required=False), work, document) == []


def faults(layer, work, document):
    links = work.relations[layer.name]
    work.relations[layer.name] = [replace(one, id=f"r{n}") for n, one in enumerate(links)]
    return list(KINDS["relation"].unmet(layer, work, document))


@pytest.mark.parametrize("tree", ["to_root", "from_root"])
def test_a_required_tree_is_whole(tree):
    layer = Layer("link", "relation", joins="entity", tree=tree, required=True)
    model = learned([linked("A/X so B/X . Then C/X .", "A to B", "B to C")], layer)
    document = linked("P/X and Q/Y . R/X , S/X or T/Y")
    work = predicted(model, document)
    assert len(work.relations["link"]) == 4
    assert faults(layer, work, document) == []


def parsed(noun, verb):
    document = tagged(f"the/DT {noun}/NN {verb}/VB")
    links = [Relation(1, 0, "det"), Relation(2, 1, "nsubj"), Relation(2, 2, "root")]
    document.annotations[0].relations["deprel"] = links
    return document


@pytest.fixture(scope="module")
def parser():
    documents = [parsed(*words) for words in product(["dog", "cat", "hen"], ["ran", "sat"])]
    return train(documents, DEPREL, "relations", [train(documents, POS, "hmm")])


def test_tokens_are_linked_by_their_tags(parser):
    found = links_of(parser, tagged("the/ cat/ ran/", "the/ hen/ sat/"))
    assert found == ["1 det 0", "2 nsubj 1", "2 root 2", "4 det 3", "5 nsubj 4", "5 root 5"]
    seen = set()
    parser.relabelled(lambda *key: seen.add(key))
    assert ("pos", "NN") in seen


@given(st.lists(st.lists(st.sampled_from(["the/", "dog/", "ran/"]), min_size=1, max_size=8)))
def test_each_sentence_gets_one_whole_tree(parser, sentences):
    document = tagged(*map(" ".join, sentences))
    assert faults(replace(DEPREL, required=True), predicted(parser, document), document) == []


def test_candidates_grow_in_step_with_the_spans():
    document = linked(" ".join(f"N{n}/ORG" for n in range(1000)))
    graph = Graph(document, document.annotations[0], LINK)
    groups = choices(graph, Reach(MAX_WINDOW, True, ""), LINK, lambda *_: True)
    assert sum(map(len, groups)) == 1000 * 2 * MAX_WINDOW - MAX_WINDOW * (MAX_WINDOW + 1)


def test_training_reads_a_bounded_number_of_pairs(model, monkeypatch):
    monkeypatch.setattr(linker, "MAX_PAIRS", 2)
    features = learned(NEWS).parameters.linking.features
    assert 0 < len(features) < len(model.parameters.linking.features) / 2


def test_spans_without_words_are_harmless(model):
    for text in ["     ", "a    "]:
        spans = [Span(2, 3, "ORG", "a"), Span(3, 5, "DATE", "b")]
        document = Document(text=text, annotations=[AnnotationSet("gold", spans={"entity": spans})])
        assert set(links_of(model, document)) <= {"a founded b"}


def test_too_many_labels_are_refused():
    documents = [linked("A/X and B/X", f"A L{n} B") for n in range(linker.MAX_LABELS + 1)]
    with pytest.raises(InputError, match="at most 200 labels, and 'link' uses 201"):
        learned(documents)


@pytest.mark.parametrize(
    "change",
    [
        {"labels": []},
        {"labels": ["founded"]},
        {"labels": ["founded", "married", "other"]},
        {"reach": {"window": 10**9, "crosses_sentences": True, "chooser": ""}},
        {"linking": {"features": ["a"], "table": b""}},
    ],
)
def test_a_damaged_file_is_refused(model, change):
    with pytest.raises(InputError, match="damaged"):
        loads(with_parameters(model, change))


def test_a_changed_byte_is_refused_or_harmless(model):
    assert 0 < refusals(model, Document(text="Bolt was founded in 1901 .")) < 1
