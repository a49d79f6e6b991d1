import random
import tracemalloc
from itertools import pairwise
from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.learners import dumps, loads
from analysis.learners import train as train_any
from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.errors import InputError
from tests.learners.documents import ENTITY, POS, marked, quotes_of, spaced, tagged, tags_of


def train(documents, layer, learner="hmm"):
    return train_any(documents, layer, learner)


def test_one_short_document_is_enough():
    model = train([tagged("the/DT dog/NN barked/VBD", "a/DT cat/NN purred/VBD")], POS)
    assert tags_of(model, Document(text="The cow mooed")) == ["DT", "NN", "VBD"]


def test_one_token_is_enough():
    assert tags_of(train([tagged("hi/UH")], POS), spaced("so it goes")) == ["UH"] * 3


def test_the_tag_two_tokens_back_counts():
    model = train([tagged(*["a/A m/M x/P", "b/B m/M x/Q"] * 5)], POS)
    assert tags_of(model, spaced("a m x", "b m x")) == ["A", "M", "P", "B", "M", "Q"]


def test_first_order_looks_only_one_token_back():
    document = tagged(*["a/A x/P", "b/B x/Q", "a/A m/M x/P", "b/B m/M x/Q"] * 5)
    model = loads(dumps(train([document], POS, "hmm1")))
    assert tags_of(model, spaced("a x", "b x")) == ["A", "P", "B", "Q"]
    assert tags_of(model, spaced("a m x"))[-1] == tags_of(model, spaced("b m x"))[-1]


