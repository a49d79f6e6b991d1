import gzip
import random
from itertools import pairwise

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from analysis.learners import dumps, loads, train
from analysis.learners.classifier import ngrams
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Label, Layer
from annotator.formats import read_corpus
from tests.shared import shared

ONE = Layer("topic", "document")
SEVERAL = replace(ONE, multiple=True)
RATING = replace(ONE, scale="ordinal", labels=tuple(map(Label, ["low", "mid", "high"])))
NUMBER = replace(ONE, scale="interval", free_text=True)
PETS = [
    ("dogs bark", "dog"),
    ("a dog barked", "dog"),
    ("cats purr", "cat"),
    ("a cat purred", "cat"),
]


def learn(layer, rows):
    documents = [
        Document(name="d", text=text, annotations=[AnnotationSet("gold", labels={"topic": labels})])
        for text, *labels in rows
    ]
    return loads(dumps(train(documents, layer, "classifier")))


def predict(model, *texts):
    return model.predict([Document(text=text) for text in texts], "m")


def answers(model, *texts):
    return [work.labels["topic"] for work in predict(model, *texts)]


def plain_ngrams(text):
    tokens = regex.findall(r"[猫狗]|[a-zé0-9]+|\S", text.lower())
    found = [*tokens, *(f"{a} {b}" for a, b in pairwise(tokens))]
    triples = ("".join(tokens[n : n + 3]) for n in range(len(tokens) - 2))
    found += [one for one in triples if set(one) <= set("猫狗")]
    found += [word[:size] for word in tokens for size in (3, 5) if len(word) > size]
    return found + [f"ends {word[-3:]}" for word in tokens if len(word) > 3]


@pytest.mark.parametrize("at_once", [1, 10**6])
def test_tf_idf_is_scikit_learns(at_once, monkeypatch):
    monkeypatch.setattr(ngrams, "CHARACTERS_AT_ONCE", at_once)
    texts = [
        "The cats sat, the CAT sat.",
        "",
        "猫狗猫猫 cats狗!",
        "café 42\ncattle battle",
        " ",
        "sat",
    ]
    counts = ngrams.count_ngrams(texts)
    matrix = ngrams.Vocabulary.of(counts, 1000).weighted(counts)
    found = matrix.scores(np.eye(matrix.width, matrix.width + 1, dtype=np.float32))
    expected = TfidfVectorizer(analyzer=plain_ngrams, sublinear_tf=True).fit_transform(texts)
    assert matrix.width == expected.shape[1]
    assert found.T @ found == pytest.approx((expected @ expected.T).toarray(), abs=1e-6)


def test_hashes_stay_those_that_files_hold():
    expected = [1019846, 1039222, 1113966, 1179863, 1790077, 1918457]
    assert ngrams.count_ngrams(["Spanwise 猫"]).columns.tolist() == expected


def test_a_handful_of_documents_is_enough():
    assert answers(learn(ONE, PETS), "Barking dogs", "PURRING") == [["dog"], ["cat"]]


@pytest.mark.parametrize(
    ("good", "bad", "new"),
    [
        ("这本书非常好看", "质量太差很失望", ["电影好看", "让人失望"]),
        ("อาหารอร่อยมาก", "บริการแย่ที่สุด", ["ขนมอร่อย", "ห้องแย่"]),
        ("सेवा अच्छी है", "खाना ख़राब था", ["अच्छी फ़िल्म", "ख़राब फ़िल्म"]),
        ("so 😀", "so 😡", ["😀😀", "well😡"]),
    ],
)
def test_any_script(good, bad, new):
    assert answers(learn(ONE, [(good, "+"), (bad, "-")]), *new) == [["+"], ["-"]]


def test_no_label_is_an_answer():
    model = learn(ONE, [*PETS, ("tax is due",), ("pay the tax",)])
    dog, tax = predict(model, "dogs bark", "tax")
    assert (dog.labels, len(dog.confidence["topic"])) == ({"topic": ["dog"]}, 1)
    assert (tax.labels, tax.confidence) == ({"topic": []}, {})


def test_several_labels():
    model = learn(SEVERAL, [*PETS, ("cats purr and dogs bark", "cat", "dog"), ("tax is due",)])
    found = predict(model, "dogs bark and cats purr", "a dog barked", "tax is due")
    assert [work.labels["topic"] for work in found] == [["cat", "dog"], ["dog"], []]
    assert [len(work.confidence.get("topic", ())) for work in found] == [2, 1, 0]


def test_a_rating_may_lie_between_those_seen():
    model = learn(RATING, [("awful", "low"), ("superb", "high"), ("unrated",)] * 5)
    assert answers(model, "awful", "awful superb", "superb") == [["low"], ["mid"], ["high"]]


