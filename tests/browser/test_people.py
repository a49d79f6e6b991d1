"""Inviting, resetting and removing, on a real server."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from tests.browser.test_accessibility import DESKTOP, PHONE, Audit
from tests.site import PASSWORD


def choose_password(page, label, button):
    page.get_by_label(label, exact=True).fill(PASSWORD)
    page.get_by_label(f"{label} again").fill(PASSWORD)
    page.get_by_role("button", name=button).click()


def test_a_person_is_invited_reset_removed_and_brought_back(site, open_as, new_page):
    project = site.project([{"text": "Ada left."}], presets=["entities"])
    manager, guest, referers = open_as("admin"), new_page(site.url), set()
    audits = Audit(manager, "light", DESKTOP), Audit(guest, "dark", PHONE)
    guest.on("request", lambda request: referers.add(request.headers.get("referer")))

    def follow_new_link():
        manager.get_by_role("button", name="Make a link").click()
        guest.goto(manager.locator(".secret").inner_text())
        for audit in audits:
            audit.check(audit.page.title())

    manager.goto(f"/projects/{project}/people/")
    follow_new_link()
    guest.get_by_label("Username").fill("newcomer")
    choose_password(guest, "Password", "Create an account and join")
    expect(guest.get_by_text("You have joined as an annotator.")).to_be_visible()

    manager.goto(f"/projects/{project}/people/")
    manager.get_by_role("link", name="Reset password of newcomer").click()
    follow_new_link()
    choose_password(guest, "New password", "Set the password")
    expect(guest.get_by_text("Your password is changed.")).to_be_visible()
    assert referers - {None} == {f"{site.url}/"}

    manager.get_by_role("link", name="Back").click()
    manager.get_by_role("link", name="Remove newcomer").click()
    expect(manager.get_by_text("Nothing is deleted")).to_be_visible()
    audits[0].check("removing")
    manager.get_by_role("button", name="Remove").click()
    manager.get_by_role("button", name="Bring back newcomer").click()
    expect(manager.get_by_label("Role of newcomer")).to_have_value("annotator")
    assert not audits[0].faults + audits[1].faults


def test_six_people_at_once_take_just_the_two_places(site):
    project, admin = site.project(), site.api("admin")
    path = urlsplit(admin.post(f"projects/{project}/invitations/", {"people": 2})["link"]).path
    csrf = "c" * 32
    headers = {"Cookie": f"csrftoken={csrf}", "Content-Type": "application/x-www-form-urlencoded"}

    def join(number):
        form = {"username": f"rival{number}", "password1": PASSWORD, "password2": PASSWORD}
        return site.request("POST", path, urlencode(form), {**headers, "X-CSRFToken": csrf})[0]

    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(join, range(6)))
    assert statuses.count(302) == 2
    assert set(statuses) <= {302, 200, 404}
    for listed in (f"projects/{project}/members/", "accounts/?page_size=1000"):
        assert sum("rival" in one["username"] for one in admin.get(listed)["results"]) == 2
