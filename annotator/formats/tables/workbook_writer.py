"""A table as an xlsx workbook of one sheet, in which every text stays text."""

import re
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from annotator.corpus.errors import InputError
from annotator.formats.base import Notes
from annotator.formats.tables.grid import (
    EXCEL_CELL_LENGTH,
    EXCEL_ROWS,
    Cell,
    Output,
    is_too_long_for_excel,
)

# What XML cannot hold, and text that looks like Excel's spelling of that.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")
_ESCAPE_NOTE = "control character written in Excel's spelling, such as _x000D_, which pandas keeps"


def encoded(table: Output, notes: Notes, title: str = "annotations") -> Iterator[bytes]:
    from xlsxwriter import Workbook

    if table.height >= EXCEL_ROWS:
        raise InputError(
            f"this table has {table.height + 1:,} rows, and a sheet holds {EXCEL_ROWS:,}: "
            "write it as csv, or choose fewer layers or authors"
        )
    # Made whole first, so that a refusal comes before any of it is sent.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.xlsx")
        with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            _add_sheet(book, table, notes, title)
        with path.open("rb") as stream:
            yield from iter(partial(stream.read, 2**18), b"")


def _add_sheet(book: Any, table: Output, notes: Notes, title: str) -> None:
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(table.headings):
        sheet.set_column(column, column, 60 if name == "text" else min(len(name), 30) + 6)
    # The format Text keeps a cell text when someone edits it.
    bold, plain = (book.add_format({"num_format": "@", "bold": one}) for one in (True, False))
    for row, cells in enumerate(chain([list[Cell](table.headings)], table.rows)):
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write_number(row, column, cell)
            elif is_too_long_for_excel(cell):
                raise InputError(
                    f"the document {cells[0]!r} needs a cell of {len(cell):,} characters, and "
                    f"Excel's hold {EXCEL_CELL_LENGTH:,}, with an emoji as two: write it as csv"
                )
            elif cell:
                if escaped := _ESCAPED.findall(cell):
                    notes[_ESCAPE_NOTE] += len(escaped)
                sheet.write_string(row, column, cell, plain if row else bold)
