"""Open an archive. It is anyone's file, so nothing in it is trusted, or written under its name."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

import msgspec

from annotator.archives.layout import (
    HEADER,
    LINES,
    MAX_PART_BYTES,
    VERSION,
    Header,
    Line,
    portable,
)
from annotator.corpus.authors import GOLD, parse_author
from annotator.corpus.errors import InputError, located
from annotator.corpus.limits import MAX_UNPACKED_BYTES, check_name
from annotator.corpus.scheme import checked_scheme
from annotator.formats.containers import Input
from annotator.formats.files import ZIP, open_zip, opening
from annotator.formats.records import check_containers, count_containers
from annotator.projects.forms import ProjectForm

T = TypeVar("T")
_LINE = msgspec.json.Decoder(Line)
_NOT_AN_ARCHIVE = (
    f"this is not a project archive, which is a zip with a {HEADER}. To bring in a corpus, "
    "create a project and import it there"
)
_TOO_LARGE = f"this holds more than {MAX_PART_BYTES // 2**20} MB"


class _Version(msgspec.Struct):
    spanwise_archive: int


@contextmanager
def open_archive(stream: IO[bytes], name: str) -> Iterator["Archive"]:
    if stream.read(4) not in ZIP:
        raise InputError(_NOT_AN_ARCHIVE, name)
    with opening(name):
        packed = open_zip(stream, name)
    with packed:
        yield Archive(packed, name)


@contextmanager
def checked(place: str) -> Iterator[None]:
    """Report whatever is wrong with the JSON at `place`."""
    with located(place):
        try:
            yield
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"this is not valid JSON: {error}") from None
        except RecursionError:
            raise InputError("the JSON is nested too deeply") from None


class Archive:
    """An open archive whose header is sound."""

    def __init__(self, packed: zipfile.ZipFile, name: str) -> None:
        self._zip, self._name = packed, name
        # Someone may have unpacked it, and zipped the folder.
        paths = map(PurePosixPath, packed.namelist())
        folders = [path.parent for path in paths if path.name == HEADER]
        if len(folders) != 1:
            raise InputError("this holds several archives" if folders else _NOT_AN_ARCHIVE, name)
        [self._folder] = folders
        if sum(one.file_size for one in packed.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"this unpacks to more than {MAX_UNPACKED_BYTES // 2**20:,} MB", name)
        Input(Path(), name, "").admit(packed, name)
        version = self.json(HEADER, _Version).spanwise_archive
        if version != VERSION:
            raise InputError(
                f"this is version {version} of the archive format, and this Spanwise reads "
                f"version {VERSION}" + ": upgrade it" * (version > VERSION),
                name,
            )
        self.header = self.json(HEADER, Header)
        with located(self.place(HEADER)):
            self.scheme = checked_scheme(map(portable, self.header.layers)).numbered()
            _check_header(self.header)

    def place(self, file: str) -> str:
        return f"{self._name}/{file}"

    def has(self, file: str) -> bool:
        return str(self._folder / file) in self._zip.namelist()

    def read(self, file: str) -> bytes:
        entry = self._entry(file)
        if entry.file_size > MAX_PART_BYTES:
            raise InputError(_TOO_LARGE, self.place(file))
        with opening(self.place(file)), self._zip.open(entry) as stream:
            return stream.read(MAX_PART_BYTES)

    def json(self, file: str, shape: type[T]) -> T:
        with checked(self.place(file)):
            check_containers(count_containers(source := self.read(file)))
            return msgspec.json.decode(source, type=shape)

    def lines(self) -> Iterator[tuple[str, Line, int]]:
        """Each line's place, content and size."""
        name = self.place(LINES)
        with opening(name), self._zip.open(self._entry(LINES)) as stream:
            for number, source in enumerate(iter(partial(stream.readline, MAX_PART_BYTES), b""), 1):
                place = f"{name}, line {number}"
                if len(source) == MAX_PART_BYTES:
                    raise InputError(_TOO_LARGE, place)
                if not source.isspace():
                    with checked(place):
                        check_containers(count_containers(source))
                        line = _LINE.decode(source)
                    yield place, line, len(source)

    def _entry(self, file: str) -> zipfile.ZipInfo:
        try:
            return self._zip.getinfo(str(self._folder / file))
        except KeyError:
            raise InputError(f"the archive lacks its {file}", self._name) from None


def _check_header(header: Header) -> None:
    settings: dict[str, Any] = {name: getattr(header, name) for name in ProjectForm.Meta.fields}
    for field, why in ProjectForm(settings).errors.items():
        raise InputError(f"{field}: {why[0]}")
    seen = set()
    for author in header.authors:
        kind, name = key = parse_author(author.name)
        check_name(name, "the author's name")
        if key in seen:
            raise InputError(f"the author {author.name!r} appears twice")
        if author.role and kind != "person":
            raise InputError(f"only a person can have a role, and {author.name!r} is not one")
        if author.suggesting and kind != "model":
            raise InputError(f"only a model can suggest, and {author.name!r} is not one")
        if (author.is_worker or author.excluded) and kind != "person":
            raise InputError(f"only a person can be a worker or excluded, unlike {author.name!r}")
        # No username has a space, so no account can come to be a worker.
        if author.is_worker and (author.role or " " not in name):
            raise InputError(f"the worker {author.name!r} must have a pseudonym, and no role")
        seen.add(key)
    if (GOLD, GOLD) not in seen:
        raise InputError(f"the authors must include {GOLD!r}")
    if len({one.name for one in header.rounds}) < len(header.rounds):
        raise InputError("two rounds have the same name")
    for one in header.rounds:
        if one.guidelines is not None and one.guidelines >= len(header.guidelines):
            raise InputError(f"the round {one.name!r} names guidelines that are not there")
