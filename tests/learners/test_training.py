import pytest

from analysis.learners import can_learn, dumps, example, train
from annotator.corpus.document import AnnotationSet, Document, Span, text_hash
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Label, Layer
from tests.learners.documents import ENTITY, POS, marked, spaced, tagged


def work(author, **fields):
    return AnnotationSet(author, tags={"pos": ["NN"]}, **fields)


@pytest.mark.parametrize(
    ("sets", "chosen"),
    [
        ([work("ada"), work("gold")], "gold"),
        ([work("bo"), work("ada"), work("gold", finished=False)], "ada"),
        ([work("ada", drafts=["pos"]), AnnotationSet("bo"), work("zo"), work("model:a")], "zo"),
        ([work("person:gold"), work("ada")], "ada"),
        ([work("model:a")], None),
    ],
)
def test_the_example_is_gold_or_the_first_person_who_finished(sets, chosen):
    found = example(Document(text="dog", annotations=sets), "pos")
    assert (found and found.author) == chosen


def test_without_gold_the_example_is_the_person_nearest_the_others():
    def chosen(field, **answers):
        sets = [AnnotationSet(name, **{field: {"x": one}}) for name, one in answers.items()]
        return example(Document(text="a b c", annotations=sets), "x").author

    assert chosen("tags", ada=[*"XXX"], bo=[*"XYY"], cy=[*"YYY"]) == "bo"
    span = [Span(0, 1, "X")]
    assert chosen("spans", ada=[], bo=span, cy=span) == "bo"
    assert chosen("spans", ada=span, bo=[], cy=[]) == "bo"
    assert chosen("labels", ada=["X"], bo=["Y"], cy=["Z"]) == "ada"


def test_a_model_records_the_documents_that_it_learned_from():
    model = train(iter([tagged("dog/NN"), spaced("unread"), tagged("cat/NN")]), POS, "hmm")
    assert model.trained_on == {text_hash("dog"), text_hash("cat")}
    assert model.learner == "hmm"


def test_the_order_of_documents_does_not_change_the_model():
    documents = [tagged("the/D dog/N"), tagged("cats/N purr/V")]
    assert dumps(train(documents, POS)) == dumps(train(documents[::-1], POS))


def test_the_layer_has_every_label_and_no_project_ids():
    layer = Layer("pos", "token", (Label("VB", colour="#112233", id=4),), id=9)
    expected = Layer("pos", "token", (Label("VB", colour="#112233"), Label("NN")))
    assert train([tagged("dog/NN")], layer).layer == expected


def test_a_renamed_model_writes_to_its_new_layer():
    model = train([tagged("dog/NN")], POS)
    renamed = model.renamed("tag")
    assert renamed.predict([spaced("dog")], "m") == [
        AnnotationSet("m", tags={"tag": ["NN"]}, confidence={"tag": [pytest.approx(1, abs=0.01)]})
    ]
    assert model.layer.name == "pos"
    with pytest.raises(InputError, match="layer name is empty"):
        model.renamed(" ")


def test_what_can_be_learned():
    others = [Layer("lemma", "token", free_text=True), Layer("link", "relation")]
    assert [can_learn(layer) for layer in (POS, ENTITY, *others)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("documents", "layer", "learner", "message"),
    [
        ([], POS, "auto", "nothing to learn from"),
        ([tagged("dog/")], POS, "auto", "nothing to learn from"),
        ([tagged("dog/NN")], Layer("pos", "span"), "auto", "nothing to learn from"),
        ([marked("a b")], ENTITY, "hmm", "nothing to learn from"),
        ([marked("a b", X=[" "])], ENTITY, "hmm", "no 'entity' span has a token"),
        ([], POS, "oracle", "no learner 'oracle'.*auto, hmm"),
        ([], Layer("topic", "document"), "hmm", "'hmm' cannot learn the document layer"),
        ([], Layer("lemma", "token", free_text=True), "auto", "no learner can learn the free-text"),
        (
            [Document(name="d", text="a b", annotations=[work("a")])],
            POS,
            "hmm",
            "'d'.*for 2 tokens",
        ),
    ],
)
def test_refusals(documents, layer, learner, message):
    with pytest.raises(InputError, match=message):
        train(documents, layer, learner)
