"""The real settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

from tests.postgres import ON_POSTGRES, shared_cluster

os.environ["SPANWISE_DATA"] = tempfile.mkdtemp(prefix="spanwise-tests-")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# With the last of these, every command that a test runs would compile the source again.
for _name in ("SPANWISE_URL", "SPANWISE_SECRET_KEY", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(_name, None)
atexit.register(shutil.rmtree, os.environ["SPANWISE_DATA"], ignore_errors=True)
os.environ["DATABASE_URL"] = f"{shared_cluster()}/postgres" if ON_POSTGRES else ""

from spanwise.settings import *  # noqa: E402, F403

# No command that a test starts is to find this database by accident.
del os.environ["DATABASE_URL"]

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not ON_POSTGRES:
    # pytest-django assumes this only of Django's own backend.
    DATABASES["default"]["TEST"] = {"NAME": ":memory:"}  # noqa: F405
