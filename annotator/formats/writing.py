"""Write documents in a format: as one file, or as several in a zip or a folder."""

import gzip
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from annotator.corpus.authors import GOLD
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError, listing
from annotator.corpus.scheme import Scheme
from annotator.formats.base import Notes, OutputFile
from annotator.formats.names import AUTHORS_FOLDER, FileStems
from annotator.formats.registry import FORMATS
from annotator.formats.selection import chosen_work
from annotator.formats.spool import Spool
from annotator.formats.zipping import write_zip


@dataclass
class Written:
    # Such as ".conllu" or ".zip", and empty for a folder.
    suffix: str
    # What the format could not hold.
    notes: Counter[str]


def write_stream(
    format: str, scheme: Scheme, documents: Iterable[Document], out: BinaryIO
) -> Written:
    """Write one plain file or, where the result is several, a zip. `out` need not be seekable."""
    notes = Notes()
    with _output(format, scheme, documents, notes) as (files, several):
        if several:
            write_zip(files, out)
        else:
            out.writelines(next(files)[1])
    return Written(".zip" if several else FORMATS[format].suffix, notes)


def write_path(format: str, scheme: Scheme, documents: Iterable[Document], path: Path) -> Written:
    """Write a file, a zip or a folder. Nothing at `path` changes until all of it is written."""
    with _writable(path):
        if path.is_char_device() or path.is_fifo():
            with path.open("wb") as out:
                return write_stream(format, scheme, documents, out)
        notes = Notes()
        with _draft(path) as draft, _output(format, scheme, documents, notes) as (files, several):
            if path.is_dir() or (several and path.suffix.lower() != ".zip"):
                _write_folder(files, draft, path)
                return Written("", notes)
            _write_file(files, draft, path)
    packed = path.suffix.lower() in (".zip", ".gz")
    return Written(path.suffix.lower() if packed else FORMATS[format].suffix, notes)


def write_files(contents: Mapping[str, bytes], path: Path) -> None:
    """As `write_path`, for files that are ready: one, or several by name."""
    files = ((name, [content]) for name, content in contents.items())
    with _writable(path):
        if path.is_char_device() or path.is_fifo():
            path.write_bytes(b"".join(contents.values()))
            return
        with _draft(path) as draft:
            is_folder = len(contents) > 1 and path.suffix.lower() != ".zip"
            (_write_folder if is_folder else _write_file)(files, draft, path)


@contextmanager
def _writable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", str(path)) from None


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A place beside `path`, so that moving from there is one step."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".spanwise-", dir=target.parent) as folder:
        yield Path(folder, target.name)


def _write_file(files: Iterator[OutputFile], draft: Path, path: Path) -> None:
    with draft.open("wb") as out:
        if path.suffix.lower() == ".zip":
            write_zip(files, out)
        elif path.suffix.lower() == ".gz":
            with gzip.GzipFile(fileobj=out, mode="wb", compresslevel=6) as packed:
                packed.writelines(next(files)[1])
        else:
            out.writelines(next(files)[1])
    if path.is_file():
        shutil.copymode(path, draft)
    draft.replace(path.resolve())


def _write_folder(files: Iterator[OutputFile], draft: Path, path: Path) -> None:
    if path.suffix.lower() == ".gz" or path.is_file():
        raise InputError("the result is several files: name a folder or a .zip", str(path))
    draft.mkdir()
    for name, chunks in files:
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        with (draft / name).open("wb") as out:
            out.writelines(chunks)
    if path.exists():
        shutil.copytree(draft, path, copy_function=shutil.move, dirs_exist_ok=True)
    else:
        draft.replace(path.resolve())


@contextmanager
def _output(
    name: str, scheme: Scheme, documents: Iterable[Document], notes: Notes
) -> Iterator[tuple[Iterator[OutputFile], bool]]:
    """The files to write, and whether they are other than one plain file."""
    format = FORMATS.get(name)
    if format is None or format.write is None:
        writable = [one.name for one in FORMATS.values() if one.writable]
        raise InputError(f"Spanwise does not write {name!r} (it writes {listing(writable)})")
    write, documents = format.write, chosen_work(documents, "", name, notes)

    def by_author(spool: Spool) -> Iterator[OutputFile]:
        if len(spool.authors) < 2:
            if spool.authors and spool.authors != [GOLD]:
                notes["author's name left out"] += 1
            yield from write(scheme, spool.everything(), notes)
            return
        stems = FileStems(notes)
        for author, share in spool.shares():
            base = f"{AUTHORS_FOLDER}/{stems.stem(author)}" if author else "unannotated"
            for path, chunks in write(scheme, share, notes):
                yield f"{base}/{path}" if format.file_per_document else base + format.suffix, chunks

    with tempfile.SpooledTemporaryFile(2**22) as store:
        if format.one_author:
            files = by_author(Spool(documents, store))
        else:
            files = write(scheme, documents, notes)
        first = list(islice(files, 2))
        yield chain(first, files), len(first) != 1 or not first[0][0].endswith(format.suffix)
