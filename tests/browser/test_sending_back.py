"""An annotator gets their work back with a comment, corrects it and finishes it again."""

from playwright.sync_api import expect

from tests.browser.editor_page import ENTITIES, Assignment, EditorPage
from tests.browser.test_accessibility import DESKTOP, Audit

COMMENT = "Acme is a <firm> here.\nSee the guidelines."


def test_send_back_correct_and_finish(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, "Ada joined Acme.", "Bo left.")
    page, admin = editor.page, site.api("admin")
    document = editor.editor.get_attribute("data-document")
    editor.mark("Acme", "p")
    editor.finish()
    admin.post(f"documents/{document}/send-back/?as=ann", {"comment": COMMENT})

    audit = Audit(page, "light", DESKTOP)
    page.goto(f"/projects/{editor.project}/")
    expect(page.get_by_role("heading", name="1 document has been sent back")).to_be_visible()
    expect(page.get_by_text("Acme is a <firm> here.")).to_be_visible()
    audit.check("my work")
    page.get_by_role("button", name="Continue labelling").click()
    again = EditorPage(page)
    note = page.locator('[data-part="sent-back"]')
    expect(note).to_have_text(f"Sent back by admin: {COMMENT}")
    audit.check("the editor")
    again.press("]", "o")
    again.finish()
    expect(again.sheet).to_have_text("Bo left.")
    expect(note).to_be_hidden()

    work = editor.stored()
    labels = [one["spans"]["entity"][0]["label"] for one in (work["independent"], work)]
    assert labels == ["PER", "ORG"]
    curator = open_as("admin")
    curator.goto(f"/projects/{editor.project}/comments/")
    curator.get_by_role("link", name="Sent back").click()
    expect(curator.get_by_text("came back")).to_be_visible()
    assert audit.faults == []
