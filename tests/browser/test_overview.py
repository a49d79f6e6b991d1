"""The overview refreshes itself without disturbing its reader."""

from playwright.sync_api import expect

LAYERS = [{"name": "mood", "kind": "document", "labels": ["glad", "sad"]}]


def test_a_refresh_keeps_order_page_focus_and_scroll(site, open_as):
    works = [{"author": f"p{n:02}", "labels": {"mood": ["glad"]}} for n in range(60)]
    documents = [{"text": "One.", "annotations": works}, {"text": "Two."}]
    project = site.project(documents, layers=LAYERS, annotators=["ana"])
    page, ana = open_as("admin"), site.api("ana")
    page.clock.install()
    page.goto(f"/projects/{project}/overview/")
    page.get_by_role("link", name="Person", exact=True).click()
    expect(page.locator("[aria-sort]")).to_have_text("Person")
    page.get_by_role("link", name="Next").click()
    first = page.locator(".people tbody th").first
    expect(first).to_have_text("p24")
    page.get_by_role("link", name="p40").focus()
    scrolled = page.evaluate("scrollY")
    assert scrolled > 0

    document = ana.post(f"projects/{project}/next/")["id"]
    ana.post(f"documents/{document}/skip/", {"reason": "Too short"})
    page.clock.run_for(5000)
    expect(page.locator("#to-inbox")).to_contain_text("1 open")
    expect(first).to_have_text("p24")
    expect(page.get_by_role("link", name="p40")).to_be_focused()
    assert page.evaluate("scrollY") == scrolled
    page.reload()
    expect(first).to_have_text("p24")

    page.get_by_role("searchbox").fill("p5")
    page.clock.run_for(400)
    expect(page.locator(".people tbody th")).to_have_count(10)
    expect(page.locator("[aria-sort]")).to_have_text("Person")

    page.locator("#to-inbox").click()
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("0 open")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("1 open")
