import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.corpus.errors import InputError
from annotator.models import Author, Invitation, StoredDocument, User
from annotator.people.invitations import accept
from tests.web.conftest import Person, marked, span
from tests.web.test_people import PASSWORD, signs_in


def invite(manager, project, **fields):
    reply = manager.call(f"projects/{project}/invitations/", fields)
    assert reply.status_code == 201, reply.content
    return reply.json()["link"]


def join(link, name, client=None):
    fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return (client or Client()).post(link, fields)


def roles(admin, project):
    team = admin.read(f"projects/{project}/members/")["results"]
    return {one["username"]: one["role"] for one in team}


def listed(admin, project):
    return admin.read(f"projects/{project}/invitations/")["results"]


def remove(admin, project, name):
    assert admin.delete(f"/api/v1/projects/{project}/members/{name}/").status_code == 204


def imported(admin, project, author):
    work = marked(author, (0, 3, "PER"))
    admin.imports(project, [{"name": "d1", "text": "Ada joined Acme.", "annotations": [work]}])


def test_a_link_from_the_page_makes_one_member_and_is_shown_once(project, admin):
    url = f"/projects/{project}/people/"
    page = admin.post(url, {"invite": "", "role": "curator", "people": 1, "days": 7}).text
    link = re.search('class="secret">(.*?)<', page)[1]
    token = link.split("/")[-2]
    assert token not in admin.get(url).text + str(list(Invitation.objects.values()))
    dev = Client()
    for _ in range(2):
        assert "invites you as a curator" in dev.get(link).text
    assert join(link, "dev", dev).url == f"/projects/{project}/"
    assert dev.get(f"/projects/{project}/documents/").status_code == 200
    assert signs_in("dev", PASSWORD)
    assert join(link, "eve").status_code == 404
    assert not User.objects.filter(username="eve").exists()


def test_a_link_for_several_counts_who_joined(project, admin):
    link = invite(admin, project, people=2, note="Seminar")
    assert join(link, "dev").status_code == 302
    assert [(one["note"], one["joined"]) for one in listed(admin, project)] == [("Seminar", 1)]
    assert [join(link, name).status_code for name in ("eve", "fay")] == [302, 404]
    assert listed(admin, project) == []


def test_of_two_who_saw_the_last_place_only_one_gets_it(project, admin):
    invite(admin, project)
    first, second = Invitation.objects.get(), Invitation.objects.get()
    accept(first, User(username="dev"))
    with pytest.raises(InputError, match="just ended"):
        accept(second, User(username="eve"))
    assert not User.objects.filter(username="eve").exists()


def test_someone_with_an_account_signs_in_and_joins(project, admin):
    User.objects.create_user("olga", password="pw")
    link, olga = invite(admin, project), Client()
    sign_in = re.search('href="(/sign-in/.*?)"', olga.get(link).text)[1]
    page = olga.post(sign_in, {"username": "olga", "password": "pw"}, follow=True)
    assert "Join as olga" in page.text
    assert "olga" not in roles(admin, project)
    olga.post(link)
    assert roles(admin, project)["olga"] == "annotator"


def test_a_member_neither_uses_a_link_up_nor_changes_role_by_it(project, admin, ana):
    link = invite(admin, project, role="manager")
    for member in (ana, Person("root", is_superuser=True)):
        assert "stays unused" in member.post(link).text
    assert roles(admin, project)["ana"] == "annotator"
    assert listed(admin, project)[0]["joined"] == 0


def test_a_refused_form_takes_no_place(project, admin):
    link = invite(admin, project)
    assert "valid username" in join(link, "worker k3f9q2").text
    weak = {"username": "dev", "password1": "password", "password2": "password"}
    assert "too common" in Client().post(link, weak).text
    assert join(link, "dev").status_code == 302


def test_a_link_expires_and_can_be_revoked(project, admin):
    links = [invite(admin, project) for _ in range(3)]
    by_call, by_page, expiring = (one["id"] for one in listed(admin, project))
    assert admin.delete(f"/api/v1/projects/{project}/invitations/{by_call}/").status_code == 204
    admin.post(f"/projects/{project}/invitations/{by_page}/revoke/")
    lasts = Invitation.objects.get(pk=expiring).expires_at - timezone.now()
    assert timedelta(days=6) < lasts <= timedelta(days=7)
    Invitation.objects.update(expires_at=timezone.now())
    assert {join(link, "dev").status_code for link in links} == {404}


