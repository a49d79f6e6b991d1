"""The HMM that starts from `penn`."""

import pytest
from msgspec.structs import replace

from analysis.learners import LEARNERS, dumps, load, loads, train
from annotator.corpus.document import text_hash
from annotator.corpus.presets import PRESETS
from annotator.corpus.scheme import Label
from annotator.formats import read_corpus
from tests.learners.documents import POS, spaced, tagged, tags_of
from tests.shared import shared

PENN = PRESETS["penn"].scheme.layer("pos").numbered()


def adapt(layer, *sentences):
    return train([tagged(*sentences)], layer, "hmm-penn")


def tags(model, sentence):
    return " ".join(tags_of(model, spaced(sentence)))


def test_it_knows_what_penn_does_and_has_seen_what_penn_has():
    model = loads(dumps(adapt(POS, "Dogs/NNS bark/VBP")))
    assert tags(model, "She quickly sold his older car .") == "PRP RB VBD PRP$ JJR NN ."
    assert model.trained_on == load("penn").trained_on | {text_hash("Dogs bark")}


def test_a_few_examples_change_a_convention_and_a_word():
    sentence = "We drove to town with the landlord ."
    assert tags(load("penn"), sentence) == "PRP VBD IN NN IN DT NN ."
    model = adapt(
        PENN,
        "I/PRP went/VBD to/TO the/DT landlord/NNP",
        "Send/VB it/PRP to/TO the/DT landlord/NNP",
        "The/DT landlord/NNP talks/VBZ to/TO me/PRP",
        "Give/VB it/PRP to/TO the/DT landlord/NNP",
    )
    assert tags(model, sentence) == "PRP VBD TO NN IN DT NNP ."


def test_examples_can_make_every_capitalised_noun_a_name():
    sentence = "We read the Report and the report ."
    names = ["Plan", "Date", "Price", "Letter", "Payment", "Question", "Issue", "Problem"]
    plain, changed = (
        adapt(PENN, *(f"a/DT {name}/{tag}" for name in names), "a/DT dog/NN " * 50)
        for tag in ("NN", "NNP")
    )
    assert tags(plain, sentence) == "PRP VBD DT NN CC DT NN ."
    assert tags(changed, sentence) == "PRP VBD DT NNP CC DT NN ."


def test_renamed_merged_and_removed_labels():
    kept = [one for one in PENN.labels if one.name not in ("NN", "NNS", "JJR")]
    layer = replace(PENN, id=1, labels=(*kept, Label("noun", former=("NN", "NNS"))))
    model = adapt(layer, "It/PRP is/VBZ red/JJ")
    assert tags(model, "The older dogs ate the cake") == "DT JJ noun VBD DT noun"
    assert model.layer.by_name.keys() == layer.by_name.keys()


def test_another_tagset_through_what_the_examples_show():
    model = adapt(POS, "The/det old/adj dog/noun chased/verb a/det cat/noun ./mark")
    assert tags(model, "Every government needs bigger ideas !") == "det noun verb adj noun mark"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("the/DT dog/NN", True), ("the/det dog/noun", False), ("我/PRP 爱/VV 猫/NN", False)],
)
def test_auto_tries_it_for_penn_tags_on_english(sentence, expected):
    document = tagged(sentence)
    assert LEARNERS["hmm-penn"].can_help([(document, document.annotations[0])], POS) == expected


def test_it_beats_both_penn_and_scratch_on_a_new_domain():
    corpus = read_corpus([shared("data/formats/conll/sec-filings/FIN3.txt")])
    (_, second, short), layer = corpus.documents, corpus.scheme.layer("pos")

    def right(model):
        gold = second.annotations[0].tags["pos"]
        return sum(a == b for a, b in zip(gold, tags_of(model, second), strict=True))

    others = load("penn"), train([short], layer, "hmm")
    assert right(train([short], layer, "hmm-penn")) > max(map(right, others))
