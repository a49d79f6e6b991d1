"""How the overview writes a time and a flag."""

from urllib.parse import urlencode

from django import template

from analysis.supervising.forecast import clock
from analysis.supervising.shapes import Flag, Person

register = template.Library()

_FLAGS = {"fast": "too fast", "one_answer": "one answer", "drifting": "drifting"}


@register.filter
def flag_title(flag: Flag) -> str:
    return _FLAGS[flag.kind]


@register.filter
def disagreements_in(person: Person, cases_url: str) -> str:
    return f"{cases_url}?{urlencode({'by': person.name})}"


register.filter(clock)
