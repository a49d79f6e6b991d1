"""The built-in model, and scores on public corpora."""

import gzip
import re

import pytest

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
    # Builds of zlib may pack the same content differently.
    assert gzip.decompress(made) == gzip.decompress(BUILT_IN["penn"].read_bytes())


def test_penn_accuracy(penn):
    documents = corpus("ud-ewt/dev.conllu.gz").documents
    gold = [tag for document in documents for tag in document.work_of("gold").tags["xpos"]]
    found = [tag for work in penn.predict(documents, "m") for tag in work.tags["pos"]]
    assert sum(a == b for a, b in zip(gold, found, strict=True)) / len(gold) >= 0.939


def test_entity_f1():
    training, documents = corpus("uner-ewt/train.iob2.gz"), corpus("uner-ewt/dev.iob2").documents
    model = train(training.documents, training.scheme.layer("entity"))
    gold, found = (
        {(n, s.start, s.end, s.label) for n, work in enumerate(sets) for s in work.spans["entity"]}
        for sets in ([one.annotations[0] for one in documents], model.predict(documents, "m"))
    )
    assert 2 * len(gold & found) / (len(gold) + len(found)) >= 0.66
