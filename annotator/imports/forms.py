"""How to read an upload, for the pages and the API alike."""

from dataclasses import asdict
from typing import Any

import msgspec
from django import forms

from annotator.corpus.authors import GOLD
from annotator.corpus.document import SPLITS
from annotator.corpus.errors import InputError
from annotator.corpus.limits import MAX_NAME_LENGTH
from annotator.formats import FORMATS, ReadOptions
from annotator.formats.base import parse_columns
from annotator.formats.tables.headings import ROLES
from annotator.imports.mapping import Wishes
from annotator.imports.survey import Authors, Choices

_BY_TITLE = sorted(FORMATS.values(), key=lambda format: format.title.casefold())
READABLE = {format.name: format for format in _BY_TITLE if format.readable}
SPLIT_CHOICES = [("", "None"), *((split, split) for split in SPLITS)]


class ObjectField(forms.JSONField):
    """A JSON object of a certain shape, which a multipart form sends as text."""

    def __init__(self, shape: Any, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.shape = shape

    def to_python(self, value: Any) -> Any:
        try:
            if value and isinstance(value, str):
                return msgspec.json.decode(value, type=self.shape)
            return msgspec.convert(value or {}, self.shape)
        except (msgspec.DecodeError, RecursionError) as error:
            raise forms.ValidationError(f"{error}.") from None


class ColumnsField(ObjectField):
    """Also takes ROLE=HEADING on each line."""

    def to_python(self, value: Any) -> Any:
        if not isinstance(value, str) or value.startswith("{"):
            return super().to_python(value)
        try:
            return parse_columns(line for line in value.splitlines() if line.strip())
        except InputError as error:
            raise forms.ValidationError(f"{error}.") from None

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map("=".join, value.items())) if isinstance(value, dict) else value

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data


class ReadingForm(forms.Form):
    format = forms.ChoiceField(
        choices=[("", "Recognise it"), *((name, one.title) for name, one in READABLE.items())],
        required=False,
    )
    encoding = forms.CharField(
        required=False, max_length=40, widget=forms.TextInput({"placeholder": "Recognise it"})
    )
    text_unit = forms.ChoiceField(
        label="In plain text, a document is",
        choices=[("file", "A whole file"), ("paragraph", "A paragraph"), ("line", "A line")],
        required=False,
    )
    authors_from = forms.ChoiceField(
        label="Each annotator has",
        choices=[
            ("", "Work it out"),
            ("folder", "A folder"),
            ("file", "A file"),
            ("none", "Neither"),
        ],
        required=False,
    )
    offsets = forms.ChoiceField(
        label="doccano's offsets count",
        choices=[("", "Work it out"), ("utf-16", "UTF-16 units"), ("code-points", "Code points")],
        required=False,
    )
    stray_tags = forms.ChoiceField(
        label="In a column file, a stray I- tag",
        choices=[("start", "Starts a span"), ("drop", "Is dropped (strict IOB2)")],
        required=False,
    )
    columns = ColumnsField(
        dict[str, str],
        label="A table's columns",
        help_text="A role and its heading on each line, such as text=Tweet or annotators=ann,bob. "
        f"The roles: {', '.join(ROLES)}.",
        widget=forms.Textarea({"rows": 2, "placeholder": "Go by the headings"}),
    )

    @classmethod
    def showing(cls, options: ReadOptions) -> "ReadingForm":
        return cls(initial=asdict(options))

    def options(self) -> ReadOptions:
        fields = {name: self.cleaned_data.get(name) for name in asdict(ReadOptions())}
        return ReadOptions(**{name: value for name, value in fields.items() if value})


class UploadForm(ReadingForm):
    text = forms.CharField(
        label="Or paste text",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
    )

    def clean_text(self) -> str:
        # A browser sends every line end as CRLF.
        return str(self.cleaned_data["text"]).replace("\r\n", "\n")


class ImportForm(ReadingForm):
    """The API's fields, which stand for the preview page too."""

    author = forms.CharField(
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text=f"Whose work it is where the file names nobody: {GOLD}, a person or model:NAME.",
    )
    split = forms.ChoiceField(
        choices=SPLIT_CHOICES,
        required=False,
        help_text="For documents that name none. Left out, it goes by the names of the files.",
    )
    layers = ObjectField(
        Wishes,
        help_text="A JSON object: for any of the file's layers, the project's layer, or null to "
        'leave it out, or {"layer": NAME, "labels": {OLD: NEW}}.',
    )
    authors = ObjectField(
        Authors,
        help_text="A JSON object: for any of the file's authors, another name, or null to leave "
        "their work out.",
    )
    dry_run = forms.BooleanField(
        required=False, help_text="Store nothing. Once the job is done, it has a preview."
    )

    def choices(self) -> Choices:
        fields = self.cleaned_data
        split = fields["split"] if self.data.get("split") is not None else None
        return Choices(fields["layers"], fields["authors"], split)


class ApiUploadForm(ImportForm):
    text = forms.CharField(required=False, strip=False, help_text="In place of a file.")
