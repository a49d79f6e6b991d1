"""Some of a text, with parts of it marked, cut to a length that a list can hold."""

import re
from collections.abc import Iterable

from msgspec import Struct

from annotator.corpus.tokenizer import Range

LONGEST_RUN = 240
_SPACES = re.compile(r"\s+")


class Run(Struct, frozen=True, order=True):
    text: str
    marked: bool


Excerpt = tuple[Run, ...]


def within(text: str, pieces: Iterable[Range], start: int, end: int) -> Excerpt:
    """From `start` to `end`, which take in all the pieces."""
    runs, at = [], start
    for first, past in sorted(pieces):
        runs += [_run(text, at, first, False), _run(text, max(at, first), past, True)]
        at = max(at, past)
    return tuple(run for run in (*runs, _run(text, at, end, False)) if run.text)


def around(text: str, pieces: list[Range], reach: int) -> Excerpt:
    """The pieces, with the whole words that lie within `reach` characters of them."""
    first, past = min(pieces)[0], max(end for _, end in pieces)
    start, end = max(first - reach, 0), min(past + reach, len(text))
    opening, closing = [Run("…", False)] * (start > 0), [Run("…", False)] * (end < len(text))
    if opening and (space := _SPACES.search(text, start, first)):
        start = space.end()
    if closing and (spaces := list(_SPACES.finditer(text, past, end + 1))):
        end = spaces[-1].start()
    return (*opening, *within(text, pieces, start, end), *closing)


def _run(text: str, start: int, end: int, marked: bool) -> Run:
    half = LONGEST_RUN // 2
    if end - start > LONGEST_RUN:
        head, tail = text[start : start + half], text[end - half : end]
        words = f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"
    else:
        words = text[start:end]
    return Run(_SPACES.sub(" ", words), marked)
