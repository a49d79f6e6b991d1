"""A table of the report. It is built once, and the page, CSV, LaTeX and the terminal show it."""

from dataclasses import dataclass

from analysis.measures import REASONS, Figure

# More than this do not fit on a page.
MOST_ROWS = 50
PLACES = 3


class Share(float):
    """A part of a whole, which is shown as a percentage."""


Cell = str | int | float | Share | Figure | None


@dataclass
class Table:
    # Part of its files' names.
    name: str
    title: str
    caption: str
    headings: list[str]
    rows: list[list[Cell]]
    # How many rows are shown. The CSV has them all.
    most: int = MOST_ROWS
    # The column whose figures the page also draws.
    drawn: int | None = None
    # How many of its first rows give the headline measure, which a target is for.
    headlines: int = 0
    # Whether its rows and columns are both labels, and its cells counts.
    is_matrix: bool = False
    # The name of the layer that it is about, if it is about one.
    layer: str = ""

    @property
    def shown(self) -> list[list[Cell]]:
        return self.rows[: self.most]

    @property
    def kinds(self) -> list[type[Cell]]:
        """What each column holds."""
        return [
            next((type(row[column]) for row in self.rows if row[column] is not None), str)
            for column in range(len(self.headings))
        ]

    @property
    def reasons(self) -> list[str]:
        """A sentence for each reason that stands in place of a figure."""
        given = {cell.undefined for row in self.shown for cell in row if isinstance(cell, Figure)}
        return [
            f"Undefined ({_in_words(reason)}): {sentence}"
            for reason, sentence in REASONS.items()
            if reason in given
        ]

    @property
    def notes(self) -> list[str]:
        cut = f"These are the first {self.most} of {len(self.rows):,} rows."
        return [*self.reasons, *[cut] * (len(self.rows) > self.most)]


def number(value: float, places: int = PLACES) -> str:
    return f"{value:z.{places}f}"


def signed(numbers: str) -> str:
    """With a printer's minus sign."""
    return numbers.replace("-", "−")


def spelled(cell: Cell, places: int = PLACES) -> str:
    """A cell as people read it. For a figure, that is its value or why it has none."""
    if isinstance(cell, Figure):
        return _in_words(cell.undefined or "") if cell.value is None else number(cell.value, places)
    if isinstance(cell, Share):
        return "<0.1%" if 0 < cell < 0.0005 else f"{cell:.1%}"
    if isinstance(cell, float):
        return number(cell, places)
    return f"{cell:,}" if isinstance(cell, int) else cell or ""


def interval(cell: Cell, places: int = PLACES) -> str:
    if not isinstance(cell, Figure) or cell.low is None or cell.high is None:
        return ""
    return f"[{number(cell.low, places)}, {number(cell.high, places)}]"


def share_of(part: int, whole: int) -> Share | None:
    return Share(part / whole) if whole else None


def _in_words(reason: str) -> str:
    return reason.replace("_", " ")
