import gzip
import pickle
import random

import msgspec
import pytest

from analysis.learners import Rule, dumps, files, load, loads, rules_model, train
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError
from tests.learners.documents import ENTITY, marked, quotes_of

DOCUMENT = marked("We met Ada Byron in Paris." + " So it is." * 20, PER=["Ada Byron"])
MODEL = train([DOCUMENT], ENTITY, "hmm")
FILE = dumps(MODEL)


def changed(parameters=(), **fields):
    content = msgspec.msgpack.decode(gzip.decompress(FILE)) | fields
    content["parameters"].update(parameters)
    return gzip.compress(msgspec.msgpack.encode(content))


@pytest.mark.parametrize(
    "model", [MODEL, rules_model(MODEL.layer, [Rule("PER", "phrases", "ada byron", True)])]
)
def test_a_model_survives_its_file(model, tmp_path):
    path = tmp_path / "a.model"
    path.write_bytes(dumps(model))
    loaded = load(str(path))
    assert (loaded.learner, loaded.layer) == (model.learner, model.layer)
    assert loaded.trained_on == model.trained_on
    assert quotes_of(loaded, DOCUMENT) == [("Ada Byron", "PER")]
    assert dumps(loaded) == dumps(model)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a Spanwise model"),
        (pickle.dumps({"spanwise_model": 1}), "not a Spanwise model"),
        (gzip.compress(b'{"text": "a corpus"}'), "not a Spanwise model"),
        (FILE[:-10], "damaged"),
        (FILE[:50] + bytes(8) + FILE[58:], "damaged"),
        (changed(spanwise_model=2, layer=None), "has version 2"),
        (changed(learner="oracle"), "no learner 'oracle'"),
        (changed(learner="rules"), "damaged"),
        (changed(layer={"name": "entity", "kind": "span"}), "damaged"),
        (changed(layer={"name": "", "kind": "span"}), "layer name is empty"),
        (changed({"words": ["a"]}), "damaged"),
        (changed({"tags": ["O"] * 3000}), "damaged"),
        (changed({"trigrams": b"abc"}), "damaged"),
        (changed({"emissions": b""}), "damaged"),
        (changed({"own_states": b""}), "damaged"),
        (changed({"calibration": {"slope": float("nan")}}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        loads(data)


def test_a_changed_byte_is_refused_or_harmless():
    content, chance, refused = gzip.decompress(FILE), random.Random(0), 0
    for place in range(len(content)):
        damaged = bytearray(content)
        damaged[place] = chance.choice([0, 1, 2, 3, chance.randrange(256)])
        try:
            loads(gzip.compress(damaged)).predict([Document(text="So Ada is in Rome.")], "m")
        except InputError:
            refused += 1
    assert 0 < refused < len(content)


def test_a_file_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_MODEL_BYTES", 2**20)
    with pytest.raises(InputError, match="at most 1 MB"):
        loads(gzip.compress(bytes(2**22)))


def test_load_names_the_file(tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    with pytest.raises(InputError, match=r"notes\.txt: this is not a Spanwise model"):
        load(str(tmp_path / "notes.txt"))
    with pytest.raises(InputError, match=r"absent: cannot read the model.*built-in models: penn"):
        load(str(tmp_path / "absent"))
