"""Public corpora and reference values live beside the project, not in it."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(path):
    """The path of a shared file. Skips the test where the folder is absent."""
    if not SHARED.is_dir():
        pytest.skip("needs the public corpora in ../shared, which is not here")
    return SHARED / path
