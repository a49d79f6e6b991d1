import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.site import PASSWORD, Site


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        # The first has no window to draw, which makes each page quicker to open.
        names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
        path = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not Path(path).exists():
            give_up = pytest.fail if os.environ.get("SPANWISE_REQUIRE_BROWSER") else pytest.skip
            give_up("needs Chromium, on PATH or from `playwright install chromium`")
        # A name for this machine that the browser does not trust as it does localhost.
        arguments = ["--host-resolver-rules=MAP lab.test 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=path, args=arguments)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def new_page(browser):
    """Opens a page with cookies of its own. A script error or a CSP violation fails the test."""
    contexts, faults = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(url, **options):
        options = {"viewport": {"width": 1280, "height": 800}, **options}
        context = browser.new_context(base_url=url, **options)
        context.set_default_timeout(20_000)
        context.on("weberror", lambda error: faults.append(error.error.stack or error.error))
        context.on("console", note_violation)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def sign_in(page, username, password=PASSWORD):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("heading", name="Projects", exact=True).wait_for()
    return page


@pytest.fixture
def open_as(site, new_page):
    """Opens a blank page, signed in as a user. Options are those of Playwright's new_context."""

    def open_signed_in(username, **options):
        page = new_page(site.url, **options)
        cookie = {"name": "sessionid", "value": site.session(username), "url": site.url}
        page.context.add_cookies([cookie])
        return page

    return open_signed_in
