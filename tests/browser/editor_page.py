"""Drives the editor as a person does, with the keyboard and the mouse."""

import math

from playwright.sync_api import expect

from annotator.corpus.presets import PRESETS

PENN = PRESETS["penn"].scheme.public()
ENTITIES = PRESETS["entities"].scheme.public()

# Points just inside the first and last character of the `nth` place where `words` stand.
_ENDS = """(sheet, [words, nth]) => {
  const nodes = [...sheet.querySelectorAll(".text")].flatMap((text) => {
    const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), found = [];
    while (walker.nextNode()) found.push(walker.currentNode);
    return found;
  });
  const before = nodes.map((node) => node.data).join("").split(words);
  if (before.length < nth + 2) throw new Error(`the text does not have ${words}`);
  const start = before.slice(0, nth + 1).join(words).length;
  const inside = (offset, side) => {
    const node = nodes.find((node) => offset < node.length || void (offset -= node.length));
    node.parentElement.scrollIntoView({block: "nearest"});
    const range = new Range();
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    const {x, y, width, height} = range.getBoundingClientRect();
    const rtl = /\\p{sc=Hebrew}|\\p{sc=Arabic}/u.test(range.toString());
    return [x + width * (0.5 + (rtl ? -0.4 : 0.4) * side), y + height / 2];
  };
  return [inside(start, -1), inside(start + words.length - 1, 1)];
}"""


class EditorPage:
    def __init__(self, page):
        self.page = page
        self.editor = page.locator("spanwise-editor[data-document]")
        self.sheet = page.get_by_role("region", name="Text")
        self.hint = page.locator('[data-part="hint"]')
        self.alerts = page.locator("spanwise-editor .alerts")
        self.save_state = page.locator('[data-part="save-state"]')
        expect(self.editor).to_be_visible()

    @property
    def text(self):
        return "".join(self.sheet.locator(".text").all_text_contents())

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def panel(self, layer):
        return self.page.locator(f'.layer[data-layer="{layer}"]')

    def activate(self, layer):
        self.panel(layer).locator(".title").click()

    def label_button(self, layer, label):
        return self.panel(layer).get_by_role("button", name=label, exact=True)

    def labels(self, layer, suggested=False):
        """The drawn label of each span or relation in `layer`."""
        state = ".suggested" if suggested else ":not(.suggested)"
        return self.sheet.locator(f'.mark[data-layer="{layer}"]{state} > .label')

    def tags(self, layer, suggested=False):
        state = ".suggested" if suggested else ":not(.suggested)"
        return self.sheet.locator(f'.row[data-layer="{layer}"] .tag{state}')

    def tag(self, *tags):
        """Type a tag for each token, from the cursor on."""
        for tag in tags:
            self.page.keyboard.type(f"{tag} ")

    def ends(self, words, nth=0):
        return self.sheet.evaluate(_ENDS, [words, nth])

    def centre(self, words, nth=0):
        (left, y), (right, _) = self.ends(words, nth)
        return (left + right) / 2, y

    def click(self, words, nth=0, times=1):
        self.page.mouse.click(*self.centre(words, nth), click_count=times)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def select(self, words, nth=0):
        self.drag(*self.ends(words, nth))

    def mark(self, words, key, nth=0):
        """Make a span of `words` with the label that has `key`."""
        self.select(words, nth)
        self.press(key)

    def relate(self, source, target, key=None):
        """Drag from the label under the `source` words to the `target` words.

        `key` answers the question that follows when several labels are allowed.
        """
        end = self.centre(target)
        (x, y), _ = self.ends(source)
        boxes = [label.bounding_box() for label in self.sheet.locator(".span > .label").all()]
        below = [(box["x"] + 6, box["y"] + 7) for box in boxes if box["y"] > y]
        self.drag(min(below, key=lambda point: math.dist(point, (x, y))), end)
        if key:
            self.press(key)

    def accept_all(self):
        self.page.get_by_role("button", name="Accept all", exact=True).click()

    def saved(self):
        expect(self.save_state).to_have_text("Saved", timeout=15_000)

    def finish(self, accepting=False):
        """Finish, and wait for the next document or for the page that follows the last."""
        current = self.editor.get_attribute("data-document")
        self.page.get_by_role("button", name="Finish and next").click()
        if accepting:
            self.page.get_by_role("button", name="Accept all and finish").click()
        expect(self.page.locator(f'spanwise-editor[data-document="{current}"]')).to_have_count(0)


class Assignment(EditorPage):
    """A new project of `documents` for the annotator ann, with the first one open."""

    def __init__(self, site, open_as, layers, *documents):
        records = [{"text": one} if isinstance(one, str) else one for one in documents]
        self.site = site
        self.project = site.project(records, layers=layers, annotators=["ann"])
        first = site.api("ann").post(f"projects/{self.project}/next/")
        page = open_as("ann")
        page.goto(f"/documents/{first['id']}/")
        super().__init__(page)

    def stored(self, document=0):
        """Ann's annotation set as the server exports it."""
        if self.editor.count():
            self.saved()
        sets = self.site.api("admin").export(self.project)[document].get("annotations", [])
        return next((work for work in sets if work["author"] == "ann"), {})

    def spans(self, layer="entity", document=0):
        spans = self.stored(document).get("spans", {}).get(layer, [])
        return sorted((span["start"], span["end"], span["label"]) for span in spans)

    def relations(self, layer="relation"):
        """Each relation as its source, label and target. A span is given by its words."""
        work, text = self.stored(), self.text
        spans = [span for spans in work.get("spans", {}).values() for span in spans]
        words = {span["id"]: text[span["start"] : span["end"]] for span in spans}
        return sorted(
            (
                words.get(one["source"], one["source"]),
                one["label"],
                words.get(one["target"], one["target"]),
            )
            for one in work.get("relations", {}).get(layer, [])
        )
