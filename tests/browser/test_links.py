"""A manager makes a link in the browser, and follows a worker on its pages."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import DESKTOP, PHONE, Audit
from tests.web.workers import MOOD, records


@pytest.mark.parametrize("look", [("light", DESKTOP), ("dark", PHONE)], ids=["light", "dark"])
def test_from_a_new_link_to_erasure_with_no_serious_fault(site, open_as, new_page, look):
    project = site.project(records(check=2), layers=[MOOD])
    page = open_as("admin")
    audit = Audit(page, *look)

    def follow(role, name):
        page.get_by_role(role, name=name).first.click()
        page.wait_for_load_state()
        audit.check(name)

    page.goto(f"/projects/{project}/links/")
    follow("link", "Make a link")
    page.get_by_label("Questionnaire").fill("How old are you?\n- Young\n- Old")
    follow("button", "Make the link")
    address = page.locator(".address").inner_text()

    worker = new_page(site.url)
    worker.goto(address.replace("{{%PROLIFIC_PID%}}", "5f0c"))
    worker.locator('button[value="yes"]').click()
    worker.get_by_label("Young").check()
    with worker.expect_navigation():
        worker.locator("main .button.primary").click()

    page.reload()
    follow("link", "Review and pay")
    follow("link", "Workers")
    follow("link", "Questionnaire answers")
    page.get_by_role("row", name="Young").get_by_role("link").click()
    expect(page.get_by_text("5f0c")).to_be_visible()
    follow("link", re.compile("^worker "))
    follow("button", "Issue a resume link")
    follow("link", "Erase personal data")
    follow("button", "Erase for good")
    expect(page.get_by_text("Personal data erased")).to_be_visible()
    assert not audit.faults, "\n".join(audit.faults)
