"""What a user types stays text on every page, in a real browser."""

import json
import sys
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import Resolver404, resolve
from playwright.sync_api import expect

from tests.browser.conftest import browser, new_page  # noqa: F401
from tests.browser.editor_page import EditorPage
from tests.guards.marked import FIELDS
from tests.guards.probing import IS_DEEP
from tests.postgres import only_on_sqlite
from tests.site import Site

pytestmark = only_on_sqlite

# Watches from the start, since a part may be drawn and replaced before anyone looks.
_WATCH = """
  window.escaped = new Set();
  const live = 'x-m, [x-m], [href^="javascript:"], img[src*="x-m"]';
  new MutationObserver(() => {
    for (const one of document.querySelectorAll(live)) escaped.add(one.parentNode.outerHTML);
  }).observe(document, {childList: true, subtree: true, attributes: true});
"""
# Text, tooltips and what boxes hold, but not the data that scripts are given.
_SHOWN = """() => {
  const page = document.documentElement.cloneNode(true);
  for (const one of page.querySelectorAll("script, [type=hidden]")) one.remove();
  const more = [...page.querySelectorAll("[title], input")].map((one) => one.title + one.value);
  return [page.textContent + more, [...escaped], [...document.links].map((one) => one.href)];
}"""
_LOADED = "!document.querySelector('.htmx-request')"


class Walk:
    def __init__(self, site, open_page):
        self.site, self.open_page = site, open_page
        self.shown, self.faults, self.links = set(), [], {}

    def sign_in(self, cookies):
        self.page = self.open_page(self.site.url)
        self.page.add_init_script(_WATCH)
        context = self.page.context
        context.add_cookies(
            [{"name": n, "value": v, "url": self.site.url} for n, v in cookies.items()]
        )
        context.on("response", self._check_reply)

    def _check_reply(self, reply):
        if reply.url.startswith(self.site.url) and "/static/" not in reply.url:
            if "default-src 'self'" not in reply.headers.get("content-security-policy", ""):
                self.faults.append(f"{reply.url} has no policy")
            if reply.status >= 500:
                self.faults.append(f"{reply.url} gives {reply.status}")

    def visit(self, url):
        self.page.goto(url)
        self.look()

    def look(self):
        """The fields whose markers the page shows."""
        self.page.wait_for_function(f"() => {_LOADED}")
        text, escaped, links = self.page.evaluate(_SHOWN)
        self.faults += [f"{self.page.url}: {one[:300]}" for one in escaped]
        for parts in map(urlsplit, links):
            with suppress(Resolver404):
                kind = resolve(parts.path).url_name, frozenset(parse_qs(parts.query))
                self.links.setdefault(kind, f"{parts.path}?{parts.query}")
        shown = {one for one in FIELDS if f'<x-m>{one}"' in text}
        self.shown |= shown
        return shown

    def is_page(self, url):
        reply = self.page.request.get(url, max_redirects=0)
        is_html = reply.headers["content-type"].startswith("text/html")
        return reply.status == 200 and is_html and "content-disposition" not in reply.headers

    def use_the_editor(self):
        editor = EditorPage(self.page)
        shown = self.look()
        for keys in (["]"], ["/"], ["Escape", "?"], ["Escape", "}"], ["@"]):
            editor.press(*keys)
            shown |= self.look()
        editor.press("Escape")
        for opener in self.page.locator("[data-drawer]:visible").all():
            opener.click()
            expect(self.page.locator(".drawer :is(li, p, .entry, .button)").first).to_be_attached()
            self.page.wait_for_load_state("networkidle")
            shown |= self.look()
        return shown


@pytest.fixture
def planted(browser, tmp_path):  # noqa: F811
    plan = Site(tmp_path, command=(sys.executable, "-m", "tests.guards.planting")).run()
    with Site(tmp_path) as site:
        yield site, json.loads(plan)


def test_markup_stays_text_on_every_page(planted, new_page, tmp_path):  # noqa: F811
    site, plan = planted
    urls, walk = plan["urls"], Walk(site, new_page)
    assert site.request("GET", "/healthz?a", headers={"Content-Type": "a/b; charset=hex"})[0] == 200
    walk.sign_in(plan["admin"])
    pages = [url for name, url in urls.items() if not name.startswith(("api-", "swagger"))]
    pages = list(filter(walk.is_page, [*pages, *plan["more_urls"]]))
    assert len(pages) > 80
    for url in pages:
        walk.visit(url)
    for url in [one for (_, names), one in walk.links.items() if names and IS_DEEP]:
        if walk.is_page(url):
            walk.visit(url)

    in_the_editor = {"text", "layer", "label", "attribute", "value", "relation", "topic"}
    walk.page.goto(urls["adjudicate"])
    assert walk.use_the_editor() >= {"text", "author", "label", "comment", "guidelines"}

    with walk.page.expect_download() as download:
        walk.page.evaluate("(url) => { location.href = url; }", urls["api-report"])
    download.value.save_as(report := tmp_path / "report.html")
    walk.page.goto(report.as_uri())
    assert walk.look() >= {"project", "layer", "label", "author"}

    walk.sign_in(plan["ben"])
    walk.visit(urls["project"])
    walk.page.goto(f"/documents/{plan['sent_back']}/")
    assert walk.use_the_editor() >= in_the_editor | {"sent-back", "comment", "guidelines"}

    walk.sign_in({})
    walk.visit(urls["invitation"])
    seen_by_workers = set()
    for home, cookies in plan["workers"].items():
        walk.sign_in(cookies)
        for url in filter(walk.is_page, (home, f"{home}items/2/feedback/")):
            walk.page.goto(url)
            if walk.page.locator("spanwise-editor").count():
                EditorPage(walk.page)
            seen_by_workers |= walk.look()
    assert seen_by_workers >= {"consent", "instructions", "question", "option", "code", "feedback"}

    assert not walk.faults, "\n".join(walk.faults)
    assert set(FIELDS) - walk.shown == set()
    # And the watch does see a marker that gets through.
    walk.page.evaluate("() => document.body.insertAdjacentHTML('beforeend', '<x-m>')")
    walk.look()
    assert walk.faults