@pytest.mark.parametrize("learner", ["hmm", "hmm1"])
def test_confidence_allows_for_what_changes_between_documents(learner):
    # Within its own document a name always has one label, but its ending only seems to tell which.
    chance = random.Random(0)

    def document():
        name = "".join(chance.choices("abcdefgh", k=7)).title()
        text = f"We saw {name} there. " * 5
        label = chance.choice(["PER", "LOC", "ORG"])
        spans = [Span(start, start + 7, label) for start in range(7, len(text), len(text) // 5)]
        return Document(text=text, annotations=[AnnotationSet("gold", spans={"entity": spans})])

    model = train([document() for _ in range(200)], ENTITY, learner)
    works = model.predict([document() for _ in range(50)], "m")
    confidence = [span.confidence for work in works for span in work.spans["entity"]]
    assert sum(confidence) / 250 == pytest.approx(1 / 3, abs=0.07)


def test_the_order_of_documents_does_not_change_the_calibration():
    documents = [tagged(f"a/A w{n % 3}/T{n % 2} x{n}/A", "a/B") for n in range(9)]
    assert train(documents, POS).parameters == train(documents[::-1], POS).parameters


def test_a_common_word_is_a_context_of_its_own():
    model = train([tagged(*["a/M x/P", "b/M x/Q"] * 30)], POS)
    assert tags_of(model, spaced("a x", "b x")) == ["M", "P", "M", "Q"]


def test_unknown_words_are_tagged_by_suffix_shape_and_other_case():
    seen = "going/G seeing/G eating/G sadly/R badly/R oddly/R 12/N 47/N 3/N zebra/Z zebra/Z zebra/Z"
    model = train([tagged(*seen.split())], POS)
    assert tags_of(model, spaced("flying", "madly", "85", "ZEBRA")) == ["G", "R", "N", "Z"]


def test_a_missing_tag_is_not_learned():
    model = train([tagged(*["the/DT dog/ barks/", "the/ dog/ barks/"] * 20, "dog/NN")], POS)
    assert tags_of(model, spaced("the dog")) == ["DT", "NN"]


@pytest.mark.parametrize(
    "sentence", ["我/P 爱/V 猫/N", "אני/P אוהב/V חתולים/N", "İ/P ß/V 👩‍👩‍👧/N", "मैं/P देखता/V घर/N"]
)
def test_any_script(sentence):
    document = tagged(sentence)
    assert tags_of(train([document], POS), document) == ["P", "V", "N"]


def test_curly_quotes_are_straight_ones():
    curly, straight = tagged("“/Q is/V n’t/R ”/Q"), tagged('"/Q is/V n\'t/R "/Q')
    assert train([curly], POS).parameters == train([straight], POS).parameters
    assert tags_of(train([straight], POS), spaced("n’t", "”")) == ["R", "Q"]


def test_forms_are_what_is_tagged():
    document = Document(text="zum", tokens=[(0, 3), (0, 3)], forms=["zu", "dem"])
    assert tags_of(train([tagged("zu/ADP dem/DET")], POS), document) == ["ADP", "DET"]


def test_spans_are_found_in_new_text():
    documents = [
        marked("We met Ada Byron in Paris today.", PER=["Ada Byron"], LOC=["Paris"]),
        marked("They met Alan Turing in Leeds once.", PER=["Alan Turing"], LOC=["Leeds"]),
    ]
    found = quotes_of(train(documents, ENTITY), Document(text="We met Mary Shelley in Rome once."))
    assert found == [("Mary Shelley", "PER"), ("Rome", "LOC")]


def test_each_tag_has_a_confidence_which_is_even_for_a_toss_up():
    model = train([tagged(*["a/A x/P", "a/A x/Q"] * 30)], POS)
    documents = [spaced("a x"), Document(text=""), spaced("a x", "a x")]
    assert [work.confidence for work in model.predict(documents, "m")] == [
        {"pos": pytest.approx([1, 0.5], abs=0.05)},
        {},
        {"pos": pytest.approx([1, 0.5, 1, 0.5], abs=0.05)},
    ]


def test_a_span_is_as_doubtful_as_its_most_doubtful_part():
    documents = [
        document
        for n in range(100)
        for document in (
            marked(f"We met Ada King Noel today. {n}", PER=[["Ada King Noel", "Ada King"][n % 2]]),
            marked(f"They saw New York City once. {n}", LOC=["New York City"]),
        )
    ]
    works = train(documents, ENTITY).predict(documents[:2], "m")
    [doubtful], [sure] = (work.spans["entity"] for work in works)
    assert doubtful.confidence == pytest.approx(0.5, abs=0.1)
    assert sure.confidence > 0.95
    assert not works[0].confidence


def test_empty_texts_get_empty_answers():
    model = train([marked(""), marked("Ada ran.", PER=["Ada"])], ENTITY)
    documents = [Document(text=text) for text in ("", "Ada ran.", " \n")]
    assert [work.spans for work in model.predict(documents, "model:m")] == [
        {"entity": spans} for spans in ([], [Span(0, 3, "PER", confidence=ANY)], [])
    ]
    assert model.predict(documents[:1], "m") == [AnnotationSet("m", spans={"entity": []})]
    assert model.predict([], "m") == []


@given(st.text("ab C1.\n’猫", min_size=1, max_size=40), st.text(max_size=40), st.data())
def test_any_spans_give_a_model_whose_answers_are_sound(text, other, data):
    text = f"x {text}"
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = [Span(*pair, "XY"[sum(pair) % 2]) for pair in data.draw(st.lists(edges, max_size=6))]
    work = AnnotationSet("gold", spans={"entity": [Span(0, 1, "X"), *spans]})
    model = loads(dumps(train([Document(text=text, annotations=[work])], ENTITY)))
    document = Document(text=other + text)
    found = model.predict([document], "m")[0].spans["entity"]
    starts, ends = zip(*document.tokens, strict=True)
    assert all(span.start in starts and span.end in ends for span in found)
    assert all(0 <= span.confidence == round(span.confidence, 3) <= 1 for span in found)
    assert all(first.end <= second.start for first, second in pairwise(found))


def test_a_sentence_of_thousands_of_tokens():
    document = tagged(" ".join(["the/DT dog/NN barks/VBZ"] * 1500))
    assert tags_of(train([document], POS), document) == ["DT", "NN", "VBZ"] * 1500


def labelled_pairs(labels):
    """A document in which each label marks its own pair of words, and its own single word."""
    names = ["".join(chr(ord("a") + int(digit)) for digit in str(n)) for n in range(labels)]
    text = " ".join(f"see x{name} y{name} and z{name} ." for name in names)
    return marked(text, **{name: [f"x{name} y{name} ", f"z{name} "] for name in names})


def test_hundreds_of_labels_in_bounded_memory():
    document = labelled_pairs(600)
    noise = spaced(" ".join(random.Random(0).choices(["q", "Q7", "%"], k=5000)))
    tracemalloc.start()
    try:
        model = train([document] * 3, ENTITY)
        found = quotes_of(model, document)
        model.predict([noise], "m")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    gold = document.annotations[0].spans["entity"]
    assert found == [(document.text[span.start : span.end - 1], span.label) for span in gold]
    assert peak < 300 * 2**20


def test_common_words_give_way_when_tags_fill_the_states():
    document = tagged(*(f"w{n % 20}/T{n}" for n in range(1900)))
    model = train([document], POS)
    assert len(model.parameters.common_words) == 1
    assert int(tags_of(model, spaced("w7"))[0][1:]) % 20 == 7


def test_too_many_tags_are_refused():
    with pytest.raises(InputError, match="needs 2,101 tags and the HMM has room for 2,000"):
        train([labelled_pairs(700)], ENTITY)


def test_addresses_and_long_numbers_are_not_kept():
    document = tagged("ada@example.org/A https://example.org/a/A 555-0100/N 42/N")
    assert train([document], POS).parameters.words == ["000-0000", "42", "<e-mail>", "<url>"]
