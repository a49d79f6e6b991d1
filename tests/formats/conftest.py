import pytest

from tests.formats.support import save


@pytest.fixture
def file(tmp_path):
    """Makes a file from a name and its text or bytes."""
    return lambda name, content: save(tmp_path / name, content)
