import pytest
from django.core.files.storage import default_storage

from spanwise.charsets import Request
from tests.guards.marked import Marked
from tests.guards.probing import Probe


@pytest.fixture
def world(db):
    return Marked()


@pytest.fixture
def probe(world, caplog, monkeypatch):
    # The test client builds its own requests, where the site's handler would build these.
    monkeypatch.setattr("django.test.client.WSGIRequest", Request)
    # Each request is rolled back, which would not bring back a file.
    monkeypatch.setattr(default_storage, "delete", lambda name: None)
    return Probe(world, caplog)
