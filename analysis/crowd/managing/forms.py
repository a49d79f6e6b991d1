"""A link's settings, as the API takes them and as the page asks for them."""

from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from django import forms
from django.core.exceptions import ValidationError

from analysis.crowd.managing.platforms import (
    ID_PARAMETERS,
    new_code,
    prolific_return,
    settled_endings,
)
from analysis.crowd.managing.questionnaire import (
    Question,
    Questions,
    checked_questions,
    read_questions,
    write_questions,
)
from analysis.crowd.models import Link, Outcome, Platform
from annotator.corpus.limits import MAX_GUIDELINES_LENGTH

MAX_REWARD = 1_000_000
DEFAULT_CONSENT = """\
You will read short texts and label them, for research.

We store your labels and comments, the time that you take, your answers to any questions, and the \
id with which you came. We may publish the labels under a pseudonym. Some items have known \
answers, and the study may end early for you if too many of yours differ from them.

Taking part is your choice, and you may leave at any time."""
_EXAMPLE_QUESTIONS = "What is your first language?\n\nHow old are you?\n- 18 to 39\n- 40 or over"


class ShapedField(forms.Field):
    """JSON of the type `shape`."""

    shape: Any

    def to_python(self, value: Any) -> Any:
        try:
            return msgspec.convert(value, self.shape)
        except msgspec.ValidationError as error:
            raise ValidationError(f"{error}.") from None


class QuestionsField(ShapedField):
    shape = Questions

    def to_python(self, value: Any) -> list[Question]:
        questions = read_questions(value) if isinstance(value, str) else value or []
        return checked_questions(super().to_python(questions))

    def prepare_value(self, value: Any) -> Any:
        return write_questions(value) if isinstance(value, list) else value


class EndingsField(ShapedField):
    shape = dict[Outcome, dict[Literal["code", "address"], str]]

    def to_python(self, value: Any) -> Any:
        return super().to_python(value or {})


class MomentField(forms.DateTimeField):
    def to_python(self, value: Any) -> datetime | None:
        moment = super().to_python(value if isinstance(value, datetime | None) else str(value))
        # Near the ends of the calendar, a change of time zone overflows.
        if moment and not 2000 <= moment.year < 3000:
            raise ValidationError("Give a year from 2000 to 2999.")
        return moment


def _whole(name: str, label: str, help_text: str, least: int, most: int) -> forms.IntegerField:
    initial = getattr(Link(), name)
    return forms.IntegerField(
        label=label, help_text=help_text, min_value=least, max_value=most, initial=initial
    )


def _markdown(help_text: str, initial: str = "") -> forms.CharField:
    return forms.CharField(
        help_text=help_text,
        initial=initial,
        required=False,
        max_length=MAX_GUIDELINES_LENGTH,
        widget=forms.Textarea({"rows": 7, "dir": "auto"}),
    )


