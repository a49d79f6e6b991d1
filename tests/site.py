"""A real `spanwise serve` in a folder of its own, and a client for its API."""

import json
import os
import subprocess
import sys
import time
import uuid
import weakref
from contextlib import contextmanager, suppress
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path

from tests.postgres import ON_POSTGRES, free_port, new_database

PASSWORD = "seven-green-herons"
SPANWISE = (sys.executable, "-m", "spanwise")


def wait_for(check, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Site:
    """`database` is a DATABASE_URL, or "" for SQLite. Without one it follows the test run."""

    def __init__(self, folder, *options, command=SPANWISE, env=None, database=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "serve.log"
        self.options = list(options)
        self._command = list(command)
        self.database = new_database() if database is None and ON_POSTGRES else database or ""
        own = {"SPANWISE_DATA": str(self.folder / "data"), "DATABASE_URL": self.database}
        self._env = {**os.environ, **own, **(env or {})}
        self._apis = {}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.launch()
        self.wait()

    def launch(self):
        self.process = self._spawn("serve", "--port", str(self.port), *self.options)

    def wait(self):
        wait_for(self._answers, "the site to answer")

    @contextmanager
    def worker(self, *options):
        """A `spanwise worker` on this site's data, as a process."""
        process = self._spawn("worker", *options)
        try:
            yield process
        finally:
            process.terminate()
            process.wait(30)

    def _spawn(self, *arguments):
        with self.log.open("a") as log:
            return subprocess.Popen(
                [*self._command, *arguments],
                env=self._env,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(OSError):
            return self.request("GET", "/healthz")[0] == 200

    def request(self, method, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def run(self, *arguments, input=None):
        """Run a command against this site's data, and return what it printed."""
        done = subprocess.run(
            [*self._command, *map(str, arguments)],
            env=self._env,
            cwd=self.folder,
            input=input,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def api(self, username):
        """The API as `username`, whose account is made on first use. `admin` administers."""
        if username not in self._apis:
            self._apis[username] = Api(self, self._ask_for("token", username))
        return self._apis[username]

    def session(self, username):
        """The `sessionid` cookie of a new sign-in."""
        self.api(username)
        return self._ask_for("session", username)

    def _ask_for(self, wanted, username):
        print(wanted, username, PASSWORD, file=self._accounts.stdin, flush=True)
        answer = self._accounts.stdout.readline().strip()
        assert answer, f"could not make a {wanted} for {username}"
        return answer

    @cached_property
    def _accounts(self):
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.accounts"],
            env=self._env,
            cwd=Path(__file__).parents[1],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        weakref.finalize(self, process.communicate)
        return process

    def project(self, documents=(), *, annotators=(), live=False, **fields):
        """A new project's id. `documents` are JSONL records, and `fields` as for POST projects/.

        Unless it is `live`, it suggests just what the test gives it, and on every document.
        """
        admin = self.api("admin")
        project = admin.post("projects/", {"name": "A project", **fields})["id"]
        if not live:
            settings = json.dumps({"learns": False, "blind_percent": 0})
            admin.call("PATCH", f"projects/{project}/suggestions/", settings)
        for username in annotators:
            self.api(username)
            admin.post(f"projects/{project}/members/", {"username": username, "role": "annotator"})
        if documents:
            admin.upload(project, "documents.jsonl", "\n".join(map(json.dumps, documents)).encode())
        return project


class Api:
    def __init__(self, site, token):
        self.site = site
        self.headers = {"Authorization": f"Token {token}"}

    def call(self, method, path, body=None, content_type="application/json"):
        headers = {**self.headers, "Content-Type": content_type}
        status, content = self.site.request(method, f"/api/v1/{path}", body, headers)
        assert status < 300, (status, content[:2000])
        return content

    def get(self, path):
        return json.loads(self.call("GET", path))

    def post(self, path, fields=None):
        return json.loads(self.call("POST", path, json.dumps(fields or {})) or "null")

    def start_upload(self, project, name, content):
        boundary = uuid.uuid4().hex
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"'
        body = f"{head}\r\n\r\n".encode() + content + f"\r\n--{boundary}--\r\n".encode()
        kind = f"multipart/form-data; boundary={boundary}"
        return json.loads(self.call("POST", f"projects/{project}/imports/", body, kind))

    def upload(self, project, name, content):
        return self.wait(self.start_upload(project, name, content))

    def wait(self, job):
        """The job once it is done."""

        def ended():
            latest = self.get(f"jobs/{job['id']}/")
            return latest["state"] not in ("queued", "running") and latest

        job = wait_for(ended, job["title"], 600)
        assert job["state"] == "done", job
        return job

    def export(self, project):
        """The project's documents as JSONL records."""
        lines = self.call("GET", f"projects/{project}/export/?to=jsonl").splitlines()
        return [json.loads(line) for line in lines[1:]]
