"""Runs a function in a process of its own, under caps on memory and processor time."""

import multiprocessing
import resource
import signal

import psutil

from annotator.corpus.errors import InputError

MEMORY = 2**30
SECONDS = 10


def capped(function):
    """What it returned or why it refused, as text. Anything else fails the test."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(function, theirs))
    child.start()
    theirs.close()
    try:
        is_sound, said = ours.recv()
    except EOFError:
        child.join()
        is_sound, said = False, f"it was killed by {signal.Signals(-child.exitcode).name}"
    child.join()
    assert is_sound, said
    return said


def _run(function, pipe):
    room = psutil.Process().memory_info().vms + MEMORY
    for kind, most in (("AS", room), ("CPU", SECONDS), ("CORE", 0)):
        resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))
    try:
        pipe.send((True, str(function())[:1000]))
    except InputError as error:
        pipe.send((True, str(error)))
    except Exception as error:
        pipe.send((False, repr(error)[:1000]))
