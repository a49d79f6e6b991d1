"""How files and the API name authors: `gold`, `model:NAME`, or a person's name."""

from typing import Literal

from annotator.corpus.errors import InputError
from annotator.corpus.limits import MAX_NAME_LENGTH

AuthorKind = Literal["person", "gold", "model"]

GOLD = "gold"
# Begins the name of an aggregation method, where that has decided an answer of gold's.
METHOD = "method:"


def author_name(kind: AuthorKind, name: str) -> str:
    """The public name of an author. A person who would be mistaken gets `person:` in front."""
    if kind == "gold":
        return GOLD
    if kind == "model" or parse_author(name) != ("person", name):
        return f"{kind}:{name}"
    return name


def parse_author(author: str) -> tuple[AuthorKind, str]:
    """The kind and own name behind a public name."""
    if author == GOLD:
        return "gold", GOLD
    if author.startswith("model:"):
        return "model", author.removeprefix("model:")
    return "person", author.removeprefix("person:")


def is_person(author: str) -> bool:
    return parse_author(author)[0] == "person"


def is_model(author: str) -> bool:
    return parse_author(author)[0] == "model"


def by_method(name: str) -> str:
    """The `decided_by` of gold that this aggregation method made."""
    return METHOD + name


def by_person(name: str) -> str:
    """The `decided_by` of gold that the person with this own name decided."""
    return f"person:{name}" if is_method(name) else author_name("person", name)


def is_method(decided_by: str) -> bool:
    return decided_by.startswith(METHOD)


def checked_decider(decided_by: str) -> str:
    """A `decided_by` from a file."""
    if len(decided_by) > MAX_NAME_LENGTH + len("person:") or "\0" in decided_by:
        raise InputError(f"decided_by must be the name of a curator or method: {decided_by[:40]!r}")
    return decided_by
