// Finishing a document: settle its suggestions, wait for its edits, then open the next one.

/** @import { Editor } from "./editor.js" */
import { explain, request } from "./api.js";
import { counted, dialog, html, part } from "./dom.js";

export class Finishing {
  #editor;
  /**
   * Set while a finish is under way. Calling it gives up waiting for edits.
   * @type {(() => void) | null}
   */
  #giveUp = null;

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

  /** Finishes, but first asks about any suggestions that are still open. */
  ask() {
    const { store, selection, panel } = this.#editor;
    if (store.locked) return;
    panel.saveTyping();
    const open = selection.layers.filter((layer) => store.marks.open(layer));
    if (!open.length) return void this.#finish();
    const lines = open.map((layer) => {
      const where = `${layer.name}${selection.shown.includes(layer) ? "" : " (hidden)"}`;
      return html("li", {}, `${counted(store.marks.open(layer), "suggestion")} in ${where}`);
    });
    part("pending-list").replaceChildren(...lines);
    dialog("pending").showModal();
    part("finish-accepting").focus();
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
    else if (next.status === 200) editor.advance(next.body);
    else editor.tell(`Finished, but the next document did not load: ${explain(next)}.`);
    return next.status === 204;
  }
}