def test_a_link_ends_for_good_when_its_maker_stops_managing(project, admin, cleo):
    def make_cleo(role):
        admin.call(f"projects/{project}/members/", {"username": "cleo", "role": role})

    make_cleo("manager")
    link = invite(cleo, project, role="manager")
    make_cleo("curator")
    make_cleo("manager")
    assert join(link, "dev").status_code == 404


@pytest.mark.parametrize("name", ["zoe", "ZOE", "ｚｏｅ", "ana", "Ana", "elsewhere"])
def test_no_name_takes_over_someone_s_work(project, admin, name):
    imported(admin, project, "zoe")
    imported(admin, admin.create(), "elsewhere")
    remove(admin, project, "ana")
    assert "That name is taken" in join(invite(admin, project), name).text


def test_nor_does_an_account_that_has_the_name_already(project, admin):
    imported(admin, project, "Zoe")
    assert "holds work under your name" in Person("zoe").post(invite(admin, project)).text
    assert Author.objects.get(name="Zoe").user is None


def test_a_removed_member_does_not_come_back_by_an_open_link(project, admin, ana):
    link = invite(admin, project, people=5)
    remove(admin, project, "ana")
    assert "bring you back" in ana.post(link).text
    assert "ana" not in roles(admin, project)


@pytest.mark.parametrize(("author", "name"), [("zoe", "zoe"), ("Zoe Smith", "zs")])
def test_someone_invited_as_an_author_gets_that_work(project, admin, author, name):
    imported(admin, project, author)
    assert f'<option value="{author}">' in admin.get(f"/projects/{project}/people/").text
    link, spare = (invite(admin, project, author=author) for _ in range(2))
    assert join(link, name).status_code == 302
    assert [one["author"] for one in admin.records(project)["d1"]["annotations"]] == [name]
    remove(admin, project, name)
    assert join(spare, "eve").status_code == 404


@pytest.mark.parametrize(
    "fields",
    [
        {"author": "ana"},
        {"author": "gold"},
        {"author": "worker k3f9q2"},
        {"people": 2, "author": "zoe"},
        {"people": 0},
        {"days": 91},
        {"role": "administrator"},
    ],
)
def test_a_bad_invitation_names_the_field(project, admin, fields):
    imported(admin, project, "zoe")
    Author.objects.create(project_id=project, kind="person", name="worker k3f9q2", is_worker=True)
    reply = admin.call(f"projects/{project}/invitations/", fields)
    assert list(reply.json()["fields"]) == [[*fields][-1]]


def test_removing_shows_what_it_touches_keeps_the_work_and_can_be_undone(project, admin, ana):
    ana.label(project, span(0, 3, "PER"))
    begun = ana.next(project)["id"]
    ana.edit(begun, span(0, 2, "PER"))
    before = admin.records(project)
    counts = admin.read(f"projects/{project}/members/ana/")["removal"]
    assert {name for name, count in counts.items() if count == 1} == {"finished", "unfinished"}
    url = f"/projects/{project}/people/{Author.objects.get(name='ana').pk}/"
    assert re.search(r"1 finished.*1 unfinished.*>d2<", admin.get(url + "remove/").text, re.S)

    assert "Former member" in admin.post(url + "role/", {"role": ""}, follow=True).text
    assert admin.read(f"projects/{project}/former-members/")["results"] == [{"username": "ana"}]
    assert ana.get(f"/projects/{project}/").status_code == 404
    for name in ("d1", "d2"):
        [then], [now] = (one[name]["annotations"] for one in (before, admin.records(project)))
        assert now["spans"] == then["spans"]
    assert StoredDocument.objects.get(pk=begun).claims == 0

    admin.post(url + "role/", {"role": "annotator"})
    assert ana.next(project)["annotations"][0]["spans"]["entity"][0]["end"] == 2
    assert StoredDocument.objects.get(pk=begun).claims == 1
