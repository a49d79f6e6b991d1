from datetime import timedelta

import pytest
from django.apps import apps
from django.db.models import F

from annotator.deleting import actions, advancing
from annotator.models import Deletion
from tests.web.conftest import admin, ana, ben, cleo, project  # noqa: F401
from tests.web.described import replies_are_as_described  # noqa: F401
from tests.web.walking import World, ok


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """A request sees a deletion through, however busy the machine is."""
    monkeypatch.setattr(actions, "REQUEST_SECONDS", 60)


@pytest.fixture
def world(db):
    return World()


def try_to_delete(person, project_id, query=""):
    path = f"projects/{project_id}/documents/deletion/?{query}"
    return person.call(path, {"selection": person.read(path)["selection"]})


def delete(person, project_id, query=""):
    return ok(try_to_delete(person, project_id, query)).json()["id"]


def delete_project(person, project_id):
    return ok(person.call(f"projects/{project_id}/deletion/")).json()["id"]


def restore(person, deletion):
    return ok(person.call(f"deletions/{deletion}/restore/")).json()


def purge(person, deletion):
    return ok(person.call(f"deletions/{deletion}/purge/")).json()


def after_days(days):
    Deletion.objects.update(at=F("at") - timedelta(days=days))
    advancing.carry_on()


def every_row():
    return {
        table.__name__: list(table._base_manager.order_by("pk").values())
        for table in apps.get_models(include_auto_created=True)
    }
