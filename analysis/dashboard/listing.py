"""The long tables of a layer's page, which are sorted, searched and paged one at a time."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from django.core.paginator import Paginator

from analysis.dashboard.filters import Filters
from analysis.measures import Figure

Part = Literal["pairs", "people", "confusions", "labels", "tiebreaks"]
Order = Literal["name", "-name", "size", "-size", "value", "-value"]


class LayerQuery(Filters, kw_only=True):
    """The filters, and how one `part` of the page is to be shown."""

    part: Part | None = None
    sort: Order | None = None
    q: str = ""
    page: str = ""


class Row(NamedTuple):
    """A person or a label."""

    name: str
    # Their shared documents, or how often it was given.
    size: int
    figure: Figure
    # Whether the figure rests on too little to be ranked among the others.
    is_thin: bool
    others: Sequence[Figure] = ()


class Heading(NamedTuple):
    url: str
    # For aria-sort. Empty unless the table is sorted by this column.
    state: str


class Listing:
    def __init__(self, asked: LayerQuery, part: Part, sort: Order | None = None) -> None:
        """`sort` is the part's usual order. Without one, rows stay as they came."""
        is_asked = asked.part == part
        self._filters, self.part = asked, part
        self.sort = asked.sort if is_asked and asked.sort else sort
        self.q, self._number = (asked.q.strip(), asked.page) if is_asked else ("", "")

    def show(self, rows: Any, size: int) -> "Listing":
        self.page = Paginator(rows, size).get_page(self._number)
        return self

    def arranged(self, rows: list[Row]) -> list[Row]:
        rows = [row for row in rows if self.q.casefold() in row.name.casefold()]
        if self.sort is None:
            return rows
        column, falling = self.sort.lstrip("-"), self.sort.startswith("-")
        if column != "value":
            key = (lambda row: row.size) if column == "size" else (lambda row: row.name.casefold())
            return sorted(rows, key=key, reverse=falling)
        # Of two equal figures, the one with more behind it comes first.
        rows.sort(key=lambda row: -row.size)
        rows.sort(key=lambda row: row.figure.value or 0, reverse=falling)
        return sorted(rows, key=lambda row: (row.figure.value is None, row.is_thin))

    @property
    def headings(self) -> dict[str, Heading]:
        states = {"": "ascending", "-": "descending"}
        headings = {}
        for column, first in (("name", ""), ("size", "-"), ("value", "")):
            now = next((sign for sign in states if self.sort == sign + column), None)
            following = first if now is None else "" if now else "-"
            state = "" if now is None else states[now]
            headings[column] = Heading(self._url(sort=following + column), state)
        return headings

    @property
    def previous(self) -> str:
        return self._url(page=self.page.number - 1) if self.page.has_previous() else ""

    @property
    def next(self) -> str:
        return self._url(page=self.page.number + 1) if self.page.has_next() else ""

    def _url(self, **changes: Any) -> str:
        state = {"part": self.part, "sort": self.sort, "q": self.q} | changes
        return self._filters.query(**{name: value for name, value in state.items() if value})
