"""No edit is lost: not to the network, a reload, a second tab or an expired sign-in."""

from playwright.sync_api import expect

from tests.browser.conftest import sign_in
from tests.browser.editor_page import ENTITIES, PENN, Assignment, EditorPage

TEXT = "Ada joined Acme in Oslo."
ADA, ACME, OSLO = (0, 3, "PER"), (11, 15, "ORG"), (19, 23, "GPE")
EDITS = "**/edits/*"


def hold_edits(page):
    """Keep the page's edits on their way. Returns the call that lets them arrive."""
    held = []
    page.route(EDITS, lambda route: held.append(route), times=1)

    def release():
        while not held:
            page.wait_for_timeout(10)
        held[0].continue_()

    return release


def test_edits_outlive_a_lost_network_and_a_reload(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, TEXT)
    editor.page.route(EDITS, lambda route: route.abort())
    editor.mark("Ada", "p")
    editor.mark("Acme", "o")
    editor.relate("Ada", "Acme", "w")
    expect(editor.save_state).to_have_text("3 edits not saved")
    expect(editor.alerts).to_contain_text("no connection")

    editor.page.reload()
    expect(editor.labels("relation")).to_have_text(["works_for"])
    editor.page.unroute(EDITS)
    assert editor.relations() == [("Ada", "works_for", "Acme")]
    assert not [
        name for name in editor.page.evaluate("Object.keys(localStorage)") if "edit" in name
    ]


def test_an_edit_whose_answer_was_lost_is_stored_once(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, TEXT)

    def lose_answer(route):
        route.fetch()
        route.fulfill(status=502)

    editor.page.route(EDITS, lose_answer, times=1)
    editor.mark("Ada", "p")
    assert editor.spans() == [ADA]
    expect(editor.labels("entity")).to_have_text(["PER"])


def test_edits_of_a_closed_tab_are_sent_from_any_document(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, "First.", TEXT)
    editor.finish()
    editor.page.route(EDITS, lambda route: route.abort())
    editor.mark("Ada", "p")
    expect(editor.save_state).to_have_text("1 edit not saved")
    editor.page.goto(f"/projects/{editor.project}/")
    editor.page.unroute(EDITS)
    with editor.page.expect_response(EDITS):
        editor.page.get_by_role("row").filter(has_text="First.").get_by_role("link").click()
    assert editor.spans(document=1) == [ADA]


def test_finishing_waits_for_edits_which_land_on_their_own_document(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, TEXT, "Bob left Rome.")
    release = hold_edits(editor.page)
    editor.mark("Ada", "p")
    editor.press("Control+Enter")
    editor.mark("Oslo", "g")
    expect(editor.page.get_by_role("button", name="Finishing")).to_be_visible()
    release()

    expect(editor.sheet).to_have_text("Bob left Rome.")
    editor.mark("Rome", "g")
    assert (editor.spans(), editor.spans(document=1)) == ([ADA], [(9, 13, "GPE")])
    editor.page.reload()
    assert editor.text == "Bob left Rome."
    editor.page.go_back()
    expect(editor.labels("entity")).to_have_text(["PER"])


def test_two_tabs_at_one_revision_merge(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, TEXT)
    tabs = [editor.page.context.new_page(), open_as("ann")]
    for tab in tabs:
        tab.goto(editor.page.url)
    same_browser, other_browser = map(EditorPage, tabs)
    editor.mark("Ada", "p")
    same_browser.mark("Acme", "o")
    expect(editor.labels("entity")).to_have_count(2)
    same_browser.saved()
    other_browser.mark("Oslo", "g")
    expect(other_browser.labels("entity")).to_have_count(3)
    assert editor.spans() == [ADA, ACME, OSLO]


def test_a_refused_edit_is_explained_and_dropped_alone(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, TEXT)
    editor.mark("Ada", "p")
    editor.mark("Acme", "o")
    editor.saved()
    release = hold_edits(editor.page)
    editor.relate("Ada", "Acme", "w")
    editor.click("Ada")
    editor.press("d")
    editor.mark("Oslo", "g")
    editor.press("Control+Enter")
    release()

    expect(editor.alerts).to_contain_text("not from DATE to ORG")
    expect(editor.labels("entity").filter(has_text="PER")).to_be_visible()
    assert editor.spans() == [ADA, ACME, OSLO]
    assert not editor.stored()["finished"]


def test_text_that_the_server_cannot_read_does_not_block_later_edits(site, open_as):
    note = {"name": "note", "kind": "document", "free_text": True}
    editor = Assignment(site, open_as, [*ENTITIES, note], TEXT)
    editor.page.context.set_offline(True)
    editor.mark("Ada", "p")
    editor.page.get_by_role("textbox", name="note").focus()
    editor.page.evaluate(r"document.execCommand('insertText', false, '\ud83d')")
    editor.mark("Oslo", "g")
    editor.page.context.set_offline(False)
    expect(editor.alerts).to_contain_text("was refused")
    assert editor.spans() == [ADA, OSLO]


def test_edits_wait_for_a_new_sign_in(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, TEXT)
    editor.page.context.clear_cookies()
    editor.mark("Ada", "p")
    expect(editor.alerts).to_contain_text("your sign-in has expired")
    with editor.page.expect_popup() as opened:
        editor.page.get_by_role("link", name="Sign in again").click()
    sign_in(opened.value, "ann")
    assert editor.spans() == [ADA]


def test_a_second_click_does_not_finish_the_next_document_unread(site, open_as):
    editor = Assignment(site, open_as, ENTITIES, TEXT, "Bo left.", "It rained.")
    editor.mark("Ada", "p")
    # The second click comes as soon as the next text is there.
    editor.page.evaluate("""() => new MutationObserver((_, observer) => {
      observer.disconnect();
      document.querySelector('[data-part="finish"]').click();
    }).observe(document.querySelector('[data-part="name"]'), {childList: true})""")
    editor.finish()
    editor.mark("Bo", "p")
    assert (editor.stored(1)["finished"], editor.spans(document=1)) == (False, [(0, 2, "PER")])


def test_finishing_asks_about_tokens_with_no_tag(site, open_as):
    editor = Assignment(site, open_as, PENN, "Bo left.")
    editor.tag("NNP")
    editor.press("Control+Enter")
    expect(editor.page.get_by_role("dialog")).to_contain_text("2 tokens with no tag in pos")
    assert not editor.stored()["finished"]
