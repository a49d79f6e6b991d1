from collections import Counter

import pytest

from tests.web.conftest import (  # noqa: F401
    admin,
    ana,
    ben,
    cleo,
    project,
    replies_are_as_described,
)


def change(manager, project_id, **settings):
    return manager.patch(f"/api/v1/projects/{project_id}/", settings, "application/json")


def assign(manager, project_id, *people, **fields):
    return manager.call(f"projects/{project_id}/assignments/", {"people": people, **fields})


def held(manager, project_id, query=""):
    """The unfinished claims, as (person, document's name, state)."""
    found = manager.read(f"projects/{project_id}/assignments/?page_size=1000&{query}")["results"]
    return [(one["person"], one["name"], one["state"]) for one in found]


def people_per_document(manager, project_id):
    return Counter(name for _, name, _ in held(manager, project_id))


@pytest.fixture
def sixty(admin, project):  # noqa: F811
    """The project, with d1 to d60. From d4, the even ones are news and every third is for tests."""
    more = [
        {
            "name": f"d{n}",
            "text": f"Ada has {n}.",
            "meta": {"genre": "blog" if n % 2 else "news"},
            "split": "train" if n % 3 else "test",
        }
        for n in range(4, 61)
    ]
    admin.imports(project, more)
    return project
