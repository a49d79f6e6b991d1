import re

from django.test import Client

from annotator.models import Author, User
from annotator.people.actions import setup_link
from tests.web.conftest import marked

PASSWORD = "seven-green-herons"


def signs_in(username, password):
    fields = {"username": username, "password": password}
    return Client().post("/sign-in/", fields).status_code == 302


def test_the_setup_link_creates_one_administrator(db):
    link = setup_link()
    fields = {"username": "root", "password1": PASSWORD, "password2": PASSWORD}
    assert Client().post("/setup/guess/", fields).status_code == 404
    assert Client().post(link, fields).status_code == 302
    assert Client().post(link, fields | {"username": "second"}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("root", True)]
    assert setup_link() is None


def test_a_manager_creates_an_account_and_sees_its_password_once(project, admin):
    url = f"/projects/{project}/people/"
    page = admin.post(url, {"username": "dev", "role": "annotator"}).text
    password = re.search('class="secret">(.*?)<', page)[1]
    assert signs_in("Dev", password)
    assert password not in admin.get(url).text
    assert {"username": "dev", "role": "annotator"} in admin.read(f"projects/{project}/members/")[
        "results"
    ]


def test_a_manager_cannot_set_the_password_of_an_existing_account(project, admin):
    fields = {"username": "ANA", "role": "annotator", "password": PASSWORD}
    assert "already has an account" in admin.post(f"/projects/{project}/people/", fields).text
    assert not signs_in("ana", PASSWORD)


def test_bad_names_and_weak_passwords_are_refused(project, admin):
    url = f"/projects/{project}/people/"
    assert "valid username" in admin.post(url, {"username": "a b", "role": "annotator"}).text
    fields = {"username": "dev", "role": "annotator", "password": "password"}
    assert "too common" in admin.post(url, fields).text
    response = admin.call(f"projects/{project}/members/", {"username": "dev"})
    assert (response.status_code, "no account called 'dev'" in response.text) == (400, True)


def test_the_only_manager_stays_one(project, admin):
    member = Author.objects.get(name="admin")
    response = admin.post(
        f"/projects/{project}/people/{member.pk}/role/", {"role": ""}, follow=True
    )
    assert "only manager" in response.text
    assert Author.objects.get(name="admin").manages


def test_imported_work_becomes_the_member_s(admin, ana):
    project = admin.create()
    draft = marked("Ana", (0, 3, "PER"), finished=False)
    admin.imports(project, [{"text": "Ada left.", "annotations": [draft]}])
    admin.call(f"projects/{project}/members/", {"username": "ana"})
    assert admin.next(project) is None
    assert ana.next(project)["annotations"][0]["spans"]["entity"][0]["label"] == "PER"


def test_guessing_locks_one_name_and_not_the_whole_address(ana, ben):
    for _ in range(10):
        signs_in("ana", "guess")
    assert not signs_in("ana", "pw")
    assert not signs_in("ANA", "pw")
    assert signs_in("ben", "pw")


def test_anyone_changes_their_own_password(ana):
    fields = {"old_password": "pw", "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert "is changed" in ana.post("/account/", fields, follow=True).text
    assert signs_in("ana", PASSWORD)
