"""The real settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["SPANWISE_DATA"] = tempfile.mkdtemp(prefix="spanwise-tests-")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("SPANWISE_URL", None)
atexit.register(shutil.rmtree, os.environ["SPANWISE_DATA"], ignore_errors=True)

from spanwise.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