class LinkForm(forms.ModelForm):  # type: ignore[type-arg]
    name = forms.CharField(max_length=120, initial="Study", help_text="To tell your links apart.")
    platform = forms.ChoiceField(choices=Platform.choices, initial=Platform.PROLIFIC.value)
    id_parameter = forms.RegexField(
        r"\A[A-Za-z0-9_.-]+\Z",
        max_length=50,
        required=False,
        label="Id parameter",
        help_text="What holds a worker's id in the address. Empty for the platform's usual one.",
        error_messages={"invalid": "Use letters, digits, dots, dashes and underscores."},
    )
    most_workers = _whole("most_workers", "Workers", "The most who may join.", 1, 1_000_000)
    most_items = _whole(
        "most_items", "Items each", "With checks, without practice and the test.", 1, 100_000
    )
    reward = forms.FloatField(
        required=False,
        min_value=0,
        max_value=MAX_REWARD,
        help_text="For completing the study, in the platform's currency.",
    )
    closes_at = MomentField(
        label="Closes",
        required=False,
        help_text="Nobody joins or gets an item after this. In UTC, unless a time zone is given.",
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )
    consent = _markdown("Markdown. Workers agree to this before anything else.", DEFAULT_CONSENT)
    instructions = _markdown("Markdown. Without any, workers read the project's guidelines.")
    questions = QuestionsField(
        label="Questionnaire",
        required=False,
        help_text="A question with no choices is answered in words.",
        widget=forms.Textarea({"rows": 6, "dir": "auto", "placeholder": _EXAMPLE_QUESTIONS}),
    )
    pass_mark = _whole("pass_mark", "Pass mark, %", "The mean score that passes the test.", 0, 100)
    check_percent = _whole(
        "check_percent", "Checks, %", "The share of items that are gold checks.", 0, 90
    )
    least_accuracy = _whole(
        "least_accuracy", "Threshold, %", "Accuracy on checks below which a worker stops.", 0, 100
    )
    claim_minutes = forms.FloatField(
        label="Minutes to hold an item",
        help_text="An item left untouched for so long goes to someone else.",
        initial=Link().claim_minutes,
        min_value=0.01,
        max_value=525_600,
    )
    suggestions = forms.BooleanField(label="Show models' suggestions to workers", required=False)
    endings = EndingsField(
        required=False,
        help_text="By outcome. What is left out stays as it is, and a new link gets distinct "
        "codes. On Prolific a code gives its return address, and a new address gives its code.",
    )

    class Meta:
        model = Link
        fields = [
            "name",
            "platform",
            "id_parameter",
            "most_workers",
            "most_items",
            "reward",
            "closes_at",
            "consent",
            "instructions",
            "questions",
            "pass_mark",
            "check_percent",
            "least_accuracy",
            "claim_minutes",
            "suggestions",
            "endings",
        ]

    def clean(self) -> dict[str, Any]:
        fields, link = self.cleaned_data, self.instance
        if (platform := fields.get("platform")) is None:
            return fields
        # The usual parameter follows a change of platform.
        usual = ("", ID_PARAMETERS[link.platform]) if link.pk else ("",)
        if fields.get("id_parameter") in usual:
            fields["id_parameter"] = ID_PARAMETERS[platform]
        try:
            fields["endings"] = settled_endings(platform, fields.get("endings", {}), link.endings)
        except ValidationError as error:
            self.add_error("endings", error)
        return fields


class EndingBoxes(forms.Widget):
    """The page draws these itself, from `LinkPageForm.ending_rows`."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return {
            outcome: {part: data.get(f"{outcome}_{part}", "") for part in ("code", "address")}
            for outcome in Outcome.values
        }


class LinkPageForm(LinkForm):
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name) for name in sorted(available_timezones() | {"UTC"})],
        initial="UTC",
    )

    def __init__(self, data: Any, link: Link) -> None:
        initial: dict[str, Any] = {} if link.pk else {"name": "Study", "consent": DEFAULT_CONSENT}
        if link.id_parameter == ID_PARAMETERS[link.platform]:
            initial["id_parameter"] = ""
        super().__init__(data, instance=link, initial=initial)
        if not link.pk:
            self.fields["most_workers"].help_text += " This starts at what the documents need."
        self.fields["endings"].widget = EndingBoxes()
        self.fields["closes_at"].help_text = "Nobody joins or gets an item after this."
        self.fields["questions"].help_text = (
            "Optional. Put each question on a line, and its choices below it, each after a dash. "
            "One with no choices is answered in words."
        )

    def clean(self) -> dict[str, Any]:
        fields = super().clean()
        if fields.get("closes_at") and (zone := fields.get("time_zone", "UTC")) != "UTC":
            fields["closes_at"] = fields["closes_at"].replace(tzinfo=ZoneInfo(zone))
        return fields

    def ending_rows(self) -> list[tuple[Outcome, str, str]]:
        """Each outcome's code, and its address unless that follows from the code."""
        endings = self["endings"].value() or {one: {"code": new_code()} for one in Outcome}
        rows = []
        for outcome in Outcome:
            code, address = (endings.get(outcome, {}).get(one, "") for one in ("code", "address"))
            rows.append((outcome, code, "" if address == prolific_return(code) else address))
        return rows
