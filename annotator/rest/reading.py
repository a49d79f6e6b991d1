"""A request's fields and filters, checked by a Struct or by the form that the page uses.

A name that the call does not know is refused: ignoring it would answer another question.
"""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from typing import Any, TypeVar

import msgspec
from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from msgspec.structs import astuple
from rest_framework.request import Request

from annotator.corpus.errors import listing
from annotator.rest.errors import BadFields

Shape = TypeVar("Shape", bound=msgspec.Struct)
PAGING = ("page", "page_size")
_BOOLEANS = ("true", "false", "True", "False", "None", "")


def body(request: Request) -> Mapping[str, Any]:
    """The request's fields, whether it sent JSON or a form."""
    data: Any = request.data
    return data.dict() if hasattr(data, "dict") else data  # type: ignore[no-any-return]


def query(request: Request) -> QueryDict:
    """The address's parameters, but for those that `paged` reads."""
    given = request.query_params.copy()
    for name in PAGING:
        given.pop(name, None)
    return given


def validated(form: forms.BaseForm, also: Collection[str] = ()) -> dict[str, Any]:
    """The cleaned fields of a bound form. The view itself reads the names in `also`.

    A required field that has an initial value may be left out, and then takes that value.
    """
    named = (name for name, value in form.data.items() if not isinstance(value, UploadedFile))
    refuse_unknown(named, [*form.fields, *also])
    if isinstance(form.data, QueryDict):
        lists = [name for name, field in form.fields.items() if takes_several(field)]
        _refuse_repeats(form.data, [*lists, *also])
    form.data = data = copy(form.data)
    for name, field in form.fields.items():
        if name in data and (expected := _expected(field, data[name])):
            raise BadFields({name: [f"This must be {expected}."]})
        if name not in data and field.required and field.initial is not None:
            data[name] = field.initial  # type: ignore[index]
    if not form.is_valid():
        raise BadFields({name: list(map(str, why)) for name, why in form.errors.items()})
    return form.cleaned_data


def takes_several(field: forms.Field) -> bool:
    return getattr(field.widget, "allow_multiple_selected", False)


def _expected(field: forms.Field, value: object) -> str:
    """What a value should have been, where a form would take "no" as true or a list as text."""
    if isinstance(field, forms.BooleanField):
        ticked = value == "on" and isinstance(field.widget, forms.CheckboxInput)
        return "" if ticked or str(value) in _BOOLEANS else "true or false"
    if isinstance(field, forms.FloatField) and isinstance(value, int):
        return "a smaller number" if abs(value) > sys.float_info.max else ""
    is_text = type(field).to_python is forms.CharField.to_python
    return "text" if is_text and isinstance(value, list | dict | bool) else ""


def parsed(given: Mapping[str, Any], shape: type[Shape]) -> Shape:
    """`body(request)` or `query(request)` as a Struct. A list's name may repeat in a query."""
    refuse_unknown(given, shape.__struct_encode_fields__)
    if isinstance(given, QueryDict):
        fields = msgspec.structs.fields(shape)
        lists = [one.encode_name for one in fields if getattr(one.type, "__origin__", 0) is list]
        _refuse_repeats(given, lists)
        given = {name: values if name in lists else values[0] for name, values in given.lists()}
    try:
        found = msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        why, _, place = str(error).partition(" - at `$.")
        name = re.search(r"\w+" if place else r"(?<=`)\w+", place or why)
        raise BadFields({name[0] if name else "__all__": [why + "."]}) from None
    # SQLite fails on being asked for such an id.
    for key, value in zip(shape.__struct_encode_fields__, astuple(found), strict=True):
        values = value if isinstance(value, list) else (value,)
        if any(type(one) is int and one.bit_length() > 63 for one in values):
            raise BadFields({key: ["This number is too large."]})
    return found


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        why = f"There is no such name here. This call takes: {listing(known, 30)}."
        raise BadFields({name[:100]: [why] for name in unknown[:10]})


def _refuse_repeats(given: QueryDict, lists: Collection[str]) -> None:
    for name, values in given.lists():
        if len(values) > 1 and name not in lists:
            raise BadFields({name: ["Give it only once."]})
