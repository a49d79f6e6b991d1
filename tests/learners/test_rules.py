import pytest

from analysis.learners import Rule, rules_model
from analysis.learners.rules import model as rules
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Label, Layer
from tests.learners.documents import quotes_of, tags_of

SPANS = Layer("entity", "span", (Label("A"), Label("B")))
TAGS = Layer("pos", "token", SPANS.labels)


def found(text, *given):
    return quotes_of(rules_model(SPANS, given), Document(text=text))


@pytest.mark.parametrize(
    ("pattern", "text", "quotes"),
    [
        (r"\s*\d+\s*", "😀 12  and 7\n", ["12", "7"]),
        (r"x*|\s+", "a  b", []),
        (r"^\p{Lu}\w+", "Ada ran\nÉmile Zola", ["Ada", "Émile"]),
        (r"(?x) \d{4} - \d{2}  # a month", "in 1998-04", ["1998-04"]),
        (r"(?V1)[\w--\d]+", "ab12", ["ab"]),
        (r"(?:\d{1,3}\.){3}\d{1,3}(?:x{0,5000})", "1.2.3.4", ["1.2.3.4"]),
        (r"\w+", "", []),
    ],
)
def test_patterns(pattern, text, quotes):
    assert found(text, Rule("A", "regex", pattern)) == [(quote, "A") for quote in quotes]


@pytest.mark.parametrize(
    ("phrases", "text", "quotes"),
    [
        ("cat", "cats concat cat, Cat", ["cat"]),
        (" New  York \r\n\nYork", "New\r\n\u00a0York and York", ["New\r\n\u00a0York", "York"]),
        ("New York", "NewYork", []),
        ("O'Neil\nAda", "O’Neil met Ada’s son", ["O’Neil", "Ada"]),
        ("北京", "我在北京住", ["北京"]),
        ("C++\n(a", "C++ (a)", ["C++", "(a"]),
        ("cat", "", []),
    ],
)
def test_phrases(phrases, text, quotes):
    assert found(text, Rule("A", "phrases", phrases)) == [(quote, "A") for quote in quotes]


def test_ignoring_case_keeps_offsets():
    given = Rule("A", "phrases", "STRASSE\nοδός", True), Rule("B", "regex", "paris", True)
    assert found("İİ ﬁn Straße, ΟΔΌΣ PARIS", *given) == [
        ("Straße", "A"),
        ("ΟΔΌΣ", "A"),
        ("PARIS", "B"),
    ]


def test_phrases_follow_given_tokens():
    model = rules_model(SPANS, [Rule("A", "phrases", "a\nc d\nzum\ne f")])
    tokens = [(0, 3), (4, 5), (8, 9), (10, 13), (10, 13), (14, 18)]
    document = Document(text="a-b c x d zum e  f", tokens=tokens)
    assert quotes_of(model, document) == [("zum", "A"), ("e  f", "A")]


def test_the_longest_match_wins_and_then_the_first_rule():
    given = Rule("B", "phrases", "New York\nRome"), Rule("A", "regex", "York City Hall|Rome")
    assert found("New York City Hall, Rome", *given) == [("York City Hall", "A"), ("Rome", "B")]


def test_a_token_layer_tags_the_tokens_wholly_inside_a_match():
    model = rules_model(TAGS, [Rule("A", "regex", r"\w+ing"), Rule("B", "phrases", "as if")])
    assert tags_of(model, Document(text="kingdom going as if")) == [None, "A", "B", "B"]


def test_a_runaway_pattern_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr(rules, "BASE_SECONDS", 0.1)
    model = rules_model(SPANS, [Rule("A", "regex", "b"), Rule("B", "regex", "(a|aa)+$")])
    with pytest.raises(InputError, match=r"rule 2 \(B\): the pattern ran away on document 'd'"):
        model.predict([Document(name="d", text="a" * 80 + "b")], "m")


def test_a_slow_pattern_is_charged_for_the_whole_batch(monkeypatch):
    monkeypatch.setattr(rules, "BASE_SECONDS", 0.1)
    model = rules_model(SPANS, [Rule("A", "regex", "(a|aa)+$")])
    with pytest.raises(InputError, match="ran away"):
        model.predict([Document(text="a" * 20 + "b")] * 5000, "m")


def test_too_many_matches_are_refused(monkeypatch):
    monkeypatch.setattr(rules, "MAX_MATCHES_PER_DOCUMENT", 5)
    with pytest.raises(InputError, match=r"rule 2 \(B\).*more than 5 times"):
        found("a a a", Rule("A", "regex", "a"), Rule("B", "phrases", "a"))


@pytest.mark.parametrize(
    ("kind", "pattern", "cause"),
    [
        ("regex", "(a", "not valid: missing \\)"),
        ("regex", "(?V0)(?V1)a", "not valid"),
        ("regex", "", "is empty"),
        ("regex", "a" * 2001, "at most 2,000 characters"),
        ("regex", "a{100000}", "repeats too much"),
        ("regex", "(?=x|(a{100}){100})", "repeats too much"),
        ("regex", "(?x)a{1 0 0 0 0 0}", "repeats too much"),
        ("regex", "(" * 16 + "a" + ")+" * 16, "repeats too much"),
        ("regex", "(" * 900 + ")" * 900, "nests too deeply"),
        ("regex", "a|(?R)", "cannot call a group"),
        ("phrases", " \n", "no phrases"),
        ("phrases", "a\n" + "b" * 251, "line 2 is longer"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_rule_is_named_with_its_cause(kind, pattern, cause):
    with pytest.raises(InputError, match=rf"rule 2 \(B\): .*{cause}"):
        rules_model(SPANS, [Rule("A", "regex", "a"), Rule("B", kind, pattern)])


@pytest.mark.parametrize(
    ("layer", "given", "message"),
    [
        (SPANS, [Rule("C", "regex", "a")], r"rule 1 \(C\): layer 'entity' has no label 'C'"),
        (SPANS, [], "1 to 200 rules"),
        (SPANS, [Rule("A", "phrases", "a\n" * 600_000)] * 2, "2,000,000 characters in all"),
        (Layer("same", "chain"), [Rule("A", "regex", "a")], "cannot label 'same', a chain layer"),
    ],
)
def test_refusals(layer, given, message):
    with pytest.raises(InputError, match=message):
        rules_model(layer, given)


def test_each_suggestion_names_its_rule_and_has_its_phrase_s_confidence():
    given = [Rule("A", "phrases", "a = 90%\nx = y", name="letters"), Rule("B", "regex", r"\d")]
    [work] = rules_model(SPANS, given).predict([Document(text="a 1 x = y")], "m")
    assert [(span.rule, span.confidence) for span in work.spans["entity"]] == [
        ("letters", 0.9),
        ("rule 2", None),
        ("letters", None),
    ]
    [work] = rules_model(TAGS, given).predict([Document(text="a b 1")], "m")
    assert work.rules == {"pos": ["letters", None, "rule 2"]}
    assert work.confidence == {"pos": [0.9, None, None]}


@pytest.mark.parametrize(("multiple", "labels"), [(False, ["B"]), (True, ["B", "A"])])
def test_a_document_gets_the_label_of_the_first_rule_or_of_each(multiple, labels):
    layer = Layer("topic", "document", SPANS.labels, multiple=multiple)
    model = rules_model(layer, [Rule("B", "tokens", "not [] good"), Rule("A", "phrases", "good")])
    works = model.predict([Document(text="good? not very good"), Document(text="so")], "m")
    assert [work.labels["topic"] for work in works] == [labels, []]
    assert works[0].rules["topic"] == ["rule 1", "rule 2"][: len(labels)]
