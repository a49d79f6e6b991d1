"""How files and the API name authors: `gold`, `model:NAME`, or a person's name."""

from typing import Literal

AuthorKind = Literal["person", "gold", "model"]

GOLD = "gold"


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
