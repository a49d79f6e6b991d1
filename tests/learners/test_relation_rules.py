import re

import pytest
from msgspec.structs import replace

from analysis.learners import Rule, dumps, loads, rules_model
from analysis.learners.rules import model as rules
from analysis.learners.rules.presets import PRESETS as RULES
from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.errors import InputError
from annotator.corpus.presets import PRESETS

ENTITY, RELATION = PRESETS["entities"].scheme.layers
NAMES = rules_model(
    ENTITY, [Rule("ORG", "phrases", "Acme\nZenith"), Rule("PER", "regex", "Ada|Bo")]
)
DATES = rules_model(ENTITY, [RULES["dates"].rule("DATE")])


def model_of(*patterns, layer=RELATION, upstream=(NAMES, DATES)):
    given = [Rule(label, "relation", pattern) for label, pattern in patterns]
    return rules_model(layer, given, upstream)


def facts(model, text, given=()):
    [work] = model.predict([Document(text=text)], "m", given)
    words = {span.id: text[span.start : span.end] for span in work.spans[model.layer.joins]}
    links = work.relations[model.layer.name]
    return [f"{one.label}({words[one.source]}, {words[one.target]})" for one in links]


def test_a_pattern_joins_the_spans_of_several_models_and_survives_its_file():
    model = loads(dumps(model_of(("founded", "<source ORG> was founded in <target DATE>"))))
    assert facts(model, "Acme was founded in 1998") == ["founded(Acme, 1998)"]
    [work] = model.predict([Document(text="Acme was founded in 1998")], "m")
    marks = [*work.spans["entity"], *work.relations["relation"]]
    assert [mark.rule for mark in marks] == ["rule 1", "dates", "rule 1"]


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        ("In <target> , <source> began", "In 1998, Acme began. 1999, Zenith began", ["Acme, 1998"]),
        (
            "<source> ... in <target>",
            "Zenith says that Acme, as Ada knows, began in 1998",
            ["Acme, 1998"],
        ),
        (
            "<source> []* in <target>",
            "Zenith and Acme began in 1998",
            ["Zenith, 1998", "Acme, 1998"],
        ),
        ("<source> ... <target>", "We like Acme. It was 1998.", []),
        ("<source> . It was <target>", "We like Acme. It was 1998.", ["Acme, 1998"]),
        (
            "<source> [tag=VBD] in <target>",
            "Ada began in 1990. Acme began in 1998.",
            ["Acme, 1998"],
        ),
        ("<source> <target>", "", []),
    ],
)
def test_patterns(pattern, text, found):
    assert facts(model_of(("founded", pattern)), text) == [f"founded({one})" for one in found]


def test_given_spans_stand_in_for_the_upstream_models():
    given = AnnotationSet("gold", spans={"entity": [Span(0, 3, "FAC"), Span(7, 11, "DATE")]})
    for upstream in ((), (NAMES, DATES)):
        model = model_of(("founded", "<source FAC> of <target>"), upstream=upstream)
        assert facts(model, "Inn of yore", [given]) == ["founded(Inn, yore)"]


def test_two_spans_get_the_first_relation_that_the_scheme_allows():
    model = model_of(
        ("related_to", "<source ORG|PER> and <target PER>\n<target> and <source>"),
        ("owns", "<source> and <target>"),
        ("part_of", "<source> and <target>"),
    )
    assert facts(model, "Ada and Bo; Acme and Bo; Acme and Zenith") == [
        "related_to(Ada, Bo)",
        "owns(Acme, Zenith)",
    ]


def test_a_tree_gets_no_second_parent_and_no_cycle():
    layer = replace(RELATION, tree="to_root")
    patterns = "<source> , <target>", "<source> []* <target>", "<target> []* <source>"
    model = model_of(*(("part_of", one) for one in patterns), layer=layer)
    assert facts(model, "Acme, Zenith, Acme") == ["part_of(Acme, Zenith)", "part_of(Zenith, Acme)"]


def test_cues_make_the_spans_that_an_argument_link_joins():
    argument, link = PRESETS["arguments"].scheme.layers
    cues = rules_model(
        argument, [RULES["conclusions"].rule("Claim"), RULES["reasons"].rule("Premise")]
    )
    pattern = "<target Claim> ,? because <source Premise>"
    model = model_of(("supports", pattern), layer=link, upstream=[cues])
    text = "Therefore we should walk because it is cheap."
    assert facts(model, text) == ["supports(it is cheap, we should walk)"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("<source ORG> began", "mark both spans"),
        ("<ORG> began in <DATE>", "column 1: a span is <source> or <target>"),
        ("<source> in <source>", "a pattern has one <source>"),
        ("<source ORG FAC> in <target>", "this < needs its >"),
        ("<source Org> in <target>", "layer 'entity' has no label Org. Did you mean ORG?"),
        ("<source PER> in <target>", "the source of founded is one of: ORG, FAC"),
    ],
)
def test_an_error_says_what_to_do(pattern, message):
    with pytest.raises(InputError, match=re.escape(message)):
        model_of(("founded", pattern))


def test_a_pattern_that_pairs_everything_is_stopped(monkeypatch):
    monkeypatch.setattr(rules, "BASE_SECONDS", 0.05)
    model = model_of(("part_of", "<source> []* <target>"), upstream=())
    given = AnnotationSet("", spans={"entity": [Span(n, n + 1, "ORG") for n in range(0, 6000, 2)]})
    with pytest.raises(InputError, match=r"rule 1 \(part_of\): the pattern ran away"):
        facts(model, "a " * 3000, [given])
