"""The report as one HTML file, which needs nothing else and runs no script."""

from base64 import b64encode
from typing import NamedTuple

from analysis.measures import Figure
from analysis.publishing import prose
from analysis.publishing.files import as_csv, zipped
from analysis.publishing.latex import as_latex
from analysis.publishing.report import Report
from analysis.publishing.table import Cell, Table, interval, signed, spelled

_ZIPPED_ABOVE = 50_000
_SHADES = 4


class Download(NamedTuple):
    title: str
    name: str
    address: str


def as_html(report: Report) -> bytes:
    # Only a page needs it, and `spanwise agree` starts sooner without.
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        spelled=spelled, interval=interval, signed=signed, downloads=_downloads, floor=_floor
    )
    environment.globals.update(
        report=report,
        numbers={table.name: number for number, table in enumerate(report.tables, 1)},
        shade=_shade,
        Figure=Figure,
        Text=str,
        INTERVALS=prose.INTERVALS,
    )
    return environment.get_template("report.html").render().encode()


def _downloads(table: Table) -> list[Download]:
    csv = "CSV", f"{table.name}.csv", "text/csv", as_csv(table)
    if len(csv[3]) > _ZIPPED_ABOVE:
        csv = "CSV (zipped)", f"{table.name}.zip", "application/zip", zipped({csv[1]: csv[3]})
    tex = "LaTeX", f"{table.name}.tex", "application/x-tex", as_latex(table).encode()
    return [
        Download(title, name, f"data:{kind};base64,{b64encode(content).decode()}")
        for title, name, kind, content in (csv, tex)
    ]


def _floor(table: Table) -> float:
    """Where the scale of its drawings begins. It ends at 1."""
    cells = (row[table.drawn or 0] for row in table.shown)
    least = min((one.low or one.value or 0 for one in cells if isinstance(one, Figure)), default=0)
    return 0 if least > -0.02 else -0.5 if least >= -0.5 else -1


def _shade(cell: Cell, table: Table) -> int:
    """From 0 up, by the square root of its count's share of the largest off the diagonal."""
    others = [
        count
        for row, cells in enumerate(table.rows, 1)
        for column, count in enumerate(cells)
        if isinstance(count, int) and column != row
    ]
    return round(_SHADES * (cell / max(others)) ** 0.5) if isinstance(cell, int) and cell else 0
