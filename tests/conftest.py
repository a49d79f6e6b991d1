import pkgutil
from importlib import import_module

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _same_examples_in_every_process():
    """Hypothesis draws on the constants in imported modules, so each process imports them all."""
    for name in ("annotator", "analysis", "spanwise"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            # These two run something when imported.
            if module.name not in ("spanwise.__main__", "spanwise.wsgi"):
                import_module(module.name)
