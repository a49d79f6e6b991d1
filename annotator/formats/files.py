"""The files of an input, which is a file, a .gz, a zip or a folder, and their text."""

import gzip
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

import chardet

from annotator.corpus.errors import InputError
from annotator.corpus.limits import MAX_TEXT_LENGTH, MAX_UNPACKED_BYTES, MAX_UPLOAD_BYTES
from annotator.formats.names import is_litter

# Parsing takes many times the memory of what is parsed, so one record has a limit of its own.
MAX_LINE_LENGTH = 50_000_000

_HEAD_LENGTH = 100_000
_CHUNK_BYTES = 2**20
_GZIP = b"\x1f\x8b"
_DAMAGE = (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile)


class Unreadable(InputError):
    """A file of a kind that no reader takes. Beside readable files, it is skipped and counted."""

    def __init__(self, kind: str, advice: str, place: str) -> None:
        super().__init__(f"this is {kind}, which Spanwise does not read: {advice}", place)
        self.kind = kind


@dataclass(eq=False)
class InputFile:
    # Where the file is within its input, without ".gz".
    path: PurePosixPath
    # What messages call it.
    name: str
    open: Callable[[], IO[bytes]]
    source: "Input"
    # What its documents are named after, and whose work its place in the input says it is.
    stem: str = ""
    author: str = ""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}" if line else self.name

    @cached_property
    def content(self) -> bytes:
        with _opening(self.name), self.open() as stream:
            content = self.source.take(stream, self)
            if content.startswith(_GZIP):
                with gzip.open(io.BytesIO(content)) as unpacked:
                    return self.source.take(unpacked, self)
            return content

    @cached_property
    def encoding(self) -> str:
        if self.source.encoding:
            return self.source.encoding
        # UTF-7 and HZ are spelled in ASCII, so ordinary text can be taken for them. A short
        # Windows text can be taken for one of the Mac and DOS code pages, which are far rarer.
        found = chardet.detect(
            self.content,
            max_bytes=len(self.content) or 1,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            exclude_encodings=("utf-7", "hz"),
        )
        if not found["encoding"]:
            advice = "save it as plain text or, if it is text, name its encoding"
            raise Unreadable(f"a binary file ({found['mime_type']})", advice, self.name)
        return found["encoding"].lower()

    @cached_property
    def head(self) -> list[str]:
        """The first lines, to recognise the format by."""
        with self._decoded(newline=None) as stream:
            start = stream.read(_HEAD_LENGTH)
        lines = start.removeprefix("\ufeff").split("\n")
        return lines[:-1] if len(start) == _HEAD_LENGTH and len(lines) > 1 else lines

    def text(self) -> str:
        """The whole text, with its line ends as they are."""
        with self._decoded(newline="") as stream:
            return stream.read().removeprefix("\ufeff")

    def document_text(self) -> str:
        """The text of a file that is one document. A far longer one is refused undecoded."""
        if len(self.content) > 4 * (MAX_TEXT_LENGTH + 1):
            raise too_long(self.name)
        return self.text()

    def lines(self, newline: str | None = None) -> Iterator[str]:
        """Each line with its end. `newline` is as for `open`."""
        with self._decoded(newline) as stream:
            for line in iter(partial(stream.readline, MAX_LINE_LENGTH), ""):
                if len(line) == MAX_LINE_LENGTH:
                    raise InputError(f"a line holds at most {len(line):,} characters", self.name)
                # Files joined with `cat` have a byte order mark where each began.
                yield line.removeprefix("\ufeff")

    def release(self) -> None:
        """Free the content, so that an input holds one file in memory at a time."""
        for cached in ("content", "head"):
            vars(self).pop(cached, None)

    @contextmanager
    def _decoded(self, newline: str | None) -> Iterator[IO[str]]:
        try:
            stream = io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline=newline)
        except LookupError:
            raise InputError(f"there is no encoding {self.encoding!r}", self.name) from None
        try:
            yield stream
        except UnicodeError:
            readable = self.content.decode(self.encoding, "replace").partition("\ufffd")[0]
            raise InputError(
                f"this is not {self.encoding} text: name its encoding, or save it as UTF-8",
                self.place(readable.count("\n") + 1),
            ) from None


