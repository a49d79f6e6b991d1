// Finishing a document: settle its suggestions, wait for its edits, then open the next one.

/** @import { Payload } from "./types.js" */
/** @import { Editor } from "./editor.js" */
import { explain, request } from "./api.js";
import { counted, dialog, html, part } from "./dom.js";

const GUARD_MS = 700;

export class Finishing {
  #editor;
  /**
   * Set while a finish is under way. Calling it gives up waiting for edits.
   * @type {(() => void) | null}
   */
  #giveUp = null;
  #hasJustOpened = false;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.hasQueue = !!editor.url("next");
    part("finish-accepting").onclick = () => {
      editor.actions.acceptAll(editor.selection.layers);
      this.#finish();
    };
    part("finish-without").onclick = () => this.#finish();
  }

  get isWaiting() {
    return !!this.#giveUp;
  }

  cancel() {
    this.#giveUp?.();
  }

  /** The second click of a double click must not finish a document that nobody has read. */
  get isTooSoon() {
    return this.#hasJustOpened && !this.#editor.store.done.length;
  }

  /** Finishes, but first asks about open suggestions, and about tokens with no tag. */
  ask() {
    const { store, selection, panel } = this.#editor;
    if (store.locked || this.isTooSoon) return;
    panel.saveTyping();
    const open = selection.layers.filter((layer) => store.marks.open(layer));
    const lines = open.map((layer) => {
      const where = `${layer.name}${selection.shown.includes(layer) ? "" : " (hidden)"}`;
      return `${counted(store.marks.open(layer), "suggestion")} in ${where}`;
    });
    for (const layer of selection.shown) {
      if (layer.kind !== "token" || layer.free_text) continue;
      const untagged = store.work.tags(layer.name).filter((tag) => !tag).length;
      const missing = untagged - store.marks.open(layer);
      if (missing) lines.push(`${counted(missing, "token")} with no tag in ${layer.name}`);
    }
    if (!lines.length) return void this.#finish();
    part("pending-list").replaceChildren(...lines.map((line) => html("li", {}, line)));
    part("pending-note").hidden = part("finish-accepting").hidden = !open.length;
    dialog("pending").showModal();
    part(open.length ? "finish-accepting" : "finish-without").focus();
  }

  async #finish() {
    const editor = this.#editor;
    const { store } = editor;
    const { refusals } = store;
    // A key meant for the next document must not change this one.
    store.locked = true;
    const isSent = new Promise((resolve) => {
      this.#giveUp = () => resolve(false);
      store.sync.flush().then(() => resolve(true));
    });
    editor.render();
    // After a refusal the work is not what the person meant to finish, so they see it first.
    const isLeaving = (await isSent) && store.refusals === refusals && (await this.#advance());
    if (isLeaving) return;
    this.#giveUp = null;
    store.locked = false;
    editor.render();
  }

  /** Returns whether the browser is leaving the page. */
  async #advance() {
    const editor = this.#editor;
    const finish = await request(editor.url("finish"), {});
    if (finish.status !== 200) return void editor.tell(`Not finished: ${explain(finish)}.`);
    editor.store.work.finished = true;
    if (!this.hasQueue) return false;
    const next = await request(editor.url("next"), {});
    if (next.status === 204) location.assign(editor.url("done"));
    else if (next.status === 200) this.#open(next.body);
    else editor.tell(`Finished, but the next document did not load: ${explain(next)}.`);
    return next.status === 204;
  }

  /** @param {Payload} payload */
  #open(payload) {
    this.#hasJustOpened = true;
    setTimeout(() => {
      this.#hasJustOpened = false;
      this.#editor.render();
    }, GUARD_MS);
    this.#editor.advance(payload);
  }
}
