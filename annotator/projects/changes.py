"""What changed between two versions of the guidelines."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

# Comparing words takes time as the square of their number.
MOST_WORDS_COMPARED = 3000

# Some text, and whether it was "kept", "removed" or "added".
Piece = tuple[str, str]


def changed_passages(old: str, new: str) -> list[list[Piece]]:
    before, after = old.splitlines(), new.splitlines()
    return [
        list(_pieces("\n".join(before[i:j]).strip(), "\n".join(after[k:n]).strip()))
        for change, i, j, k, n in SequenceMatcher(None, before, after).get_opcodes()
        if change != "equal" and "".join(before[i:j] + after[k:n]).strip()
    ]


def _pieces(old: str, new: str) -> Iterator[Piece]:
    before, after = (re.findall(r"\w+|\s+|.", text) for text in (old, new))
    if max(len(before), len(after)) > MOST_WORDS_COMPARED:
        before, after = [old], [new]
    for change, i, j, k, n in SequenceMatcher(str.isspace, before, after).get_opcodes():
        if gone := "".join(before[i:j]):
            yield gone, "kept" if change == "equal" else "removed"
        if change != "equal" and (come := "".join(after[k:n])):
            yield come, "added"
