"""Rules that people write: regular expressions and phrase lists."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from operator import itemgetter
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from analysis.learners.model import Model
from analysis.learners.rules.patterns import Pattern
from analysis.learners.rules.phrases import PhraseList
from analysis.learners.text import Stretch, longest_first
from annotator.corpus.document import Document, Span
from annotator.corpus.errors import InputError, located
from annotator.corpus.limits import check_name
from annotator.corpus.scheme import Layer

MAX_RULES = 200
MAX_RULES_LENGTH = 2_000_000


class Rule(Struct):
    label: str
    kind: Literal["regex", "phrases"]
    # A regular expression, or phrases, one a line.
    pattern: str
    ignore_case: bool = False


class Rules(Struct):
    rules: list[Rule]


_MATCHERS: dict[str, type[Pattern | PhraseList]] = {"regex": Pattern, "phrases": PhraseList}


class RulesModel(Model):
    learner = "rules"
    parameters_type = Rules

    def __init__(self, layer: Layer, parameters: Rules, trained_on: frozenset[str]) -> None:
        super().__init__(layer, parameters, trained_on)
        self._rules = parameters.rules
        _check_rules(self._rules, layer)
        self._matchers = []
        for index, rule in enumerate(self._rules):
            with self._naming(index):
                check_name(rule.label, "the label")
                if not layer.free_text:
                    layer.label(rule.label)
                self._matchers.append(_MATCHERS[rule.kind](rule.pattern, rule.ignore_case))

    def answers(self, documents: Sequence[Document]) -> Iterator[list[Any]]:
        found: list[list[Stretch]] = [[] for _ in documents]
        for index, matcher in enumerate(self._matchers):
            label = self._rules[index].label
            with self._naming(index):
                for matches, ranges in zip(found, matcher.find(documents), strict=True):
                    matches.extend((start, end, label) for start, end in ranges)
        return map(_spans if self.layer.kind == "span" else _tags, documents, found)

    def _naming(self, index: int) -> AbstractContextManager[None]:
        return located(f"rule {index + 1} ({self._rules[index].label[:50]})")


def rules_model(layer: Layer, rules: Sequence[Rule]) -> Model:
    return RulesModel(layer, Rules([replace(rule) for rule in rules]), frozenset())


def _check_rules(rules: list[Rule], layer: Layer) -> None:
    if layer.kind not in ("token", "span"):
        raise InputError(
            f"rules are for token and span layers, and {layer.name!r} is a {layer.kind} layer"
        )
    if not 1 <= len(rules) <= MAX_RULES:
        raise InputError(f"a model has 1 to {MAX_RULES} rules, not {len(rules):,}")
    if sum(len(rule.pattern) for rule in rules) > MAX_RULES_LENGTH:
        raise InputError(f"a model's rules hold at most {MAX_RULES_LENGTH:,} characters in all")


def _spans(document: Document, matches: list[Stretch]) -> list[Span]:
    return [Span(*match) for match in longest_first(matches, len(document.text))]


def _tags(document: Document, matches: list[Stretch]) -> list[str | None]:
    """A tag for each token that lies wholly inside a match."""
    tokens = document.tokenize()[0]
    covered = (
        (bisect_left(tokens, (start,)), bisect_right(tokens, end, key=itemgetter(1)), label)
        for start, end, label in matches
    )
    tags: list[str | None] = [None] * len(tokens)
    for first, past, label in longest_first(covered, len(tokens)):
        tags[first:past] = [label] * (past - first)
    return tags
