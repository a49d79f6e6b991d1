"""Argument components."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.learners import dumps, loads, train
from analysis.learners.arguments import MAX_LABELS, ArgumentModel
from analysis.learners.arguments.roles import Chain, Roles
from analysis.learners.linear import Weights, pack
from analysis.learners.prose import Prose
from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Label, Layer
from tests.learners.damage import refusals, with_parameters
from tests.learners.documents import ENTITY, marked, quotes_of, spaced

TOPICS = ["trams", "parks", "schools", "libraries", "markets", "bridges"]


def essay(topic):
    claim, premise = f"we should fund {topic}", f"many people use {topic} daily"
    text = f"This note is about {topic}. Therefore, {claim} because {premise}. Thanks for reading."
    return marked(text, Claim=[claim], Premise=[premise])


def learned(*documents):
    return train(documents, ENTITY, "arguments")


@pytest.fixture(scope="module")
def model():
    return learned(*map(essay, TOPICS))


def test_clauses_lose_their_connectives_and_full_stops(model):
    assert quotes_of(model, essay("harbours")) == [
        ("we should fund harbours", "Claim"),
        ("many people use harbours daily", "Premise"),
    ]


def test_whole_sentences_stay_whole():
    def report(topic):
        premise, claim = f"Use of {topic} rose, because fares fell.", f"So {topic} work, we think."
        return marked(f"We studied {topic}. {premise} {claim}", Premise=[premise], Claim=[claim])

    model = learned(*map(report, TOPICS))
    assert model.parameters.edges.cues == []
    assert quotes_of(model, report("ferries")) == [
        ("Use of ferries rose, because fares fell.", "Premise"),
        ("So ferries work, we think.", "Claim"),
    ]


def test_a_component_may_run_over_sentences():
    def story(topic):
        premise = f"We tried {topic}. They worked well."
        return marked(f"Hello all. {premise} Goodbye now.", Premise=[premise])

    found = quotes_of(learned(*map(story, TOPICS)), story("ferries"))
    assert found == [("We tried ferries. They worked well.", "Premise")]


def test_one_tiny_document_is_enough():
    model = learned(marked("Trams are good.", Claim=["Trams are good."]))
    found = quotes_of(model, Document(text="Parks are good. Buses are good."))
    assert found == [("Parks are good.", "Claim"), ("Buses are good.", "Claim")]


def test_documents_without_components_may_fill_a_fold():
    model = learned(essay("trams"), marked("Nothing is argued here."), marked(""))
    assert [label for _, label in quotes_of(model, essay("trams"))] == ["Claim", "Premise"]


def test_the_order_of_documents_does_not_matter(model):
    assert dumps(learned(*map(essay, reversed(TOPICS)))) == dumps(model)


def test_a_multiword_token_is_not_cut(model):
    document = spaced("Therefore , we should fund trams because many people use trams daily .")
    document.forms = document.words()
    document.tokens[6:8] = [(document.tokens[6][0], document.tokens[7][1])] * 2
    spans = model.predict([document], "m")[0].spans["entity"]
    assert spans
    assert all(one.end <= other.start for one, other in pairwise(spans))


@given(st.lists(st.sampled_from([*essay("trams").words(), "\n\n", "(", "😀", "Thanks"])))
def test_spans_are_whole_tokens_in_order(model, words):
    document = Document(text=" ".join(words))
    spans = model.predict([document], "m")[0].spans["entity"]
    starts, ends = ({token[side] for token in document.tokens} for side in (0, 1))
    assert all(one.start in starts and one.end in ends and one.start < one.end for one in spans)
    assert all(one.end <= other.start for one, other in pairwise(spans))
    assert all(0 <= one.confidence <= 1 for one in spans)


def test_posteriors_are_sums_over_every_path():
    chance = np.random.default_rng(0)
    scores, lifts = chance.normal(size=(3, 4)), chance.normal(size=(4, 4))
    emissions = Weights([f"stem {word}" for word in "abc"], pack(scores))
    found = Chain(Roles(emissions, pack(lifts)), 3).posteriors(
        Prose(spaced("a", "b", "c")), [(0, 1), (1, 2), (2, 3)]
    )
    expected = np.zeros((3, 3))
    for path in product(range(3), repeat=3):
        emitted = sum(scores[state, unit] + scores[state, -1] for unit, state in enumerate(path))
        expected[range(3), path] += np.exp(emitted + sum(map(lifts.item, pairwise([3, *path, 3]))))
    assert found == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=1e-5)


def test_labels_follow_a_merge(model):
    layer = Layer("entity", "span", (Label("Unit"),))
    merged = ArgumentModel(layer, model.relabelled(lambda *_: "Unit"), frozenset())
    assert [label for _, label in quotes_of(merged, essay("harbours"))] == ["Unit", "Unit"]


def test_auto_tries_it_on_long_spans_only():
    long, short = essay("trams"), marked("We met Ada Byron.", PER=["Ada Byron"])
    assert not ArgumentModel.can_help([(short, short.annotations[0])], ENTITY)
    assert train([long], ENTITY).learner == "arguments"


def test_what_cannot_be_learned_is_refused():
    with pytest.raises(InputError, match="no 'entity' span has a token"):
        learned(marked("a   b", Claim=["  "]))
    spans = [Span(2 * n, 2 * n + 1, f"L{n}") for n in range(MAX_LABELS + 1)]
    work = AnnotationSet("gold", spans={"entity": spans})
    with pytest.raises(InputError, match="at most 50 labels, and 'entity' uses 51"):
        learned(Document(text="a " * len(spans), annotations=[work]))


def test_a_model_survives_its_file(model):
    documents = [essay("harbours")]
    assert loads(dumps(model)).predict(documents, "m") == model.predict(documents, "m")


@pytest.mark.parametrize(
    "change",
    [
        {"labels": []},
        {"labels": ["Claim"]},
        {"labels": ["Claim", "Other"]},
        {"calibration": {"slope": float("nan")}},
    ],
)
def test_a_damaged_file_is_refused(model, change):
    with pytest.raises(InputError, match="damaged"):
        loads(with_parameters(model, change))


def test_a_changed_byte_is_refused_or_harmless(model):
    assert 0 < refusals(model, essay("harbours")) < 1
