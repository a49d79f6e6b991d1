"""The built-in model, and scores on public corpora."""

import gzip
import re
from operator import itemgetter

import numpy as np
import pytest
from msgspec import msgpack

from analysis.learners import BUILT_IN, dumps, load, train
from annotator.corpus.document import Document
from annotator.formats import read_corpus
from tests.learners.documents import tags_of
from tests.shared import shared


def corpus(path):
    return read_corpus([shared(f"data/{path}")])


@pytest.fixture(scope="module")
def penn():
    return load("penn")


def test_penn_tags_raw_text(penn):
    document = Document(text="She didn’t e-mail Zorblat’s 3 reports to ada@example.org.")
    assert " ".join(tags_of(penn, document)) == "PRP VBD RB VB NNP POS CD NNS IN ADD ."
    assert penn.layer.name == "pos"


def test_penn_holds_no_address_or_phone_number(penn):
    private = re.compile(r"\w@\w|://|www\.|\.com\b|[1-9].*\d.*\d")
    assert not list(filter(private.search, penn.parameters.words))


def test_penn_is_what_its_command_makes():
    ewt = corpus("ud-ewt/train.conllu.gz")
    made = dumps(train(ewt.documents, ewt.scheme.layer("xpos"), "hmm").renamed("pos"))
    # zlib and MessagePack may each pack the same content in more than one way.
    shipped = BUILT_IN["penn"].read_bytes()
    assert msgpack.decode(gzip.decompress(made)) == msgpack.decode(gzip.decompress(shipped))


def assert_calibrated(judged, within):
    """Each fifth of the predictions, in order of confidence, is about as right as it says."""
    ranked = np.array(sorted(judged, key=itemgetter(0)))
    for fifth in np.array_split(ranked, 5):
        confidence, right = fifth.mean(axis=0)
        assert confidence == pytest.approx(right, abs=within)


def test_penn_accuracy_and_confidence(penn):
    documents = corpus("ud-ewt/dev.conllu.gz").documents
    works = penn.predict(documents, "m")
    gold = [tag for document in documents for tag in document.work_of("gold").tags["xpos"]]
    found = [tag for work in works for tag in work.tags["pos"]]
    right = [a == b for a, b in zip(gold, found, strict=True)]
    assert np.mean(right) >= 0.939
    confidence = [one for work in works for one in work.confidence["pos"]]
    assert_calibrated(zip(confidence, right, strict=True), within=0.05)


def test_entity_f1_and_confidence():
    training, documents = corpus("uner-ewt/train.iob2.gz"), corpus("uner-ewt/dev.iob2").documents
    model = train(training.documents, training.scheme.layer("entity"), "hmm")
    gold, found = (
        {
            (n, span.start, span.end, span.label): span.confidence
            for n, work in enumerate(sets)
            for span in work.spans["entity"]
        }
        for sets in ([one.annotations[0] for one in documents], model.predict(documents, "m"))
    )
    assert 2 * len(gold.keys() & found) / (len(gold) + len(found)) >= 0.66
    assert_calibrated([(confidence, key in gold) for key, confidence in found.items()], within=0.1)
