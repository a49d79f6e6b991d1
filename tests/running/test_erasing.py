"""What is erased is gone from the data folder, byte for byte, while the site runs."""

import json
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.postgres import only_on_sqlite
from tests.site import Site
from tests.web.workers import MOOD, records

PRIVATE = ["the-platform-id", "a-home-town", "a-long-comment", "why-it-was-skipped"]


def take_part(site, token):
    given_id, answer, comment, reason = PRIVATE
    cookies = CookieJar()
    browser = build_opener(HTTPCookieProcessor(cookies), ProxyHandler({}))
    browser.open(f"{site.url}/w/{token}/?PROLIFIC_PID={given_id}").close()

    def call(path, **fields):
        [csrf] = (one.value for one in cookies if one.name == "csrftoken")
        headers = {"Content-Type": "application/json", "X-CSRFToken": csrf}
        address = f"{site.url}/api/v1/w/{token}/{path}"
        with browser.open(Request(address, json.dumps(fields).encode(), headers)) as reply:
            return json.load(reply)

    worker = call("", id=given_id)["worker"]
    call(f"{worker}/", stage="questions", answers={"Where?": answer})
    item = f"{worker}/items/{call(f'{worker}/next/')['id']}"
    # Long enough to need pages of its own in the database.
    call(f"{item}/edits/", edits=[{"key": "k", "op": "comment", "text": f"{comment} " * 600}])
    call(f"{item}/skip/", reason=reason)


def on_disk(site):
    files = [path.read_bytes() for path in site.folder.rglob("*") if path.is_file()]
    return [words for words in PRIVATE if any(words.encode() in one for one in files)]


@only_on_sqlite
def test_no_file_keeps_what_was_erased(tmp_path):
    with Site(tmp_path) as site:
        admin, project = site.api("admin"), site.project(records(), layers=[MOOD])
        link = admin.post(f"projects/{project}/links/", {"consent": "", "questions": "Where?"})
        take_part(site, link["token"])
        admin.wait(admin.post(f"projects/{project}/exports/", {"to": "jsonl"}))
        assert on_disk(site) == PRIVATE
        admin.post(f"projects/{project}/links/{link['id']}/erase/")
        assert on_disk(site) == []
