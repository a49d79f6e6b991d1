"""The sheets of an xlsx workbook, as rows of the text that their cells show."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cached_property, partial
from typing import IO, Any

import openpyxl
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.datetime import from_excel

from annotator.corpus.errors import InputError
from annotator.formats.base import Notes
from annotator.formats.tables.grid import Row
from annotator.formats.tables.shown import shown

MAX_BYTES = 2**30
MAX_CELLS = 20_000_000
MAX_ROW_BYTES = MAX_PART_BYTES = 10 * 2**20
MAX_SHARED_TEXTS = 5_000_000

_PARSED_PART = re.compile(r"xl/(worksheets/[^/]+|sharedStrings|styles|workbook)\.xml")
_CHUNK_BYTES = 2**18
# The built-in date formats of East Asian locales, which openpyxl takes for General.
_LOCAL_DATES = {*range(27, 32), 36, *range(50, 59)}
# Excel spells in UTF-16 what XML cannot hold, and a _ that would begin such a spelling.
_ESCAPES = re.compile(r"(?:_x(?i:00[01][0-9a-f]|005f|d[89a-f][0-9a-f]{2}|fff[ef])_)+")


class Book:
    def __init__(self, stream: IO[bytes], notes: Notes) -> None:
        _survey(stream, notes)
        # They are about what openpyxl would lose if it saved the workbook.
        warnings.filterwarnings("ignore", module="openpyxl")
        self._load = partial(_load, stream)
        self._book = self._load()
        self._notes = notes
        self._cells = self._characters = 0
        self.is_visible = {one.title: one.sheet_state == "visible" for one in self._book.worksheets}
        if not self.is_visible:
            raise InputError("no sheet of cells was found: save it as plain xlsx, and not Strict")

    def rows(self, name: str) -> Iterator[Row]:
        # openpyxl gives formulas or their results. Only a sheet with formulas is read for both.
        results = self._rows(name, results=True)
        for number, row in self._rows(name, results=False):
            self._cells += len(row) or 1
            _check_cells(self._cells)
            saved = row
            if any(cell.data_type == "f" for cell in row):
                saved = next(found for at, found in results if at == number)
            cells = list(map(self._text, row, saved))
            # Many cells may repeat one long string.
            self._characters += sum(map(len, cells))
            if self._characters > MAX_BYTES:
                raise _too_large(f"holds at most {MAX_BYTES:,} characters")
            # Cells that have only a colour or a border.
            while cells and not cells[-1]:
                cells.pop()
            yield number, cells

    @cached_property
    def _results(self) -> openpyxl.Workbook:
        return self._load(data_only=True)

    def _rows(self, name: str, *, results: bool) -> Iterator[tuple[int, Any]]:
        sheet: Any = (self._results if results else self._book)[name]
        # Some programs state too small a size, and openpyxl would stop there.
        sheet.reset_dimensions()
        yield from enumerate(sheet.iter_rows(), 1)

    def _text(self, cell: Any, saved: Any) -> str:
        if (value := saved.value) is None:
            # A result of the type "str" is there, and is empty.
            if cell.data_type != "f" or saved.data_type == "str":
                return ""
            self._notes["formula without a saved result read as its own text"] += 1
            return str(getattr(cell.value, "text", cell.value))
        if saved.data_type == "e":
            self._notes["cell that shows an error, such as #N/A, read as that text"] += 1
        if isinstance(value, str):
            return _ESCAPES.sub(_unescaped, value) if "_x" in value else value
        if saved.data_type == "n" and saved.style_array.numFmtId in _LOCAL_DATES:
            return shown(from_excel(value, self._book.epoch), "yyyy-mm-dd", self._notes)
        return shown(value, saved.number_format, self._notes)


class _Parts(zipfile.ZipFile):
    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """openpyxl streams the sheets and the shared texts, and parses any other part whole."""
        if self.getinfo(name).file_size > MAX_PART_BYTES:
            raise _too_large(f"holds at most {MAX_PART_BYTES // 2**20} MB in a part such as {name}")
        return super().read(name, pwd)


def _load(stream: IO[bytes], data_only: bool = False) -> openpyxl.Workbook:
    # openpyxl refuses XML entities, given that defusedxml is installed.
    reader = ExcelReader(stream, read_only=True, data_only=data_only, keep_links=False)
    reader.archive = _Parts(stream)
    reader.read()
    return reader.wb


def _survey(stream: IO[bytes], notes: Notes) -> None:
    """Search the bytes, which is far quicker than parsing them."""
    cells = texts = 0
    with zipfile.ZipFile(stream) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise _too_large(f"unpacks to at most {MAX_BYTES // 2**20:,} MB")
        for path in filter(_PARSED_PART.fullmatch, archive.namelist()):
            row_bytes, has_merged = 0, False
            with archive.open(path) as part:
                while chunk := part.read(_CHUNK_BYTES):
                    cells += chunk.count(b"<c ")
                    _check_cells(cells)
                    texts += chunk.count(b"<si") + chunk.count(b":si>") // 2
                    if texts > MAX_SHARED_TEXTS:
                        raise _too_large(f"has at most {MAX_SHARED_TEXTS:,} different texts")
                    # openpyxl holds a whole row, or a whole shared string, at once.
                    row_bytes = 0 if b"row>" in chunk or b"si>" in chunk else row_bytes + len(chunk)
                    if row_bytes > MAX_ROW_BYTES:
                        raise _too_large(f"holds at most {MAX_ROW_BYTES // 2**20} MB in one row")
                    has_merged |= b"mergeCell" in chunk
            if has_merged:
                notes["sheet with merged cells, each read in its first row and column alone"] += 1


def _unescaped(found: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", found[0])).decode("utf-16-be", "replace")


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise _too_large(f"has at most {MAX_CELLS:,} cells")


def _too_large(limit: str) -> InputError:
    return InputError(f"a workbook {limit}: split it, or save it as CSV")
