from playwright.sync_api import expect


def try_call(page, operation):
    call = page.locator(f"[id$='-{operation}']")
    call.locator(".opblock-summary-control").click()
    call.get_by_role("button", name="Try it out").click()
    call.get_by_role("button", name="Execute").click()
    return call.locator(".live-responses-table")


def test_a_call_is_tried_from_the_reference_with_no_outside_request(site, open_as):
    page, asked = open_as("admin"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/")
    page.get_by_role("link", name="admin").click()
    page.get_by_label("What it is for").fill("Trial")
    page.get_by_role("button", name="Make a token").click()
    headers = {"Authorization": f"Token {page.locator('.secret').inner_text()}"}
    page.get_by_role("link", name="The API reference").click()
    expect(try_call(page, "post_projects")).to_contain_text('"name": "News"')
    status, projects = site.request("GET", "/api/v1/projects/?name=News", headers=headers)
    assert (status, b'"overlap":2' in projects) == (200, True)
    assert all(url.startswith(site.url) for url in asked)
