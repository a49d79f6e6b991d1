"""What a layer's annotators were asked to do."""

from analysis.publishing.prose import TASKS, quoted
from analysis.publishing.table import Cell, Table
from annotator.corpus.layer_types import WORDS
from annotator.corpus.scheme import TOKENS, Attribute, Layer

# A scheme's descriptions are what a reader came for, so they may run over pages.
_MOST_LABELS = 200
_VALUES = {"yes_no": "Yes or no", "number": "A number", "text": "Free text"}


def description(layer: Layer) -> list[str]:
    """Paragraphs. A setting at its default may only be one that a file did not give."""
    plain = Layer("", layer.kind)
    settings = [
        f"{WORDS[name][value]}."
        for name in WORDS
        if name in layer.type.choices and (value := getattr(layer, name)) != getattr(plain, name)
    ]
    if layer.joins:
        ends = "tokens" if layer.joins == TOKENS else f"the spans of {quoted(layer.joins)}"
        settings.append(f"It joins {ends}.")
    task = " ".join([f"Annotators {TASKS[layer.type.name]}.", *settings])
    return [text for text in (layer.description, task) if text]


def label_names(layer: Layer) -> list[str]:
    """Where there is no more to say of them."""
    if _is_described(layer):
        return []
    more = len(layer.labels) - _MOST_LABELS
    return [*list(layer.by_name)[:_MOST_LABELS], *[f"… and {more:,} more"] * (more > 0)]


def labels(layer: Layer) -> Table | None:
    if not _is_described(layer):
        return None
    width = 3 if any(one.example for one in layer.labels) else 2
    rows: list[list[Cell]] = [
        [one.name + " (retired)" * one.retired, *[one.description, one.example][: width - 1]]
        for one in layer.labels
    ]
    headings = ["Label", "Description", "Example"][:width]
    return Table("scheme", "Labels", "In the scheme's order.", headings, rows, _MOST_LABELS)


def attributes(layer: Layer) -> Table | None:
    if not layer.attributes:
        return None
    rows: list[list[Cell]] = [
        [one.name, _values(one), ", ".join(one.labels) or "All labels", one.description]
        for one in layer.attributes
    ]
    width = 4 if any(one.description for one in layer.attributes) else 3
    headings = ["Attribute", "Values", "Asked of", "Description"][:width]
    caption = f"Further questions about each {layer.kind}."
    return Table("scheme-attributes", "Attributes", caption, headings, [r[:width] for r in rows])


def _is_described(layer: Layer) -> bool:
    return any(one.description or one.example for one in layer.labels)


def _values(attribute: Attribute) -> str:
    return _VALUES.get(attribute.kind) or ", ".join(attribute.choices)
