"""Documents' metadata as filters see it. A document's round is its field `round`."""

import re
from collections.abc import Iterable
from typing import Any

from annotator.corpus.errors import InputError

ROUND = "round"
# Names with one of the first words come before all others, and with one of the last after them.
_FIRST = re.compile(r"pilot|trial|practice|training|calibration")
_LAST = re.compile(r"main|production|final")
_NUMBER = re.compile(r"(\d{1,18}|\b[a-z]$)")


def parse_condition(condition: str) -> tuple[str, str]:
    field, equals, value = (part.strip() for part in condition.partition("="))
    if not (field and equals):
        raise InputError("give the metadata as a field and its value, as in genre=news")
    return field, value


def has_value(meta: Any, field: str, value: str) -> bool:
    """Whatever the case. Any one of a list's values will do."""
    return any(value.casefold() == one.casefold() for one in values_of(meta, field))


def values_of(meta: Any, field: str) -> list[str]:
    """A dot leads into an object. A field that is absent has the value ""."""
    found = meta
    for part in [field] if isinstance(found, dict) and field in found else field.split("."):
        found = found.get(part) if isinstance(found, dict) else None
    values = found if isinstance(found, list) else [found]
    return ["" if one is None else str(one) for one in values]


def round_name(value: object) -> str:
    """The round that a value of the field stands for, or "" for none."""
    return "" if value is None else str(value).strip()


def rounds_in_order(names: Iterable[str]) -> list[str]:
    """Pilots first. Names that differ only in a number go by it, and others stay as they came."""
    series: dict[str, int] = {}

    def key(name: str) -> tuple[int, int, list[str]]:
        name = name.casefold()
        parts = _NUMBER.split(name)
        stage = 0 if _FIRST.search(name) else 2 if _LAST.search(name) else 1
        words = "".join(filter(str.isalpha, "".join(parts[::2])))
        return stage, series.setdefault(words, len(series)), [n.zfill(18) for n in parts[1::2]]

    return sorted(names, key=key)
