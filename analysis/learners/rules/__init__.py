"""Rules that people write: regular expressions and phrase lists."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import islice
from operator import itemgetter
from time import thread_time
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from analysis.learners.model import Model, Prediction, Rename
from analysis.learners.rules.clock import Clock
from analysis.learners.rules.phrases import PlainText, read_phrases
from analysis.learners.text import Stretch, longest_first
from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.errors import InputError, located
from annotator.corpus.limits import check_name
from annotator.corpus.patterns import Pattern
from annotator.corpus.scheme import Layer

MAX_RULES = 200
MAX_RULES_LENGTH = 2_000_000
MAX_MATCHES_PER_DOCUMENT = 1_000_000
# The processor time that one pattern may take over one batch of documents.
BASE_SECONDS = 1.0
SECONDS_PER_CHARACTER = 2e-6


class Rule(Struct):
    label: str
    kind: Literal["regex", "phrases"]
    # A regular expression, or phrases, one a line.
    pattern: str
    ignore_case: bool = False


class Rules(Struct):
    rules: list[Rule]


_MATCHERS: dict[str, Any] = {"regex": Pattern, "phrases": read_phrases}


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

    def relabelled(self, rename: Rename) -> Rules:
        return Rules(
            [replace(one, label=rename(self.layer.name, one.label)) for one in self._rules]
        )

    def answers(
        self, documents: Sequence[Document], inputs: Sequence[AnnotationSet]
    ) -> Iterator[Prediction]:
        characters = sum(len(document.text) for document in documents)
        seconds_left = [BASE_SECONDS + SECONDS_PER_CHARACTER * characters] * len(self._rules)
        answer = _spans if self.layer.kind == "span" else _tags
        for document in documents:
            yield Prediction(answer(document, self._matches(document, seconds_left)))

    def _matches(self, document: Document, seconds_left: list[float]) -> list[Stretch]:
        """Every rule's matches, in the rules' order. Each is charged for the time that it takes."""
        plain_text = cache(partial(PlainText, document))
        matches: list[Stretch] = []
        for index, matcher in enumerate(self._matchers):
            label, started = self._rules[index].label, thread_time()
            with self._naming(index):
                if isinstance(matcher, Pattern):
                    ranges = matcher.find(document, seconds_left[index])
                else:
                    clock = Clock(seconds_left[index], document.name)
                    found = matcher.find(plain_text(matcher.ignore_case), clock)
                    ranges = (one[:2] for one in found)
                ranges = islice(ranges, MAX_MATCHES_PER_DOCUMENT + 1)
                matches.extend((start, end, label) for start, end in ranges)
                if len(matches) > MAX_MATCHES_PER_DOCUMENT:
                    raise InputError(
                        f"the rules match document {document.name!r} more than "
                        f"{MAX_MATCHES_PER_DOCUMENT:,} times"
                    )
            seconds_left[index] -= thread_time() - started
        return matches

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
