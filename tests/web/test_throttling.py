"""Guessing is slowed without locking others out, and no secret is written down on the way."""

import logging
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.apps import apps
from django.db.models import F
from django.test import Client

from annotator.people import invitations
from tests.web.test_invitations import invite, join
from tests.web.test_people import PASSWORD
from tests.web.test_resets import link_for, use

# Addresses kept for documentation. They are only ever written in headers.
GUESSER, OWNER = "192.0.2.1", "192.0.2.2"


def sign_in(name, password, forwarded=""):
    client = Client(headers={"X-Forwarded-For": forwarded} if forwarded else None)
    return client.post("/sign-in/", {"username": name, "password": password}).status_code


@pytest.fixture
def behind_a_proxy(settings):
    settings.REST_FRAMEWORK = {**settings.REST_FRAMEWORK, "NUM_PROXIES": 1}


def test_guesses_at_many_names_from_a_shared_address_lock_nobody_else(ana, ben):
    for n in range(30):
        sign_in(f"name{n}", "guess")
    assert [sign_in("ana", "guess") for _ in range(10)] == [200] * 9 + [429]
    assert sign_in("ben", "pw") == 302
    assert ana.get("/").status_code == 200, "whoever is signed in stays so"


def test_a_lock_ends_however_often_it_is_tried(ana):
    def wait(minutes):
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))

    for _ in range(10):
        sign_in("ana", "guess")
    wait(4)
    assert [sign_in("ana", "guess"), sign_in("ana", "pw")] == [429, 429]
    wait(2)
    assert sign_in("ana", "pw") == 302


def test_without_a_proxy_a_forged_header_does_not_escape_the_lock(ana):
    assert [sign_in("ana", "guess", f"192.0.2.{n}") for n in range(10)][-1] == 429


def test_behind_a_proxy_only_the_guesser_is_locked_out(ana, behind_a_proxy):
    # The guesser writes the start of the header, and the proxy adds the end.
    for n in range(10):
        sign_in("ana", "guess", f"198.51.100.{n}, {OWNER}, {GUESSER}")
    assert sign_in("ana", "pw", GUESSER) == 429
    assert sign_in("ana", "pw", OWNER) == 302
    assert sign_in("ana", "guess", "no address") == 200


@pytest.fixture
def log():
    """What the site's own handler would write."""
    lines, root = [], logging.getLogger()
    handler = logging.Handler()
    formatter = next(one.formatter for one in root.handlers if one.name == "stderr")
    handler.emit = lambda record: lines.append(formatter.format(record))
    root.addHandler(handler)
    yield lines
    root.removeHandler(handler)


def test_no_secret_reaches_the_log_or_the_tables(project, admin, log, monkeypatch):
    invitation, reset = invite(admin, project, people=2), link_for(admin, "ana")
    secrets = [PASSWORD, *(link.split("/")[-2] for link in (invitation, reset))]
    assert join(invitation, "dev").status_code == use(reset).status_code == 302
    for _ in range(11):
        # A password in the wrong box, on the way to an invitation.
        fields = {"username": PASSWORD, "password": PASSWORD, "next": invitation}
        Client().post(f"/sign-in/?next={invitation}", fields)
    monkeypatch.delattr(invitations, "find_invitation")
    assert Client(raise_request_exception=False).get(invitation).status_code == 500

    written = "\n".join(log)
    assert "Locking out" in written
    assert "Internal Server Error: /invite/[hidden]" in written
    assert AccessAttempt.objects.exists()
    written += str([list(table._base_manager.values()) for table in apps.get_models()])
    assert not [one for one in secrets if one in written]


@pytest.mark.parametrize(
    "address",
    ["/setup/%s/", "/reset/%s/", "/w/%s/task/", "/w/a/resume/%s/", "/api/v1/w/%s/", "/a/?id=%s"],
)
def test_the_log_hides_each_kind_of_link(log, address):
    logging.getLogger("django.request").error("Failed: %s", address % "s3cret")
    assert "[hidden]" in log[0]
    assert "s3cret" not in log[0]


def test_a_browser_is_told_to_pass_on_no_path(project, admin):
    for link in (invite(admin, project), link_for(admin, "ana")):
        reply = Client().get(link)
        assert reply["Referrer-Policy"] == "strict-origin"
        assert "no-store" in reply["Cache-Control"]
