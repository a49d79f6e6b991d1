// <spanwise-editor>: opens a document and wires the other modules together.

/** @import { Edit, Payload } from "./types.js" */
import { Actions } from "./actions.js";
import { html, part } from "./dom.js";
import { Finishing } from "./finishing.js";
import { showHint } from "./hints.js";
import { keyHelp, onKey, runCommand } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Panel } from "./panel.js";
import { Picker } from "./picker.js";
import { Pointer } from "./pointer.js";
import { Selection } from "./selection.js";
import { Sheet } from "./sheet.js";
import { Store } from "./store.js";
import { sendBatch } from "./sync.js";
import { forgetViews, showToolbar } from "./toolbar.js";

export class Editor extends HTMLElement {
  readOnly = this.hasAttribute("data-read-only");
  #user = this.dataset.user ?? "";
  /** @type {Payload} */
  #payload = JSON.parse(document.getElementById("payload")?.textContent ?? "");
  /** The addresses in the page are those of the document that it was served with. */
  #servedId = this.#payload.id;
  #picker = new Picker(this);
  finishing = new Finishing(this);
  #parts = this.#open();

  get store() {
    return this.#parts.store;
  }

  get selection() {
    return this.#parts.selection;
  }

  get sheet() {
    return this.#parts.sheet;
  }

  get actions() {
    return this.#parts.actions;
  }

  get panel() {
    return this.#parts.panel;
  }

  connectedCallback() {
    this.#start();
    this.#listen();
    new Pointer(this);
    part("key-help").append(...keyHelp());
    if (!this.readOnly) this.#sendLeftovers();
  }

  /** @param {"state" | "edits" | "finish" | "next" | "done"} name */
  url(name) {
    const url = this.getAttribute(`data-${name}-url`) ?? "";
    return url.replace(`/documents/${this.#servedId}/`, `/documents/${this.#payload.id}/`);
  }

  #open() {
    const outbox = new Outbox(this.#user, this.readOnly ? "" : this.url("edits"));
    const store = new Store(this.#payload, outbox, this.url("state"), {
      onChange: () => this.render(),
      onRefused: (edit, reason) => this.#refused(edit, reason, ""),
    });
    store.locked = this.readOnly;
    const selection = new Selection(store);
    const sheet = new Sheet(part("sheet"), store, selection);
    const actions = new Actions(store, selection, this.#picker, (message) => this.tell(message));
    return { store, selection, sheet, actions, panel: new Panel(this, selection.layers) };
  }

  #start() {
    this.store.sync.flush();
    this.render();
    this.showCursor();
    this.sheet.scroller.focus({ preventScroll: true });
    this.dataset.document = String(this.#payload.id);
  }

  /** Shows another document in place of this one. @param {Payload} payload */
  advance(payload) {
    const { sticky } = this.selection;
    this.store.sync.close();
    document.title = document.title.replace(this.#payload.name, () => payload.name);
    part("name").textContent = payload.name;
    history.pushState(null, "", this.dataset.editorUrl?.replace("/0/", `/${payload.id}/`));
    forgetViews();
    part("notices").replaceChildren();
    this.#payload = payload;
    this.#parts = this.#open();
    this.selection.sticky = sticky;
    this.#start();
  }

  #listen() {
    const scroller = part("sheet");
    document.addEventListener("keydown", (event) => onKey(this, event));
    scroller.addEventListener("scroll", () => this.sheet.paint(), { passive: true });
    new ResizeObserver(() => this.sheet.paint()).observe(scroller);
    this.addEventListener("mousedown", (event) => {
      if (!(event.target instanceof Element) || !event.target.closest("button:not(dialog *)"))
        return;
      // A clicked button would keep the focus, and take the next Enter for itself.
      event.preventDefault();
      scroller.focus({ preventScroll: true });
    });
    this.addEventListener("click", ({ target, detail }) => {
      const button = target instanceof Element && target.closest("[data-command]");
      // The second half of a double click would finish the next document too.
      if (!button || (button === part("finish") && detail > 1)) return;
      runCommand(this, button.getAttribute("data-command") ?? "");
    });
    document.addEventListener("copy", (event) => {
      const { extent } = this.selection;
      if (!extent || event.target instanceof HTMLTextAreaElement) return;
      event.clipboardData?.setData("text/plain", this.store.passage.text.slice(...extent));
      event.preventDefault();
    });
    addEventListener("popstate", () => location.reload());
    addEventListener("pagehide", () => this.panel.saveTyping());
    addEventListener(
      "beforeunload",
      (event) => this.store.outbox.isDurable || event.preventDefault(),
    );
  }

  /** Sends edits that were left in this browser when other documents were closed. */
  async #sendLeftovers() {
    for (const url of Outbox.urls(this.#user)) {
      if (url === this.url("edits")) continue;
      const outbox = new Outbox(this.#user, url);
      /** @param {Edit} edit @param {string} reason */
      const onRefused = (edit, reason) => this.#refused(edit, reason, " of another document");
      while (outbox.size) if ((await sendBatch(outbox, onRefused)).failed) break;
    }
  }

  /** @param {Edit} edit @param {string} reason @param {string} where */
  #refused(edit, reason, where) {
    const label = "label" in edit ? ` (${edit.label})` : "";
    this.tell(`An edit to the layer “${edit.layer}”${where}${label} was refused: ${reason}.`);
  }

  /** Shows a message until it is dismissed. @param {string} message */
  tell(message) {
    const dismiss = html("button", { class: "button small quiet" }, "Dismiss");
    const notice = html("div", { class: "notice" }, html("span", {}, message), dismiss);
    dismiss.onclick = () => notice.remove();
    const notices = part("notices");
    if (notices.lastChild?.firstChild?.textContent !== message) notices.append(notice);
  }

  escape() {
    this.sheet.scroller.focus({ preventScroll: true });
    this.finishing.cancel();
    this.selection.escape();
    getSelection()?.removeAllRanges();
    part("notices").replaceChildren();
  }

  /** Does something, and shows the result. @param {() => unknown} act */
  run(act) {
    act();
    this.render();
  }

  /**
   * As `run`, and scrolls after the cursor. Not for clicks in the text, which must keep still.
   * @param {() => unknown} act
   */
  runAndFollow(act) {
    const { cursor } = this.selection;
    this.run(act);
    if (this.selection.cursor !== cursor) this.showCursor();
  }

  showCursor() {
    this.sheet.reveal(this.selection.cursor);
  }

  render() {
    this.classList.toggle("joining", !this.readOnly && this.selection.active?.kind === "relation");
    this.panel.update();
    showToolbar(this);
    showHint(this);
    this.sheet.paint();
  }
}

customElements.define("spanwise-editor", Editor);
