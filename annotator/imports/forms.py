from collections.abc import Mapping as Fields
from dataclasses import dataclass
from typing import Any

from django import forms

from annotator.corpus.authors import GOLD, author_name
from annotator.corpus.document import SPLITS
from annotator.corpus.limits import MAX_NAME_LENGTH
from annotator.corpus.scheme import Layer, Scheme
from annotator.formats import FORMATS, ReadOptions
from annotator.imports.mapping import (
    Destination,
    Mapping,
    fitting_layers,
    in_dependency_order,
    new_layer_name,
    propose_labels,
)
from annotator.imports.tasks import BY_NAME, Survey

SPLIT_CHOICES = [("", "None"), *((split, split) for split in SPLITS)]
# A layer's further labels keep the proposal: the page stays quick, and within the field limit.
MOST_LABELS_SHOWN = 300


class UploadForm(forms.Form):
    """How to read the upload, for the page and the API alike."""

    text_unit = forms.ChoiceField(
        label="In plain text, a document is",
        choices=[("file", "A whole file"), ("paragraph", "A paragraph"), ("line", "A line")],
        required=False,
    )
    format = forms.ChoiceField(
        choices=[("", "Recognise it"), *((name, one.title) for name, one in FORMATS.items())],
        required=False,
    )
    encoding = forms.CharField(
        required=False, max_length=40, widget=forms.TextInput({"placeholder": "Recognise it"})
    )

    def options(self) -> ReadOptions:
        fields = self.cleaned_data
        return ReadOptions(
            format=fields["format"],
            encoding=fields["encoding"],
            text_unit=fields["text_unit"] or "file",
            author=fields.get("author") or GOLD,
        )


class ApiUploadForm(UploadForm):
    author = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    split = forms.ChoiceField(choices=SPLIT_CHOICES, required=False)


class ConfirmForm(forms.Form):
    """The choices on the preview page, apart from the mapping."""

    split = forms.ChoiceField(
        choices=SPLIT_CHOICES,
        required=False,
        help_text="A model can learn from the train split, and be scored on the rest.",
    )
    kind = forms.ChoiceField(
        label="The annotations are",
        choices=[(GOLD, "Gold"), ("person", "A person's work"), ("model", "A model's predictions")],
        required=False,
    )
    name = forms.CharField(
        label="Name of the person or model", required=False, max_length=MAX_NAME_LENGTH
    )

    def __init__(self, survey: Survey, data: Any) -> None:
        super().__init__(data, initial={"split": BY_NAME})
        if survey.named_splits:
            counts = ", ".join(f"{count:,} {split}" for split, count in survey.named_splits.items())
            choices = [(BY_NAME, f"As the files are named: {counts}"), *SPLIT_CHOICES]
            self.fields["split"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        fields = self.cleaned_data
        kind = fields.get("kind") or GOLD
        if kind != GOLD and not fields.get("name"):
            self.add_error("name", f"Name the {kind}.")
        if kind == GOLD and fields.get("name"):
            self.add_error("kind", "Gold has no name. Choose a person or a model, or clear it.")
        fields["author"] = author_name(kind, fields.get("name", ""))  # type: ignore[arg-type]
        return fields


@dataclass
class LabelRow:
    field: str
    name: str
    count: int
    target: str
    known: bool


@dataclass
class LayerRow:
    field: str
    layer: Layer
    count: int
    choices: list[tuple[str, str]]
    target: str
    existing: Layer | None
    labels: list[LabelRow]

    @property
    def changed_labels(self) -> list[LabelRow]:
        """The labels that a manager should look at: renamed, or new to an existing layer."""
        return [
            row for row in self.labels if self.existing and row.name not in self.existing.by_name
        ]

    @property
    def plain_labels(self) -> list[LabelRow]:
        return [
            row for row in self.labels if not self.existing or row.name in self.existing.by_name
        ]


def mapping_rows(
    survey: Survey, scheme: Scheme, fields: Fields[str, Any]
) -> tuple[Mapping, list[LayerRow]]:
    """The mapping as the page's fields have it, and the rows that show it."""
    proposal = survey.proposal(scheme)
    mapping: Mapping = {}
    rows = []
    for number, layer in enumerate(in_dependency_order(survey.scheme)):
        field = f"layer-{number}"
        new = new_layer_name(layer, survey.scheme, scheme)
        choices = {one.name: f"Into {one.name}" for one in fitting_layers(layer, scheme, mapping)}
        choices |= {new: f"Add as a new layer, {new}", "": "Leave out"}
        if layer.joins in survey.scheme.by_name and layer.joins not in mapping:
            choices = {"": f"Left out with {layer.joins}"}
        wishes = (fields.get(field), proposal[layer.name].layer, new, "")
        target = next(wish for wish in wishes if wish in choices)
        existing = scheme.by_name.get(target)
        renamed = propose_labels(layer, existing) if existing else {}
        counts = survey.labels.get(layer.name, {})
        labels = []
        for index, name in enumerate(list(layer.by_name)[:MOST_LABELS_SHOWN] if target else []):
            # The field's name holds the target, so that a new target starts from a new proposal.
            label_field = f"{field}-{existing.id if existing else 0}-{index}"
            to = fields.get(label_field, "").strip() or renamed.get(name, name)
            renamed[name] = to
            known = existing is not None and to in existing.by_name
            labels.append(LabelRow(label_field, name, counts.get(name, 0), to, known))
        if target:
            changes = {name: to for name, to in renamed.items() if name != to}
            mapping[layer.name] = Destination(target, changes)
        total = sum(counts.values())
        rows.append(LayerRow(field, layer, total, list(choices.items()), target, existing, labels))
    return mapping, rows
