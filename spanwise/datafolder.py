"""The folder that holds a site's database, uploads and secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    """The folder, made if need be, and readable by its owner alone when we make it."""
    chosen = os.environ.get("SPANWISE_DATA")
    folder = Path(chosen).expanduser() if chosen else user_data_path("spanwise", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    """The site's key, generated on first use."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
            draft.write(secrets.token_urlsafe(50))
        # A link appears whole or not at all, and the first of two starting processes wins.
        with suppress(FileExistsError):
            os.link(draft.name, path)
        Path(draft.name).unlink()
    return path.read_text()
