from collections.abc import Callable
from typing import Any

from django import forms
from django.http import Http404

from analysis import learners
from analysis.rules.storing import rule_layers
from analysis.runs.tasks import TRAINING_SETS, start_penn, start_rules, start_training
from annotator.corpus.presets import PRESETS
from annotator.corpus.scheme import Layer
from annotator.documents.reading import project_documents
from annotator.models import Job, Project


def learnable_layers(project: Project) -> list[Layer]:
    return [
        layer for layer in project.scheme.layers if learners.can_learn(layer) and not layer.retired
    ]


def penn_layers(project: Project) -> list[Layer]:
    """The token layers whose labels are mostly Penn tags, whatever either is called now."""
    penn = PRESETS["penn"].scheme.layer("pos").by_name.keys()
    return [
        layer
        for layer in learnable_layers(project)
        if layer.kind == "token"
        and 2 * sum(bool(penn & {one.name, *one.former}) for one in layer.labels)
        > len(layer.labels)
    ]


class LayerForm(forms.Form):
    """A choice among `layers`, which cleans to the layer itself."""

    layer = forms.ChoiceField()

    def __init__(self, layers: list[Layer], data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.layers = {layer.name: layer for layer in layers}
        _offer(self.fields["layer"], [(name, name) for name in self.layers])

    def clean_layer(self) -> Layer:
        return self.layers[self.cleaned_data["layer"]]


class TrainingForm(LayerForm):
    training_set = forms.ChoiceField(label="Learn from", choices=list(TRAINING_SETS.items()))

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(learnable_layers(project), data, auto_id="train-%s")
        if not project_documents(project).filter(split="train").exists():
            others = [one for one in TRAINING_SETS.items() if one[0] != "train"]
            _offer(self.fields["training_set"], others)


def _offer(field: Any, choices: list[Any]) -> None:
    field.choices = choices


def run_form(kind: str, project: Project, data: Any) -> tuple[LayerForm, Callable[..., Job]]:
    """The form for a kind of run, and the function that starts it from the form's fields."""
    if kind == "hmm":
        return TrainingForm(project, data), start_training
    if kind == "penn":
        return LayerForm(penn_layers(project), data), start_penn
    if kind == "rules":
        return LayerForm(rule_layers(project), data), start_rules
    raise Http404
