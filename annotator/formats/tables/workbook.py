"""The sheets of an xlsx file as tables."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from annotator.corpus.errors import InputError, listing, located
from annotator.formats.base import Notes, ReadContext
from annotator.formats.files import InputFile, Unreadable
from annotator.formats.losses import note
from annotator.formats.tables import headings
from annotator.formats.tables.grid import Row, Table

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SAVE = "save it as xlsx or CSV"


def recognises(file: InputFile) -> bool:
    """Raises Unreadable for the other kinds of spreadsheet."""
    if file.start.startswith(_COMPOUND_FILE) and file.suffix in (".xlsx", ".xlsm"):
        kind = "a workbook with a password, or an old one renamed"
        raise Unreadable(kind, f"{_SAVE} without a password", file.name)
    if file.start.startswith(_COMPOUND_FILE) and file.suffix in (".xls", ".xlt"):
        raise Unreadable("an Excel 97-2003 workbook (.xls)", _SAVE, file.name)
    if "xl/workbook.bin" in file.office_parts:
        raise Unreadable("a binary Excel workbook (.xlsb)", _SAVE, file.name)
    if file.office_parts and (
        b"opendocument.spreadsheet" in file.start[:200] or file.suffix == ".ods"
    ):
        raise Unreadable("an OpenDocument spreadsheet (.ods)", _SAVE, file.name)
    return file.is_workbook


def tables(file: InputFile, context: ReadContext) -> Iterator[Table]:
    from annotator.formats.tables.sheets import Book

    if not recognises(file):
        raise Unreadable("not an xlsx workbook, but something else", _SAVE, file.name)
    with file.binary() as stream:
        with _explained(file):
            book = Book(stream, context.notes)
        for sheet in _chosen(book.is_visible, context):
            if table := _table(_filled(book.rows(sheet), file), file, context, sheet):
                yield table


def first_sheet(file: InputFile) -> list[Row]:
    """The filled rows of the first visible sheet that has any, headings and all."""
    from annotator.formats.tables.sheets import Book

    with file.binary() as stream:
        with _explained(file):
            book = Book(stream, Notes())
        visible = (name for name, is_visible in book.is_visible.items() if is_visible)
        return next(filter(None, (list(_filled(book.rows(name), file)) for name in visible)), [])


def _chosen(is_visible: dict[str, bool], context: ReadContext) -> list[str]:
    given = context.options.columns.get("sheet", "")
    names = [given] if given in is_visible else headings.named(context.options.columns, "sheet")
    for name in names:
        if name not in is_visible:
            raise InputError(f"there is no sheet {name!r} (the sheets: {listing(is_visible)})")
    if names:
        return names
    for name, visible in is_visible.items():
        note(context.notes, f"hidden sheet {name!r} skipped", not visible)
    return [name for name, visible in is_visible.items() if visible]


def _filled(rows: Iterable[Row], file: InputFile) -> Iterator[Row]:
    with _explained(file):
        yield from (row for row in rows if headings.is_filled(row[1]))


def _table(rows: Iterator[Row], file: InputFile, context: ReadContext, sheet: str) -> Table | None:
    """None for an empty sheet. One without known headings has its first row for them."""
    if not (first := list(islice(rows, headings.MAX_TITLE_ROWS))):
        return None
    position, names = headings.find_headings(first, context.options.columns) or (0, first[0][1])
    note(context.notes, "line above the headings skipped", max(position, 0))
    below = headings.body(chain(first[position + 1 :], rows), names, context.notes)
    return Table(file, names, _fitted(below, len(names), context.notes), sheet)


def _fitted(rows: Iterable[Row], width: int, notes: Notes) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) > width:
            note(notes, "cell to the right of the headings left out", sum(map(bool, cells[width:])))
        yield line, cells


@contextmanager
def _explained(file: InputFile) -> Iterator[None]:
    with located(file.name):
        try:
            yield
        except InputError:
            raise
        # openpyxl has no error of its own for a bad file, and raises whatever it runs into.
        except Exception as error:
            detail = str(error.__cause__ or error)[:100]
            cause = f"the workbook is damaged ({detail}): open it and save it again"
            raise InputError(cause) from error
