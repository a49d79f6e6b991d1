import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.learners import Rule, dumps, loads, rules_model, train
from analysis.learners.rules import model as rules
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Label, Layer
from tests.learners.documents import POS, quotes_of, spaced, tagged

SPANS = Layer("entity", "span", (Label("A"), Label("B")))
TEXT = "Dr. Ada Byron didn’t pay $5 in 1843. Unbothered, NASA flew a B-52 to New York."


def found(pattern, text=TEXT, ignore_case=False):
    document = Document(text=text) if isinstance(text, str) else text
    model = rules_model(SPANS, [Rule("A", "tokens", pattern, ignore_case)])
    return [quote for quote, _ in quotes_of(model, document)]


@pytest.mark.parametrize(
    ("pattern", "quotes"),
    [
        ("(Mr. | Dr.) <[shape=Xx]+>", ["Ada Byron"]),
        ("New York | Ada", ["Ada", "New York"]),
        ('"New York"\n\n  in <[]>  ', ["1843", "New York"]),
        ("didn't <[]>", ["pay"]),
        ("“$” [shape=d]", ["$5"]),
        ("<[shape=X]> flew", ["NASA"]),
        ("B-52", ["B-52"]),
        ("[prefix=Un suffix=ed|ing]", ["Unbothered"]),
        (r"[word=/1[89]\d\d/|pay]", ["pay", "1843"]),
        ("[shape=Xx word!=Ada|Byron|Unbothered]{2}", ["New York"]),
        ("^ <[]>", ["Dr.", "Unbothered"]),
        ("<[]> . $", ["1843", "York"]),
        ("1843 . []", []),
        ("pay ... <[shape=d]> .", ["1843"]),
        ("NASA ... Ada", []),
        ("[tag=VB*] [tag=DT]", ["flew a"]),
        ("to <[tag=NNP]{1,}>", ["New York"]),
        ("ada", []),
        ("Zed?", []),
    ],
)
def test_patterns(pattern, quotes):
    assert found(pattern) == quotes


def test_ignoring_case_leaves_shapes_alone():
    assert found("DR. <[prefix=a shape=Xx] [word=/BY.*/]>", ignore_case=True) == ["Ada Byron"]
    assert found("[word=ada shape=x]", ignore_case=True) == []


def test_a_word_matches_as_one_token_or_as_several():
    assert found("don't", spaced("I don't")) == found("don't", "I don't") == ["don't"]


def test_context_may_be_shared_and_an_empty_text_has_no_match():
    assert found("[] <[]> []", "a b c d") == ["b", "c"]
    assert found("[]*", "") == []


# Each is a token pattern over the words a, b and c, with the same as an expression over letters.
_PARTS = st.recursive(
    st.sampled_from([("a", "a"), ("b", "b"), ("[]", "."), ("[word!=a]", "[^a]")]),
    lambda parts: st.one_of(
        st.tuples(parts, parts, st.sampled_from(["", "|"])).map(
            lambda x: (f"({x[0][0]} {x[2]} {x[1][0]})", f"(?:{x[0][1]}{x[2]}{x[1][1]})")
        ),
        st.tuples(parts, st.sampled_from(["?", "*", "+", "{2}", "{1,2}", "{2,}"])).map(
            lambda x: (f"({x[0][0]}){x[1]}", f"(?:{x[0][1]}){x[1]}")
        ),
    ),
    max_leaves=4,
)


