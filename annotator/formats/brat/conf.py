"""annotation.conf, brat's scheme. https://brat.nlplab.org/configuration.html"""

import re
from collections.abc import Iterable, Mapping

from annotator.corpus.scheme import Label

CONF = "annotation.conf"

_ANY = "<ENTITY>"
_MACRO = re.compile(r"<[\w-]+>")
_NOT_IN_NAMES = re.compile(r"[\s\ufeff:,|<>]|^[!#\[]|^-+$")


def read_conf(lines: Iterable[str]) -> tuple[list[Label], list[Label]]:
    """The span labels, which include the triggers of events, and the relation labels."""
    spans: dict[str, Label] = {}
    rules: dict[str, list[str]] = {}
    macros: dict[str, str] = {}
    section = ""
    for line in map(str.strip, lines):
        if not line.strip("-") or line.startswith(("#", "!")):
            continue
        name, _, value = map(str.strip, line.partition("="))
        if line.startswith("["):
            section = line.strip("[]").lower()
        elif value and _MACRO.fullmatch(name):
            macros[name] = value
        elif not line.startswith(("<", "ENTITY-NESTING")):
            name, *rest = line.split(maxsplit=1)
            if section in ("entities", "spans", "events"):
                spans[name] = Label(name)
            elif section == "relations":
                rule = _MACRO.sub(lambda macro: macros.get(macro[0], macro[0]), "".join(rest))
                rules.setdefault(name, []).append(rule)
    return list(spans.values()), [_relation(name, own, spans) for name, own in rules.items()]


def _relation(name: str, rules: list[str], spans: Mapping[str, Label]) -> Label:
    ends: tuple[list[str], list[str]] = ([], [])
    for rule in rules:
        roles = [one.partition(":")[2] for one in rule.split(",") if "<REL-TYPE>" not in one]
        for end, types in zip(ends, roles, strict=False):
            end.extend(map(str.strip, types.split("|")))
    # Anything but plain labels, such as <ENTITY>, leaves that end open.
    sources, targets = (tuple(dict.fromkeys(end)) if set(end) <= set(spans) else () for end in ends)
    symmetric = any(re.search(r"<REL-TYPE>:\S*symmetric", rule) for rule in rules)
    return Label(name, sources=sources, targets=targets, symmetric=symmetric)


def brat_name(name: str) -> str:
    """A label or an attribute without the characters that brat's syntax uses."""
    return _NOT_IN_NAMES.sub("_", name) or "_"


def write_conf(
    spans: Iterable[Label], relations: Iterable[Label], attributes: Mapping[str, set[str]]
) -> str:
    """`attributes` has the values of each attribute, and none for a flag."""
    lines = ["[entities]", *dict.fromkeys(brat_name(label.name) for label in spans), "[relations]"]
    for label in relations:
        ends = ("|".join(map(brat_name, end)) or _ANY for end in (label.sources, label.targets))
        kind = ", <REL-TYPE>:symmetric" if label.symmetric else ""
        lines.append("{}\tArg1:{}, Arg2:{}{}".format(brat_name(label.name), *ends, kind))
    lines += [f"<OVERLAP>\tArg1:{_ANY}, Arg2:{_ANY}, <OVL-TYPE>:<ANY>", "[events]", "[attributes]"]
    for name, values in attributes.items():
        choice = f", Value:{'|'.join(sorted(values))}" if values else ""
        lines.append(f"{name}\tArg:<ANY>{choice}")
    return "\n".join(lines) + "\n"