@pytest.mark.parametrize(("scale", "middle"), [("ordinal", "2"), ("interval", "5"), ("ratio", "5")])
def test_the_scale_decides_what_lies_between(scale, middle):
    layer = replace(ONE, scale=scale, labels=tuple(map(Label, ["0", "1", "2", "5", "10"])))
    assert answers(learn(layer, [("awful", "0"), ("superb", "10")]), "other") == [[middle]]


def test_a_number_keeps_to_its_bounds_and_has_no_confidence():
    rows = [("cold", "-9.5"), ("mild", "1"), ("hot", "30")] * 30
    cold, mild, hot = predict(learn(replace(NUMBER, minimum=-2, maximum=4), rows), *dict(rows))
    assert [float(work.labels["topic"][0]) for work in (cold, mild, hot)] == pytest.approx(
        [-2, 1, 4], abs=0.15
    )
    assert not cold.confidence
    assert answers(learn(NUMBER, [("a", "1"), ("b", "1"), ("c", "5")]), "z") == [["2"]]


@pytest.mark.parametrize("layer", [ONE, SEVERAL, replace(RATING, labels=RATING.labels[::2])])
def test_confidence_is_the_share_that_is_right(layer):
    chance = random.Random(0)

    def row():
        cue, other = chance.sample(["low", "high"], 2)
        noise = " ".join(f"w{chance.randrange(500)}" for _ in range(8))
        return f"{cue} {noise}", cue if chance.random() < 0.75 else other

    model = learn(layer, [row() for _ in range(1500)])
    texts, truth = zip(*(row() for _ in range(1500)), strict=True)
    judged = [
        (sure, label == right)
        for work, right in zip(predict(model, *texts), truth, strict=True)
        for label, sure in zip(work.labels["topic"], work.confidence.get("topic", ()), strict=True)
    ]
    sure, right = np.mean(judged, axis=0)
    assert sure == pytest.approx(right, abs=0.06)


@pytest.mark.parametrize("layer", [ONE, SEVERAL])
def test_merged_labels_are_given_once(layer):
    model = learn(layer, [*PETS, ("cats purr and dogs bark", "cat", "dog")[: 2 + layer.multiple]])
    layer = replace(layer, labels=(Label("pet"),))
    merged = type(model)(layer, model.relabelled(lambda *_: "pet"), model.trained_on)
    assert answers(merged, "cats purr and dogs bark") == [["pet"]]


def test_the_order_of_documents_does_not_change_the_model():
    assert dumps(learn(ONE, PETS)) == dumps(learn(ONE, PETS[::-1]))


@given(st.sampled_from([ONE, SEVERAL, replace(ONE, scale="ratio"), NUMBER]), st.text(), st.text())
def test_any_one_document_is_enough(layer, text, other):
    model = learn(layer, [(text, "3")])
    assert answers(model, other, "") == [["3"], ["3"]]
    assert predict(model) == []


@pytest.mark.parametrize(
    ("layer", "rows", "message"),
    [
        (NUMBER, [("a", "many")], "document 'd'.*takes a number, and not 'many'"),
        (NUMBER, [("a", "nan")], "takes a number"),
        (ONE, [("a",)], "nothing to learn"),
        (ONE, [("a", str(n)) for n in range(501)], "501 labels.*room for 500"),
        (replace(ONE, free_text=True), [("a", "b")], "cannot learn"),
    ],
)
def test_refusals(layer, rows, message):
    with pytest.raises(InputError, match=message):
        learn(layer, rows)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layer", [ONE, SEVERAL, replace(ONE, scale="interval"), NUMBER])
def test_a_changed_byte_is_refused_or_harmless(layer):
    content = gzip.decompress(dumps(learn(layer, [("a", "1"), ("b", "2")])))
    chance, refused = random.Random(0), 0
    for place in range(content.index(b"parameters"), len(content)):
        damaged = bytearray(content)
        damaged[place] = chance.choice([0, 1, 127, 255, chance.randrange(256)])
        try:
            [work] = predict(loads(gzip.compress(damaged)), "a b")
            assert all(0 <= one <= 1 for one in work.confidence.get("topic", ()))
        except InputError:
            refused += 1
    assert refused


def test_several_labels_do_not_suit_a_layer_of_one():
    content = msgpack.decode(gzip.decompress(dumps(learn(SEVERAL, PETS))))
    del content["layer"]["multiple"]
    with pytest.raises(InputError, match="damaged"):
        loads(gzip.compress(msgpack.encode(content)))


def test_genres_at_least_as_well_as_scikit_learn():
    documents = read_corpus([shared("data/ud-ewt/dev.conllu.gz")]).documents
    rows = [(one.text, one.name.split("-")[0]) for one in documents]
    texts, truth = zip(*rows[1::2], strict=True)
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    peer = make_pipeline(tfidf, LogisticRegression(C=30)).fit(*zip(*rows[::2], strict=True))
    found = np.ravel(answers(learn(ONE, rows[::2]), *texts))
    assert np.mean(found == truth) >= peer.score(texts, truth)
