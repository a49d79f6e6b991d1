import pytest

from tests.faults.scenes import IMPATIENT
from tests.site import Site


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """A server with no worker. A test that stops it starts it again."""
    with Site(tmp_path_factory.mktemp("site"), "--no-worker", env=IMPATIENT) as site:
        yield site
    assert "Traceback" not in site.log.read_text()
