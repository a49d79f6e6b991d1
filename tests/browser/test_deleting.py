"""Deleting under people who are at work."""

from playwright.sync_api import expect

from tests.browser.editor_page import Assignment
from tests.browser.studies import open_study

ENTITY = [{"name": "entity", "kind": "span", "labels": [{"name": "PER", "key": "p"}]}]
MOOD = [{"name": "mood", "kind": "document", "labels": ["good", "bad"]}]


def test_an_open_editor_keeps_its_edits_until_the_project_is_restored(site, open_as):
    ann, manager = Assignment(site, open_as, ENTITY, "Ada joined Acme."), open_as("admin")
    manager.goto(f"/projects/{ann.project}/settings/")
    manager.get_by_role("link", name="Delete the project").click()
    manager.get_by_role("button", name="Delete the project").click()
    expect(manager.get_by_text("30 days left")).to_be_visible()
    ann.mark("Ada", "p")
    expect(ann.page.get_by_text("the document is gone").first).to_be_visible()
    manager.get_by_role("button", name="Restore").click()
    expect(manager.get_by_text("Restored")).to_be_visible()
    ann.page.reload()
    expect(ann.labels("entity")).to_have_count(1)
    assert ann.spans() == [(0, 3, "PER")]


def test_a_worker_goes_on_from_a_deleted_item(site, new_page):
    documents = [{"name": name, "text": f"The {name} text."} for name in ("first", "second")]
    project, link = open_study(site, MOOD, documents)
    page, admin = new_page(site.url), site.api("admin")
    page.goto(f"{link}?PROLIFIC_PID=p1")
    page.get_by_role("button").first.click()
    expect(page.get_by_text("The first text.")).to_be_visible()
    path = f"projects/{project}/documents/deletion/?name=first"
    admin.post(path, {"selection": admin.get(path)["selection"]})
    page.get_by_text("good", exact=True).click()
    expect(page.get_by_text("The second text.")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Item 2")
