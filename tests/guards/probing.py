"""Sends bad requests to a lived-in project, and keeps each different failure."""

import os
import random
from collections import Counter
from copy import deepcopy
from traceback import extract_tb

from django.db import transaction
from django.urls import resolve

from annotator.models import StoredSet
from tests.web.conftest import run_jobs

# Every case, where the suite takes a seeded few.
IS_DEEP = bool(os.environ.get("SPANWISE_TEST_DEEP"))


def some(cases, few):
    cases = list(cases)
    return cases if IS_DEEP else random.Random(0).sample(cases, min(few, len(cases)))


class Probe:
    def __init__(self, world, caplog):
        self.world, self.log = world, caplog
        self.statuses = Counter()
        self.faults = {}
        world.admin.raise_request_exception = world.worker.raise_request_exception = False
        # The administrator may do everything, and now has work of their own to do it to.
        world.own = world.admin.next(world.project)["id"]
        assert StoredSet.objects.filter(document=world.own, author__name="admin").exists()

    def send(self, method, url, body=b"", content_type="application/json", **extra):
        """A request, with the jobs that it starts. It leaves nothing changed."""
        client = self.world.worker if "/w/" in url.partition("?")[0] else self.world.admin
        cookies = deepcopy(client.cookies)
        self.log.clear()
        with transaction.atomic():
            reply = client.generic(method, url, body, content_type, **extra)
            reply.body = reply.getvalue()
            if method != "GET" and reply.status_code in (202, 302):
                run_jobs()
            if method != "GET" and reply.status_code < 400 and IS_DEEP:
                # What was let in must not break those who read it.
                for name in ("project", "link", "settings", "layer", "api-document"):
                    self.world.admin.get(self.world.urls[name])
            transaction.set_rollback(True)
        client.cookies = cookies
        self.statuses[reply.status_code] += 1
        request = f"{method} {url[:300]} {body[:400]!r} {extra or ''}"
        for record in self.log.records:
            if record.exc_info and not record.name.startswith("django.security"):
                self._keep(record.exc_info[1], request)
        if reply.status_code >= 500 and not reply.exc_info:
            self.faults.setdefault(resolve(url.partition("?")[0]).url_name, request)
        if "default-src 'self'" not in reply.get("Content-Security-Policy", ""):
            self.faults.setdefault(f"no policy on a {reply.status_code}", request)
        return reply

    def _keep(self, error, request):
        frames = [one for one in extract_tb(error.__traceback__) if "-packages" not in one.filename]
        place = " < ".join(f"{one.filename}:{one.lineno}" for one in frames[:-3:-1])
        key = f"{type(error).__name__} at {place}"
        if key not in self.faults:
            self.faults[key] = f"{str(error)[:200]}\n    {request}"
            print(key, self.faults[key], flush=True)

    def check(self):
        print(self.statuses.total(), "requests:", dict(self.statuses.most_common()))
        assert not self.faults, "\n".join(f"{key}: {one}" for key, one in self.faults.items())
        accepted = sum(count for status, count in self.statuses.items() if status < 400)
        assert accepted > self.statuses.total() / 20, "too few requests got past the first checks"
