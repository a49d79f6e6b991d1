"""The report's tables as files."""

import io
from collections import Counter
from collections.abc import Mapping

from analysis.measures import Figure
from analysis.publishing import latex
from analysis.publishing.report import Report
from analysis.publishing.table import Cell, Table
from annotator.formats.tables import grid
from annotator.formats.tables.delimited import encoded
from annotator.formats.zipping import write_zip

_PARTS = ("low", "high", "undefined")


def as_csv(table: Table) -> bytes:
    """Every row, unrounded. A figure takes four columns."""
    kinds = table.kinds
    headings = [
        name
        for heading, kind in zip(table.headings, kinds, strict=True)
        for name in [heading, *(f"{heading}: {part}" for part in _PARTS if kind is Figure)]
    ]
    rows = (
        [value for cell, kind in zip(row, kinds, strict=True) for value in _values(cell, kind)]
        for row in table.rows
    )
    return b"".join(encoded(grid.Output(headings, rows, len(table.rows)), Counter(), ","))


def table_files(report: Report) -> dict[str, bytes]:
    """Each table as CSV and as LaTeX, and a document that sets them all, by file name."""
    files = {}
    for table in report.tables:
        files[f"{table.name}.csv"] = as_csv(table)
        files[f"{table.name}.tex"] = latex.as_latex(table).encode()
    chapters = [(" ".join(report.notices), [report.summary, report.corpus])]
    chapters += [
        (one.methods, [table for section in one.sections for table in section.tables])
        for one in report.chapters
    ]
    return files | {"all.tex": latex.document(chapters, report.references.values()).encode()}


def as_zip(report: Report) -> bytes:
    return zipped(table_files(report))


def zipped(files: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    write_zip(((name, [content]) for name, content in files.items()), out)
    return out.getvalue()


def _values(cell: Cell, kind: type[Cell]) -> list[grid.Cell]:
    if isinstance(cell, Figure):
        parts = (cell.value, cell.low, cell.high, cell.undefined)
        return ["" if part is None else part for part in parts]
    return [""] * (1 + len(_PARTS) * (kind is Figure)) if cell is None else [cell]
