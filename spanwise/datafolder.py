"""The folder that holds a site's database, uploads and secret key."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from annotator.corpus.errors import InputError


def data_folder() -> Path:
    """The folder, made if need be, and readable by its owner alone when we make it."""
    chosen = os.environ.get("SPANWISE_DATA")
    folder = Path(chosen).expanduser() if chosen else user_data_path("spanwise", appauthor=False)
    with _writing_in(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def check_writable(folder: Path) -> None:
    with _writing_in(folder), tempfile.TemporaryFile(buffering=0, dir=folder) as trial:
        trial.write(b"?")


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"the data folder cannot be written: {error.strerror}. SPANWISE_DATA chooses it"
        raise InputError(cause, str(folder)) from None


def secret_key(folder: Path) -> str:
    """The site's key, generated on first use."""
    path = folder / "secret-key"
    if not path.exists():
        check_writable(folder)
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
            draft.write(secrets.token_urlsafe(50))
        # A link appears whole or not at all, and the first of two starting processes wins.
        with suppress(FileExistsError):
            os.link(draft.name, path)
        Path(draft.name).unlink()
    return path.read_text()
