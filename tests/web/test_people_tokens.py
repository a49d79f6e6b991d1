import re

from django.apps import apps
from django.core.serializers import serialize
from django.test import Client
from knox.models import AuthToken

from annotator.models import User


def make(person, name):
    page = person.post("/account/", {"make_token": "", "name": name})
    found = re.search(r'class="secret">(\w+)<', page.text)
    return page, found and found[1]


def script(token):
    return Client(headers={"Authorization": f"Token {token}"})


def revoke(person, owner):
    [digest] = re.findall(r'name="digest" value="(\w+)"', owner.get("/account/").text)
    return person.post("/account/revoke-token/", {"digest": digest})


def test_a_token_is_shown_once_and_stored_nowhere(ana):
    page, token = make(ana, "<b>Nightly</b>")
    assert "no-store" in page["Cache-Control"]
    assert script(token).get("/api/v1/me/").json()["username"] == "ana"
    later = ana.get("/account/").text
    assert "&lt;b&gt;Nightly" in later
    assert token not in later
    everything = [row for table in apps.get_models() for row in table._base_manager.all()]
    assert token not in serialize("json", everything)


def test_sending_the_form_again_makes_no_second_token(ana):
    make(ana, "Nightly")
    page, token = make(ana, "Nightly")
    assert (token, AuthToken.objects.count()) == (None, 1)
    assert "already have a token" in page.text


def test_only_its_owner_sees_or_revokes_a_token(ana, admin):
    _, token = make(ana, "Laptop")
    assert "Laptop" not in admin.get("/account/").text
    assert revoke(admin, ana).status_code == 404
    assert script(token).get("/api/v1/me/").status_code == 200
    revoke(ana, ana)
    assert script(token).get("/api/v1/me/").status_code == 401


def test_a_token_as_version_0_1_stored_it_works_and_can_be_revoked(ana):
    _, token = AuthToken.objects.create(User.objects.get(), expiry=None)
    assert script(token).get("/api/v1/me/").status_code == 200
    assert "From the command line" in ana.get("/account/").text
    revoke(ana, ana)
    assert script(token).get("/api/v1/me/").status_code == 401


def test_a_token_cannot_make_a_token(ana):
    _, token = make(ana, "First")
    page, second = make(script(token), "Second")
    assert page["Location"].startswith("/sign-in/")
    assert (second, AuthToken.objects.count()) == (None, 1)
