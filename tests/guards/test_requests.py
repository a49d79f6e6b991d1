"""No request, however odd, gets a server error, logs a traceback or comes back without the CSP."""

import json
from contextlib import suppress
from copy import deepcopy
from itertools import product
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import schemathesis
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import Resolver404, resolve
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from lxml import html
from schemathesis import GenerationMode

from tests.guards.calls import REAL, calls, schema
from tests.guards.probing import IS_DEEP, some
from tests.web.conftest import upload
from tests.web.test_archives_damaged import places
from tests.web.walking import FORM_TYPE

ODD_TEXT = ["", " ", "\0", "a\r\nb", "x" * 3000, "-1", "0", "²", "nan", "1e999", "9" * 5000, "a=\0"]
ODD_TEXT += [str(2**31), str(2**63), "0001-01-01", "9999-12-31", "9999-12-31T23:59:59-23:00", "[{"]
ODD_JSON = [None, True, -1, 0, 2**31, 2**63, 10**400, 1e308, 5e-324, [], {}, [[]], {"a": 1}]
ODD_JSON += [[None], [2**63], ["\0"], "", "\0", "x" * 3000, "nan", "9999-12-31T23:59:59-23:00"]


def address(url, query):
    return f"{url}?{urlencode(query, doseq=True, errors='surrogatepass')}"


