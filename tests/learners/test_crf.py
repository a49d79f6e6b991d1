import gzip
import random
from itertools import pairwise, product
from zlib import crc32

import msgspec
import numpy as np
import pytest

from analysis.learners import Rule, bioes, crf, dumps, loads, rules_model, train
from analysis.learners.crf import weights
from analysis.learners.crf.features import HABITUAL, Tokens
from analysis.learners.crf.fitting import MISSING, gradients
from analysis.learners.crf.paths import FORBIDDEN, Batch, Posterior, potentials
from analysis.learners.model import labelled
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Label, Layer
from tests.learners.documents import ENTITY, POS, marked, quotes_of, spaced, tagged, tags_of

LENGTHS, FIRSTS = np.array([4, 3, 3, 1]), np.array([7, 0, 4, 3])
BATCH = Batch(FIRSTS, LENGTHS)
SENTENCES = [slice(first, first + length) for first, length in zip(FIRSTS, LENGTHS, strict=True)]


def chain_of(width):
    chance = np.random.default_rng(0)
    return 2 * chance.normal(size=(LENGTHS.sum(), width)), chance.normal(size=(width + 1,) * 2)


def every_path(scores, moves):
    """The chance of each path through one sentence, by writing them all out."""
    found = {
        path: np.exp(
            sum(scores[n, tag] for n, tag in enumerate(path))
            + sum(moves[move] for move in pairwise([-1, *path, -1]))
        )
        for path in product(range(scores.shape[1]), repeat=len(scores))
    }
    total = sum(found.values())
    return {path: weight / total for path, weight in found.items()}


def test_marginals_are_those_of_brute_force():
    scores, moves = chain_of(3)
    expected = np.zeros_like(scores)
    for own in SENTENCES:
        for path, chance in every_path(scores[own], moves).items():
            expected[own][range(len(path)), path] += chance
    found = Posterior(BATCH, potentials(scores[BATCH.tokens]), np.exp(moves))
    assert found.marginals == pytest.approx(expected[BATCH.tokens])


def test_span_chances_are_those_of_brute_force():
    names = [*bioes.tags_for("X"), "B-Y", "E-Y", "O"]
    scores, moves = chain_of(len(names))
    moves += np.where(bioes.may_follow([*names, "O"]), 0, FORBIDDEN)
    expected = {}
    for own in SENTENCES:
        tokens = [(n, n + 1) for n in range(own.start, own.stop)]
        for path, chance in every_path(scores[own], moves).items():
            for span, _ in bioes.read_spans([names[tag] for tag in path], tokens):
                key = span.start, span.end - 1, span.label
                expected[key] = expected.get(key, 0) + chance
    posterior = Posterior(BATCH, potentials(scores[BATCH.tokens]), np.exp(moves))
    found = {
        (first, last, names[tag][2:]): chance
        for columns in posterior.spans(names, 0.001)
        for first, last, tag, chance in zip(*columns, strict=True)
    }
    assert found == pytest.approx({key: one for key, one in expected.items() if one >= 0.001})
    assert max(last - first for first, last, _ in found) == 3


@pytest.mark.parametrize("missing", [[], [0, 3, 8, 9]])
def test_the_gradient_is_that_of_finite_differences(missing):
    scores, moves = chain_of(3)
    tags = np.arange(len(scores)) ** 3 % 3
    tags[missing] = MISSING

    def loss():
        return -sum(
            np.log(
                sum(
                    chance
                    for path, chance in every_path(scores[own], moves).items()
                    if ((tags[own] == path) | (tags[own] == MISSING)).all()
                )
            )
            for own in SENTENCES
        )

    def differences(numbers):
        found, before = np.zeros_like(numbers), loss()
        for place in np.ndindex(numbers.shape):
            numbers[place] += 1e-6
            found[place] = (loss() - before) / 1e-6
            numbers[place] -= 1e-6
        return found

    by_score, by_move = gradients(BATCH, scores[BATCH.tokens], moves, tags[BATCH.tokens])
    assert by_score == pytest.approx(differences(scores)[BATCH.tokens], abs=1e-5)
    assert by_move == pytest.approx(differences(moves), abs=1e-5)


def test_context_decides_and_untagged_tokens_teach_nothing():
    documents = [
        tagged("the/DT can/NN rusts/VB", "we/PRP can/MD go/VB"),
        tagged("the/ can/ rusts/", "we/PRP can/ go/VB", "the/ can/NN"),
    ]
    model = train(documents, POS, "crf")
    assert tags_of(model, spaced("we can go", "the can")) == ["PRP", "MD", "VB", "DT", "NN"]
    assert dumps(train(documents[::-1], POS, "crf")) == dumps(model)


