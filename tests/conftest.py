import gc
import pkgutil
from functools import cache
from importlib import import_module

import pytest
from hypothesis import is_hypothesis_test, settings

from tests.postgres import ON_POSTGRES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Files are handed out in this order. So a process keeps one browser and one site for all of its
# share, and the processes end together, on short files.
FIRST_FOLDERS = ["browser", "running", "learners"]


def pytest_collection_modifyitems(config, items):
    def place(item):
        folder = item.path.parent.name
        return FIRST_FOLDERS.index(folder) if folder in FIRST_FOLDERS else len(FIRST_FOLDERS)

    items.sort(key=place)
    if ON_POSTGRES:
        config.hook.pytest_deselected(items=[one for one in items if not _uses_a_database(one)])
        items[:] = filter(_uses_a_database, items)


def pytest_collection_finish():
    # As in the server: otherwise the collector walks every imported module again and again.
    gc.freeze()
    gc.set_threshold(10_000)


def _uses_a_database(item):
    has_fixture = {"db", "transactional_db", "site"}.intersection(item.fixturenames)
    has_server = {"Site", "only_on_postgres"}.intersection(vars(item.module))
    return has_fixture or has_server or item.get_closest_marker("django_db")


@pytest.fixture(autouse=True)
def _same_examples_in_every_process(request):
    """Hypothesis draws on the constants in imported modules, so each process imports them all."""
    if is_hypothesis_test(request.function):
        _import_everything()


@cache
def _import_everything():
    for name in ("annotator", "analysis", "spanwise"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            # These two run something when imported.
            if module.name not in ("spanwise.__main__", "spanwise.wsgi"):
                import_module(module.name)
