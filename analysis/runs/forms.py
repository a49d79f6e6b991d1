from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.http import Http404

from analysis.learners import LEARNERS
from analysis.learners.hmm.adapting import has_penn_tags
from analysis.rules.storing import rule_layers
from analysis.runs.examples import TRAINING_SETS, learnable_layers
from analysis.runs.tasks import feeders, start_penn, start_rules, start_training
from annotator.corpus.scheme import Layer
from annotator.documents.reading import project_documents
from annotator.models import Job, Project


def penn_layers(project: Project) -> list[Layer]:
    return [layer for layer in learnable_layers(project) if has_penn_tags(layer)]


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    blind_percent = forms.IntegerField(
        label="Documents without suggestions, in per cent",
        help_text="Picked at random, and the same for everyone. They show how far suggestions "
        "sway people.",
        min_value=0,
        max_value=100,
    )

    class Meta:
        model = Project
        fields = ["learns", "uncertain_first", "blind_percent"]
        labels = {
            "learns": "Learn from finished work",
            "uncertain_first": "Serve the least certain documents first",
        }
        help_texts = {
            "uncertain_first": "Models learn faster, but the labelled documents are then no fair "
            "sample of the rest."
        }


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
    reads = forms.ChoiceField(
        label="Build on",
        required=False,
        help_text="A model of the spans that this layer joins, or of tags that may help it.",
    )

    def __init__(
        self, project: Project, data: Any = None, learner: str = "", **kwargs: Any
    ) -> None:
        layers = learnable_layers(project)
        if learner in LEARNERS:
            layers = list(filter(LEARNERS[learner].fits, layers))
        super().__init__(layers, data, auto_id="train-%s", **kwargs)
        asked = str((data or self.initial).get("layer"))
        self.chosen = self.layers.get(asked) or next(iter(layers), None)
        if not project_documents(project).filter(split="train").exists():
            others = [one for one in TRAINING_SETS.items() if one[0] != "train"]
            _offer(self.fields["training_set"], others)
        names = [str(one) for one in feeders(project, self.chosen)] if self.chosen else []
        _offer(self.fields["reads"], [("", "No other model"), *zip(names, names, strict=True)])


def _offer(field: Any, choices: list[Any]) -> None:
    field.choices = choices


def run_form(kind: str, project: Project, data: Any) -> tuple[LayerForm, Callable[..., Job]]:
    """The form for a kind of run, and the function that starts it from the form's fields."""
    if kind == "auto" or kind in LEARNERS:
        return TrainingForm(project, data, kind), partial(start_training, learner=kind)
    if kind == "penn":
        return LayerForm(penn_layers(project), data), start_penn
    if kind == "rules":
        return LayerForm(rule_layers(project), data), start_rules
    raise Http404
