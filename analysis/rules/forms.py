from typing import Any

from django import forms

from analysis import learners
from analysis.models import StoredRule
from analysis.rules.storing import as_rule, rule_layers
from analysis.runs.forms import LayerForm, _offer
from annotator.corpus.errors import InputError, listing
from annotator.corpus.scheme import Layer
from annotator.models import Project


class PatternForm(forms.Form):
    """What a rule matches. A valid form has the `rule`, unsaved."""

    kind = forms.ChoiceField(
        label="Match", choices=[("phrases", "A list of phrases"), ("regex", "A regular expression")]
    )
    pattern = forms.CharField(
        label="Phrases, one a line, or the expression",
        widget=forms.Textarea({"rows": 3, "spellcheck": "false", "class": "mono"}),
    )
    ignore_case = forms.BooleanField(label="Ignore letter case", required=False)

    def make_rule(self, project: Project, layer: Layer, label_id: int) -> None:
        fields = {name: self.cleaned_data[name] for name in PatternForm.base_fields}
        self.rule = StoredRule(project=project, layer=layer.id, label=label_id, **fields)
        if self.rule.kind == "regex" and "\n" in self.rule.pattern:
            self.add_error("pattern", "An expression is one line. Add a rule for each, or use |.")
            return
        try:
            learners.rules_model(layer, [as_rule(self.rule, layer)])
        except InputError as error:
            self.add_error("pattern", error.cause)


class RuleForm(PatternForm):
    """The page's form, with the labels of every layer in one list."""

    label = forms.ChoiceField()
    field_order = ["label"]

    def __init__(self, project: Project, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, auto_id="rule-%s", initial=initial)
        self.project = project
        groups = [
            (layer.name, [(f"{layer.id}.{id}", name) for name, id in _labels(layer).items()])
            for layer in rule_layers(project)
        ]
        _offer(self.fields["label"], groups)

    def clean(self) -> None:
        if not self.errors:
            layer_id, label_id = map(int, self.cleaned_data["label"].split("."))
            self.make_rule(self.project, self.project.scheme.by_id[layer_id], label_id)


class NamedRuleForm(PatternForm, LayerForm):
    """The API's form, which names the layer and the label."""

    label = forms.CharField(strip=False)
    field_order = ["layer", "label"]

    def __init__(self, project: Project, data: Any) -> None:
        LayerForm.__init__(self, rule_layers(project), data)
        self.project = project

    def clean(self) -> None:
        if self.errors:
            return
        layer, label = self.cleaned_data["layer"], self.cleaned_data["label"]
        if label in (labels := _labels(layer)):
            self.make_rule(self.project, layer, labels[label])
        else:
            self.add_error("label", f"Choose one of: {listing(labels)}.")


def _labels(layer: Layer) -> dict[str, int]:
    return {label.name: label.id for label in layer.labels if not label.retired}