def test_one_word_is_enough_and_empty_documents_get_empty_answers():
    model = train([tagged("dog/NN"), tagged()], POS, "crf")
    assert tags_of(model, spaced("cat")) == ["NN"]
    assert tags_of(model, Document(text=" ")) == []
    spans = train([marked("Ada Byron", PER=["Ada Byron"])], ENTITY, "crf")
    assert quotes_of(spans, Document(text="Ada Byron")) == [("Ada Byron", "PER")]
    assert quotes_of(spans, Document(text="Ada")) == quotes_of(spans, Document(text="")) == []
    assert spans.predict([], "m") == []


def test_a_very_long_sentence_keeps_its_confidences():
    model = train([tagged("a/A b/B a/A b/B a/A b/B")], POS, "crf")
    [work] = model.predict([spaced("a b " * 2500 + "a")], "m")
    assert work.tags["pos"] == ["A", "B"] * 2500 + ["A"]
    assert min(work.confidence["pos"]) > 0.5


def test_it_reads_upstream_tags_and_follows_their_renaming():
    # Only the rule tells these words apart.
    words = ["".join(letters) for letters in product("bcdfg", "aeiou", "klmn")]
    random.Random(0).shuffle(words)
    drugs = words[::2]
    kinds = Layer("kind", "token", (Label("drug"),))
    rules = rules_model(kinds, [Rule("drug", "phrases", "\n".join(drugs), True)])
    documents = [marked(f"Try {one} now.", X=[one] * (one in drugs)) for one in words[:80]]

    def found(model):
        return [
            quote for one in words[80:] for quote, _ in quotes_of(model, spaced(f"Try {one} now ."))
        ]

    model = loads(dumps(train(documents, ENTITY, "crf", [rules])))
    assert found(model) == drugs[40:] != found(train(documents, ENTITY, "crf"))

    def rename(_, label):
        return label + "2"

    upstream, renamed = (
        type(one)(labelled(one.layer, [name]), one.relabelled(rename), frozenset())
        for one, name in ((rules, "drug2"), (model, "X2"))
    )
    assert found(renamed.fed_by([upstream])) == drugs[40:]


def test_the_rarest_features_give_way_to_the_limit(monkeypatch):
    monkeypatch.setattr(weights, "MAX_WEIGHTS", 300)
    document = tagged(*["the/DT dog/NN"] * 9, *(f"a{n}/DT b{n}/NN" for n in [*range(40)] * 2))
    model = train([document], POS, "crf")
    assert 0 < model.parameters.unpacked()[1].size <= 300
    assert tags_of(model, spaced("the dog")) == ["DT", "NN"]


def test_too_many_tags_are_refused():
    document = tagged(" ".join(f"w/T{n}" for n in range(weights.MAX_TAGS + 1)))
    with pytest.raises(InputError, match="needs 1,001 tags and the CRF has room for 1,000"):
        train([document], POS, "crf")
    assert not crf.ConditionalRandomField.can_help([(document, document.annotations[0])], POS)


FILE = dumps(
    train([marked("We met Ada Byron. So did Bo.", PER=["Ada Byron", "Bo"])], ENTITY, "crf")
)


@pytest.mark.parametrize(
    "change",
    [
        {"tags": []},
        {"tags": ["O"] * 3000},
        {"tags": ["B-PER", "E-PER", "O", "S-ORG"]},
        {"features": []},
        {"habits": [b"", b""]},
        {"present": b"\xff"},
        {"weights": b""},
        {"moves": b"abc"},
        {"reads": [{"layer": "pos", "spans": False, "tags": []}]},
        {"calibration": {"slope": float("nan")}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_damaged_file_is_refused(change):
    content = msgspec.msgpack.decode(gzip.decompress(FILE))
    content["parameters"].update(change)
    with pytest.raises(InputError, match="damaged"):
        loads(gzip.compress(msgspec.msgpack.encode(content)))


def test_a_changed_byte_is_refused_or_harmless():
    content, chance, refused = gzip.decompress(FILE), random.Random(0), 0
    for place in range(0, len(content), 3):
        damaged = bytearray(content)
        damaged[place] = chance.choice([0, 1, 127, 128, chance.randrange(256)])
        try:
            [work] = loads(gzip.compress(damaged)).predict([spaced("So Ada Byron is")], "m")
        except InputError:
            refused += 1
        else:
            assert all(0 <= span.confidence <= 1 for one in work.spans.values() for span in one)
    assert 0 < refused < len(content) / 3


def test_features_are_those_that_saved_models_were_trained_on():
    document = tagged("Ada/A e-mailed/B 1,250/A NASA/B files/A to/B ada@example.org/A", "So/B")
    tokens = Tokens(["pos"])
    tokens.add(document, document.annotations[0])
    columns = tokens.columns()
    columns |= {f"{name}_habit": columns[name] for name in HABITUAL}
    values = np.array(list(tokens.values(columns, {"pos": ["A", "B"]})), "<u4")
    assert crc32(values.tobytes()) == 450679672
