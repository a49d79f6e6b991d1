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


class Agreement(Struct):
    layer: str
    # Those finished by two or more people.
    documents: int
    # Everyone who finished the layer on any document.
    annotators: int
    # The tokens, documents, or distinct spans or relations compared.
    items: int
    # The headline measure comes first.
    measures: dict[str, Figure]
    pairs: list[Pair]


class LabelScore(Struct):
    label: str
    gold: int
    predicted: int
    correct: int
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
