"""What CoNLL-U holds beyond the corpus model, and how its MISC column spells spacing."""

import re

from msgspec import Struct

EXTRA = "conllu"

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


class SentenceExtras(Struct, omit_defaults=True):
    """`Document.extras["conllu"]` has one of these for each sentence."""

    words: int
    comments: list[str] = []
    # A cell for each word, or none where the column is blank.
    deps: list[str] = []
    misc: list[str] = []
    # Multiword tokens and empty nodes: the number of words before each, and its whole line.
    rows: list[tuple[int, str]] = []


def spacing(misc: str, key: str) -> str | None:
    """The characters that SpacesAfter or SpacesBefore stands for in a MISC cell."""
    found = re.search(rf"(?:^|\|){key}=([^|]*)", misc)
    return (
        re.sub(r"\\(?:u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)", _unescaped, found[1])
        if found
        else None
    )


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0]
    return chr(int(escape[2:], 16)) if len(escape) > 2 else _UNESCAPES.get(escape, escape)


def escaped(gap: str) -> str:
    return re.sub(r"[\s|\\]", lambda one: _ESCAPES.get(one[0], rf"\u{ord(one[0]):04X}"), gap)