@dataclass
class Input:
    path: Path
    name: str
    encoding: str
    # Whether the input is a zip or a folder.
    is_collection: bool = False
    files: dict[PurePosixPath, InputFile] = field(default_factory=dict)
    _sizes: dict[InputFile, int] = field(default_factory=dict)
    _unpacked: int = 0

    @contextmanager
    def opened(self, notes: Counter[str]) -> Iterator[list[InputFile]]:
        with ExitStack() as stack:
            with _opening(self.name):
                members = self._members(stack)
            for member, opener in members:
                if self.is_collection and is_litter(PurePosixPath(member)):
                    notes["hidden or system file skipped"] += 1
                else:
                    self.add(member, opener)
            yield list(self.files.values())

    @cached_property
    def suffixes(self) -> set[str]:
        return {file.suffix for file in self.files.values()}

    def add(self, member: str, opener: Callable[[], IO[bytes]]) -> InputFile:
        # A name on disk may be in any encoding.
        member = member.encode(errors="replace").decode()
        name = f"{self.name}/{member}" if self.is_collection else member
        path = PurePosixPath(member)
        if path.suffix.lower() == ".gz" and path.with_suffix("") not in self.files:
            path = path.with_suffix("")
        if path in self.files:
            raise InputError("the zip holds two files of this name", name)
        self.files[path] = InputFile(path, name, opener, self)
        return self.files[path]

    def take(self, stream: IO[bytes] | gzip.GzipFile, file: InputFile) -> bytes:
        """All of `stream`. It is measured first, so that a decompression bomb takes no memory."""
        self._unpacked -= self._sizes.pop(file, 0)
        if not stream.seekable():
            return stream.read()
        size = 0
        while chunk := stream.read(_CHUNK_BYTES):
            size += len(chunk)
            self._check_size(self._unpacked + size)
            if size > MAX_UPLOAD_BYTES and not isinstance(stream, io.BufferedReader):
                limit = f"{MAX_UPLOAD_BYTES // 2**20:,} MB"
                raise InputError(f"this file unpacks to more than {limit}: split it", file.name)
        self._sizes[file] = size
        self._unpacked += size
        stream.seek(0)
        return stream.read(size)

    def _check_size(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            raise InputError(
                f"this unpacks to more than {MAX_UNPACKED_BYTES // 2**20:,} MB: split it", self.name
            )

    def _members(self, stack: ExitStack) -> list[tuple[str, Callable[[], IO[bytes]]]]:
        if self.path.is_dir():
            self.is_collection = True
            paths = sorted(path for path in self.path.rglob("*") if path.is_file())
            return [(one.relative_to(self.path).as_posix(), opener(one)) for one in paths]
        if not (self.path.is_file() and self._is_zip()):
            return [(self.name, opener(self.path))]
        self.is_collection = True
        # Members are read into memory and never extracted, so their paths lead nowhere.
        archive = stack.enter_context(zipfile.ZipFile(self.path))
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        self._check_size(sum(entry.file_size for entry in entries))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            advice = "save a spreadsheet as CSV, or a document as plain text"
            raise Unreadable("an office file, such as Excel's or Word's", advice, self.name)
        for entry in entries:
            if entry.flag_bits & 1:
                raise InputError("the zip is locked with a password: unpack it first", self.name)
            # Python unpacks the other methods without a bound on memory.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("the zip has an unusual compression: unpack it first", self.name)
        return [(one.filename.replace("\\", "/"), partial(archive.open, one)) for one in entries]

    def _is_zip(self) -> bool:
        with self.path.open("rb") as stream:
            return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def too_long(place: str) -> InputError:
    return InputError(
        f"a document holds at most {MAX_TEXT_LENGTH:,} characters: split this into several", place
    )


def opener(path: Path) -> Callable[[], IO[bytes]]:
    return lambda: path.open("rb")


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError, ValueError) as error:
        raise InputError(f"the archive is damaged or cut short ({error})", name) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", name) from None
