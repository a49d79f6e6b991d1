"""The reports. Encoded as JSON, they are what `--json` and the API give."""

from msgspec import Struct


class Figure(Struct, omit_defaults=True, frozen=True, gc=False):
    """A value, with its 95% interval where it has one, or the reason that there is no value."""

    value: float | None
    low: float | None = None
    high: float | None = None
    undefined: str | None = None


class Pair(Struct, gc=False):
    """Two people, `a` before `b` by name, on the documents that both finished."""

    a: str
    b: str
    documents: int
    measures: dict[str, Figure]


class Count(Struct, frozen=True):
    """What a figure rests on: so many tokens, documents, spans, relations or mentions."""

    items: int
    unit: str


class Person(Struct, gc=False):
    """One person against the rest, on the documents that they share with anyone."""

    author: str
    finished: int
    documents: int
    measures: dict[str, Figure]


class LabelAgreement(Struct):
    label: str
    # How often it was given in all finished work, and on the documents that are compared.
    annotations: int
    compared: int
    measures: dict[str, Figure]


class Confusion(Struct, gc=False):
    """How many times two people gave these labels at one place. Null is nothing marked.

    With two annotators, `a` is the label of the first by name. With more, the order means nothing.
    """

    a: str | None
    b: str | None
    count: int


class AttributeAgreement(Struct):
    attribute: str
    # The spans or relations that two or more people made alike.
    items: int
    measures: dict[str, Figure]


class Agreement(Struct):
    layer: str
    # Those finished by two or more people.
    documents: int
    # Everyone who finished the layer on any document.
    annotators: int
    # The tokens, documents, or distinct spans, relations or mentions compared.
    items: int
    # The headline measure comes first.
    measures: dict[str, Figure]
    # What each measure rests on.
    counts: dict[str, Count]
    # How many times two people agreed at one place, and how many they differed in each way.
    comparisons: dict[str, int]
    attributes: list[AttributeAgreement]
    # The commonest comes first, in both.
    labels: list[LabelAgreement]
    confusions: list[Confusion]
    people: list[Person]
    pairs: list[Pair]


class LabelScore(Struct):
    label: str
    gold: int
    predicted: int
    correct: int
    measures: dict[str, Figure]


class RelaxedScore(Struct):
    correct: int
    # These count for half.
    partial: int
    measures: dict[str, Figure]


class Score(Struct):
    layer: str
    documents: int
    gold: int
    predicted: int
    correct: int
    # The headline measure comes first.
    measures: dict[str, Figure]
    # The commonest in gold comes first.
    labels: list[LabelScore]
    # For spans: the scores under each of the looser ways to match.
    relaxed: dict[str, RelaxedScore] = {}
