"""What a process that serves pages or runs jobs does as it starts."""

import multiprocessing
import os
import sys
import tempfile
from threading import Thread

# After each query a thread waits this long for one that is computing, such as an export, and may
# hold the database meanwhile. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0005


def prepare_process() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Python finds this folder by writing to it, and on a full disk would say that there is none.
    tempfile.gettempdir()


def end_with_parent() -> None:
    """A web process that outlived `spanwise serve` would keep the port from the next one."""
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)

        Thread(target=follow, daemon=True).start()