@given(_PARTS, _PARTS, _PARTS, st.text("abc", min_size=1, max_size=7))
def test_matches_are_those_of_a_regular_expression(before, middle, after, letters):
    expected, start = [], 0
    while start < len(letters):
        ends = [
            end
            for end in range(start + 1, len(letters) + 1)
            if re.fullmatch(f".*{before[1]}", letters[:start])
            and re.fullmatch(middle[1], letters[start:end])
            and re.match(after[1], letters[end:])
        ]
        expected += [(2 * start, 2 * end - 1) for end in ends[-1:]]
        start = max(ends, default=start + 1)
    model = rules_model(SPANS, [Rule("A", "tokens", f"{before[0]} <{middle[0]}> {after[0]}")])
    [work] = model.predict([spaced(" ".join(letters))], "m")
    assert [(span.start, span.end) for span in work.spans["entity"]] == expected


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("a (b", "column 3: this ( needs its )"),
        ("a\n[shape=x", "line 2, column 1: this [ needs its ]"),
        ("<a", "this < needs its >"),
        ("a)", 'column 2: ) closes no (. For the sign itself, write ")"'),
        ('"a', 'this " is never closed'),
        ('a ""', "these quotes are empty"),
        ("()", "these brackets are empty"),
        ("a |", "| needs something on each side"),
        ("+ 44", "+ has nothing to repeat"),
        ("a{x}", "a count is written {2}"),
        ("a{3,2}", "a count runs upwards"),
        ("a{5000}", "from at most 1,000"),
        ("$ [shape=d]", 'For the sign itself, write "$"'),
        ("tag=NN", "a test goes in square brackets: [tag=NN]"),
        ("[NN]", "a test is written as tag=NN"),
        ("[tag=NN & word=a]", "Put a space between two"),
        ("[pos=NN]", "there is no test 'pos': use word, shape, prefix, suffix, tag"),
        ("[word=]", "a value is missing"),
        ("[shape=Xxxx]", "Did you mean Xx?"),
        ("[shape=dddd]", "Did you mean d?"),
        ("[shape=B-52]", "Did you mean X-d?"),
        ("a [tag=nnp]", "column 8: the built-in tagger has no tag nnp. Did you mean NNP?"),
        ("[tag=Q*]", "has no tag Q*. It has "),
        ("[word=/(/]", "column 7: the pattern is not valid: missing )"),
        ("[suffix=/a/]", "only word takes a /regular expression/"),
        ("Mr | Mrs <[]>", "a choice needs round brackets"),
        ("<a> <b>", "a pattern has one < >"),
        ("(<a>)", "cannot go inside brackets"),
        ("<source A> b", "<source> is for relation layers"),
        ("(" * 30 + "a" + ")" * 30, "nest at most 20 deep"),
        ("a " * 1001, "at most 2,000 characters"),
        (" ", "the pattern is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_says_where_and_what_to_do(pattern, message):
    with pytest.raises(InputError, match=re.escape(message)):
        found(pattern)


@given(st.lists(st.sampled_from([*'[]()<>{}|?*+"^$=!/\\,2a \n', "word", "shape", "..."])))
def test_any_text_is_a_pattern_or_is_refused(pieces):
    with suppress(InputError):
        assert set(" ".join(found("".join(pieces), "a 2 a")).split()) <= {"a", "2"}


@pytest.mark.parametrize(
    ("kind", "pattern", "text"),
    [
        ("tokens", "a | a []* b", "a " * 5000),
        ("tokens", "(([]?){1000}){1000}", "a " * 5000),
        ("tokens", "[word=/(a|aa)+/]", "a" * 80 + "b"),
        ("phrases", "\n".join("a" * n for n in range(1, 250)), "a" * 50_000),
        ("clause_cues", "so", "so ( " * 5000),
    ],
    ids=lambda value: value[:12],
)
def test_a_runaway_of_any_kind_is_stopped_and_named(monkeypatch, kind, pattern, text):
    monkeypatch.setattr(rules, "BASE_SECONDS", 0.05)
    model = rules_model(SPANS, [Rule("A", kind, pattern, name="slow")])
    with pytest.raises(InputError, match=r"rule 1 \(slow\): the pattern ran away on document 'd'"):
        model.predict([Document(name="d", text=text, sentences=[(0, len(text))])], "m")


@pytest.fixture
def own_tags():
    tagger = train([tagged("the/D old/ADJ dog/N1 saw/V cats/N2")], POS, "lexicon")
    return rules_model(SPANS, [Rule("A", "tokens", "[tag=ADJ]? [tag=N*]", tagger="pos")], [tagger])


def test_a_model_file_holds_the_tagger_that_its_rules_read(own_tags):
    document = Document(text="the old dog saw cats")
    assert quotes_of(loads(dumps(own_tags)), document) == [("old dog", "A"), ("cats", "A")]
    assert len(own_tags.trained_on) == 1
    penn = rules_model(SPANS, [Rule("A", "tokens", "[tag=JJ]")])
    assert quotes_of(loads(dumps(penn)), document) == [("old", "A")]
    assert not rules_model(SPANS, [Rule("A", "tokens", "old")]).upstream


def test_rules_without_their_tagger_say_so(own_tags):
    with pytest.raises(InputError, match="no upstream model predicts that"):
        rules_model(SPANS, own_tags.rules)
    with pytest.raises(InputError, match="no upstream model gives the rules their 'pos' tags"):
        quotes_of(own_tags.fed_by([]), Document(text="dog"))


def test_tags_in_a_pattern_follow_renames(own_tags):
    names = {"ADJ": "an adjective", "N1": "singular", "A": "B"}
    [rule] = own_tags.relabelled(lambda _, label: names.get(label, label)).rules
    assert (rule.label, rule.pattern) == ("B", '[tag="an adjective"]? [tag=singular|N2]')
