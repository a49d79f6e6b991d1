// The side panel: each layer with its labels, and the answers for the whole document.

/** @import { Label, Layer } from "./types.js" */
/** @import { Editor } from "./editor.js" */
import { coloured, example, html, part, svg } from "./dom.js";
import { isTyped } from "./scheme.js";

// Beyond this many, labels are found by typing.
const MOST_LISTED = 120;
const TYPING_PAUSE_MS = 600;

/** @param {Element} element @param {string} name @param {boolean} value */
function setState(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

class Section {
  #editor;
  #layer;
  #count = html("span", { class: "count" });
  #title;
  #eye;
  #body = html("div", { class: "body" });
  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();
  /** @type {HTMLTextAreaElement | undefined} */
  #field;
  #typing = 0;

  /** @param {Editor} editor @param {Layer} layer */
  constructor(editor, layer) {
    this.#editor = editor;
    this.#layer = layer;
    const { name, kind, description } = layer;
    this.#title = html(
      "button",
      { class: "title", title: description },
      html("b", {}, name),
      this.#count,
    );
    this.#title.onclick = () => editor.run(() => editor.selection.activate(layer));
    const icon = svg("svg", { class: "icon" }, svg("use", { href: "#icon-eye" }));
    this.#eye = html(
      "button",
      { class: "eye", "aria-label": `Show ${name}`, title: "Show or hide" },
      icon,
    );
    this.#eye.onclick = () => editor.run(() => editor.selection.toggleShown(layer));
    if (layer.free_text && kind === "document") this.#addField();
    else if (!layer.free_text) this.#addLabels();
    const head = html("div", { class: "head" }, this.#title, kind === "document" ? "" : this.#eye);
    this.element = html("section", { class: "layer", "data-layer": name }, head, this.#body);
  }

  #addLabels() {
    const [editor, layer] = [this.#editor, this.#layer];
    for (const label of [...layer.labels.values()].slice(0, MOST_LISTED)) {
      const isPlain = !label.key || label.key === label.name;
      const key = isPlain ? "" : html("kbd", { "aria-hidden": "true" }, label.key);
      const button = html(
        "button",
        { "data-label": label.name },
        html("span", {}, label.name),
        key,
      );
      button.onclick = () => editor.runAndFollow(() => editor.actions.label(layer, label.name));
      button.onmouseenter = button.onfocus = () => editor.panel.describe(label);
      button.onmouseleave = button.onblur = () => editor.panel.update();
      this.#buttons.set(label.name, coloured(button, label.colour));
    }
    const isCompact = isTyped(layer) || [...layer.labels.keys()].every((name) => name.length <= 2);
    const name = isCompact ? "labels compact" : "labels";
    this.#body.append(html("div", { class: name }, ...this.#buttons.values()));
    if (layer.labels.size > MOST_LISTED) {
      const all = html(
        "button",
        { class: "button small" },
        `Search all ${layer.labels.size} labels`,
      );
      all.onclick = () =>
        editor.run(() => {
          if (layer !== editor.selection.keyed) editor.selection.activate(layer);
          editor.actions.ask({ search: true });
        });
      this.#body.append(all);
    }
  }

  #addField() {
    const field = html("textarea", { rows: 3, dir: "auto", "aria-label": this.#layer.name });
    field.oninput = () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.saveTyping(), TYPING_PAUSE_MS);
    };
    field.onblur = () => this.saveTyping();
    this.#body.append((this.#field = field));
  }

  saveTyping() {
    if (!this.#field || !this.#typing) return;
    clearTimeout(this.#typing);
    this.#typing = 0;
    const { value } = this.#field;
    const answers = (this.#layer.multiple ? value.split("\n") : [value]).filter((one) =>
      one.trim(),
    );
    this.#editor.run(() => this.#editor.actions.answer(this.#layer, answers));
  }

  /** The labels of what is selected in this layer: the person's own, and those suggested. */
  #current() {
    const { store, selection } = this.#editor;
    const { name, kind } = this.#layer;
    const { mark, cursor, sticky, active } = selection;
    if (kind === "document") {
      return [store.work.labels(name), store.marks.offeredLabels(name).map(({ label }) => label)];
    }
    if (mark?.layer === name) return mark.model ? [[], [mark.label]] : [[mark.label], []];
    if (this.#layer !== active) return [[], []];
    if (kind !== "token") return [[sticky], []];
    return [
      [store.work.tags(name)[cursor] ?? ""],
      [store.marks.offeredTag(name, cursor)?.label ?? ""],
    ];
  }

  #tally() {
    const { work, marks } = this.#editor.store;
    const { name, kind } = this.#layer;
    if (kind === "document") return work.labels(name).length ? "answered" : "";
    if (kind !== "token")
      return marks
        .of(this.#layer)
        .filter((mark) => !mark.model)
        .length.toLocaleString("en");
    const tags = work.tags(name);
    const tagged = tags.reduce((count, tag) => (tag ? count + 1 : count), 0);
    return `${tagged.toLocaleString("en")} of ${tags.length.toLocaleString("en")}`;
  }

  update() {
    const { store, selection } = this.#editor;
    const layer = this.#layer;
    const isShown = selection.shown.includes(layer);
    const isKeyed = layer === selection.keyed;
    const [own, offered] = this.#current();
    this.element.classList.toggle("keyed", isKeyed);
    const becomesActive = layer === selection.active && this.#title.ariaPressed === "false";
    setState(this.#title, "aria-pressed", layer === selection.active);
    setState(this.#eye, "aria-pressed", isShown);
    this.#count.textContent = this.#tally();
    this.#body.hidden = layer.kind !== "document" && !isKeyed && (!isShown || isTyped(layer));
    if (becomesActive) this.element.scrollIntoView({ block: "nearest" });
    for (const [name, button] of this.#buttons) {
      setState(button, "aria-pressed", own.includes(name));
      button.classList.toggle("suggested", offered.includes(name));
    }
    if (isKeyed) this.#editor.panel.describe(layer.labels.get(own[0] || offered[0]));
    if (this.#field) {
      this.#field.readOnly = store.locked;
      this.#field.placeholder = offered.length
        ? `Suggested: ${offered.join("\n")}`
        : layer.description;
      if (this.#field !== document.activeElement && !this.#typing)
        this.#field.value = own.join("\n");
    }
  }
}

export class Panel {
  #sections;
  #about = html("p", { class: "about" });

  /** @param {Editor} editor @param {Layer[]} layers */
  constructor(editor, layers) {
    this.#sections = layers.map((layer) => new Section(editor, layer));
    if (!layers.length) this.#about.append("This project has no layers yet. A manager adds them.");
    part("panel").replaceChildren(...this.#sections.map(({ element }) => element), this.#about);
  }

  /** Says what a label means, under the layers. @param {Label | undefined} label */
  describe(label) {
    if (!label?.description && !label?.example) return this.#about.replaceChildren();
    const { name, description } = label;
    this.#about.replaceChildren(html("b", {}, name), ` ${description}`, example(label.example));
  }

  update() {
    for (const section of this.#sections) section.update();
  }

  /** Turns free text that is still being typed into an edit. */
  saveTyping() {
    for (const section of this.#sections) section.saveTyping();
  }
}
