"""The errors that are a user's to fix. Pages, the API and commands show them as they are."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice


class InputError(Exception):
    """Something wrong with what a user gave us: the cause and, once known, its place."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


@contextmanager
def located(place: str) -> Iterator[None]:
    """Give `place` (such as "a.jsonl, line 3") to any InputError that has none yet."""
    try:
        yield
    except InputError as error:
        error.place = error.place or place
        raise


def listing(names: Collection[str], most: int = 12) -> str:
    """The choices that an error message offers, cut short when there are many."""
    shown = ", ".join(islice(names, most)) or "none"
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