def test_schemathesis_finds_no_server_error(probe):
    described = schemathesis.openapi.from_dict(schema())
    with_fields = [one for one in calls(probe.world) if one.query_names or one.body_names]
    for call, mode in some(product(with_fields, GenerationMode), 40):

        @settings(
            max_examples=25 if IS_DEEP else 4,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(described[call.path][call.method].as_strategy(mode))
        def send(case):
            send_case(probe, call, case)  # noqa: B023

        # Some calls take any text, so that nothing breaks their schema.
        with suppress(Unsatisfiable):
            send()
    probe.check()


def send_case(probe, call, case):
    """As it was generated, and with real names in place of the random ones."""
    query = case.query if isinstance(case.query, dict) else {}
    is_object = isinstance(case.body, dict)
    body = case.body if isinstance(case.body, dict | list | str | int | float) else {}
    real = {name: call.body[name] for name in call.body.keys() & REAL.keys()}
    for asked, sent in [(query, body), (query | call.query, body | real if is_object else body)]:
        content = json.dumps(sent, default=repr).encode() if call.body_names else b""
        probe.send(call.method, address(call.url, asked), content)


def test_most_calls_are_accepted_before_they_are_spoiled(probe):
    """Otherwise their odd values would reach nothing."""
    refused, every = [], list(calls(probe.world))
    for call in every:
        content = json.dumps(call.body).encode() if call.body_names else b""
        reply = probe.send(call.method, address(call.url, call.query), content)
        if reply.status_code >= 400:
            refused.append(f"{call.method} {call.url} {reply.body[:160]}")
    assert len(refused) < len(every) / 8, "\n".join(refused)
    probe.check()


def odd_calls(call):
    """Each has one odd value among sound ones, and so gets further than a random request."""
    for name, odd in product(call.query_names, ODD_TEXT):
        yield call, call.query | {name: odd}, call.body
    whole = dict.fromkeys(call.body_names) | call.body
    for n, odd in product(range(len(list(places(whole)))), ODD_JSON):
        holder, key = list(places(changed := deepcopy(whole)))[n]
        holder[key] = odd
        kept = {*call.body, key} if holder is changed else call.body
        yield call, call.query, {name: one for name, one in changed.items() if name in kept}


def test_one_odd_value_in_a_call_is_refused_or_works(probe):
    cases = (case for call in calls(probe.world) for case in odd_calls(call))
    for call, query, body in some(cases, 400):
        content = json.dumps(body).encode() if call.body_names else b""
        probe.send(call.method, address(call.url, query), content)
    probe.check()


def page_requests(probe):
    """The method, path, query and fields of each different link and form in the pages."""
    world, found = probe.world, {}
    waiting = [url for name, url in world.urls.items() if not name.startswith("api-")]
    while waiting:
        reply = probe.send("GET", url := waiting.pop())
        if not reply["Content-Type"].startswith("text/html") or not reply.body.strip():
            continue
        for method, target, fields in _ways_on(html.fromstring(reply.body)):
            parts = urlsplit(urljoin(url, target))
            query = dict(parse_qsl(parts.query, keep_blank_values=True))
            with suppress(Resolver404):
                key = method, resolve(parts.path).url_name, frozenset(query), frozenset(fields)
                if key not in found and not parts.netloc:
                    found[key] = method, parts.path, query, fields
                    waiting += [address(parts.path, query)] * (method == "GET" and IS_DEEP)
    return found.values()


def _ways_on(page):
    for target in page.xpath("//a/@href | //*/@hx-get"):
        yield "GET", target, {}
    for form in page.xpath("//form"):
        fields = dict.fromkeys(form.xpath(".//*[@type='text' or not(@type)]/@name"), "")
        fields |= dict(form.form_values())
        fields = {name: one or REAL.get(name, "") for name, one in fields.items()}
        fields.pop("csrfmiddlewaretoken", None)
        method = "POST" if form.get("hx-post") else form.method
        target = form.get("hx-post") or form.get("hx-get") or form.get("action", "")
        for button in [form, *form.xpath(".//button[@name or @formaction]")]:
            pressed = {button.get("name"): button.get("value", "")} if button.get("name") else {}
            unset = dict.fromkeys(form.xpath(".//*/@name"))
            yield method, button.get("formaction", target), unset | fields | pressed


def odd_pages(requests):
    tried = set()
    for method, path, query, fields in requests:
        given = {name: one for name, one in fields.items() if one is not None}
        for name in sorted({*query, *fields} - {"csrfmiddlewaretoken"}):
            if (key := (method, resolve(path).url_name, name)) in tried:
                continue
            tried.add(key)
            for odd in ODD_TEXT:
                if method == "GET":
                    yield method, address(path, query | given | {name: odd}), {}
                elif name in fields:
                    yield method, address(path, query), given | {name: odd}
                else:
                    yield method, address(path, query | {name: odd}), given


def test_one_odd_value_in_a_link_or_form_is_refused_or_works(probe):
    for method, url, fields in some(odd_pages(page_requests(probe)), 200):
        probe.send(method, url, urlencode(fields, doseq=True).encode(), FORM_TYPE)
    probe.check()


def test_odd_headers_and_encodings_are_refused_or_work(probe):
    urls = probe.world.urls
    # In UTF-7, "+2AA-" is half a surrogate pair, which no database stores.
    form = encode_multipart(BOUNDARY, {"name": "+2AA-", "text": "+2AA-", "username": "+2AA-"})
    file = encode_multipart(BOUNDARY, {"file": upload("Ada left.", "NAME")})
    files = [
        file.replace(b'filename="NAME"', b"filename*=" + name)
        for name in (b"utf-7''+2AA-.txt", b"utf-8''a%00%0d%0a.txt", b"x''%41", b"utf-8''..")
    ]
    for name in ("sign-in", "new-project", "edit-guidelines", "api-projects", "api-imports"):
        for charset in ("utf-7", "utf-16", "hex", "idna", "none"):
            probe.send(
                "POST", urls[name], form, "", CONTENT_TYPE=f"{MULTIPART_CONTENT}; charset={charset}"
            )
        for body in (b"[" * 100_000, b'{"name": "\\ud800"}', b'{"overlap": NaN}', b"\xff", b"[]"):
            for kind in ("application/json", FORM_TYPE, MULTIPART_CONTENT, "multipart/form-data"):
                probe.send("POST", urls[name], body, kind)
    for name, body in product(("import", "api-imports", "import-scheme", "api-arrivals"), files):
        probe.send("POST", urls[name], body, MULTIPART_CONTENT)
    for name, charset in product(("search", "api-search", "documents"), ("utf-7", "hex", "idna")):
        url = f"{urls[name]}?q=%2B2AA-&name=%2B2AA-"
        probe.send("GET", url, CONTENT_TYPE=f"text/plain; charset={charset}")
    headers = "AUTHORIZATION HOST ORIGIN REFERER ACCEPT COOKIE X_FORWARDED_FOR HX_CURRENT_URL"
    values = ["", "Token \xff", "Token " + "0" * 64, "http://[", "sessionid=\0; messages=\xff"]
    for name, header, value in product(("account", "api-me", "visit"), headers.split(), values):
        probe.send("GET", urls[name], **{f"HTTP_{header}": value})
    probe.send("GET", urls["api-me"], CONTENT_TYPE="text/plain; charset*=none''%41")
    for length in ("²", "-1", "9" * 5000):
        probe.send("POST", urls["api-projects"], CONTENT_LENGTH=length)
    for path in ("/nowhere/", "/%00/", "/api/v1/%ff/", f"/projects/{2**63}/", f"/jobs/{2**40}/"):
        assert probe.send("GET", path).status_code == 404
    probe.check()
