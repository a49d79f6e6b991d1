// The dialog in which someone comments on words, flags the document or says why they skip it.

/** @import { Comment, CommentKind } from "./types.js" */
/** @import { Editor } from "./editor.js" */
import { dialog, part } from "./dom.js";
import { freshKey } from "./outbox.js";

export const WORDS = {
  comment: ["Comment", "Curators and managers can read it.", "Save"],
  flag: [
    "Flag this document",
    "Say what a curator should look at. You can still finish it.",
    "Flag",
  ],
  skip: [
    "Skip this document",
    "Say why. It goes to someone else, and your edits are kept.",
    "Skip",
  ],
};

/** Shift+Enter begins a new line. @param {HTMLTextAreaElement} box @param {HTMLElement} button */
export function submitOnEnter(box, button) {
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form?.requestSubmit(button);
  };
}

export class Commenting {
  #editor;
  #text = /** @type {HTMLTextAreaElement} */ (part("comment-text"));
  /** @type {Comment} */
  #comment = { id: "", text: "" };
  /** What the box holds text for. It is kept if the dialog is shut by mistake, or skipping fails. */
  #draftOf = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#text.form?.addEventListener(
      "submit",
      ({ submitter }) => submitter === part("comment-save") && this.#save(),
    );
    submitOnEnter(this.#text, part("comment-save"));
  }

  /** @param {CommentKind} kind */
  ask(kind) {
    const { store, selection } = this.#editor;
    const { mark, extent, isOnToken, cursor } = selection;
    const selected = mark
      ? [mark.start, mark.end]
      : (extent ?? (isOnToken ? store.passage.tokens[cursor] : []));
    const [start, end] = kind === "comment" ? selected : [];
    // A document has one flag, and one reason for being skipped.
    const id = kind === "comment" ? freshKey() : kind;
    if (kind === "skip" && store.work.finished) return;
    this.edit(store.work.comments.get(id) ?? { id, kind, text: "", start, end });
  }

  /** @param {Comment} comment */
  edit(comment) {
    const { store } = this.#editor;
    if (store.locked) return;
    const { kind = "comment", text, start = 0, end = 0 } = (this.#comment = comment);
    const [title, note, verb] = WORDS[kind];
    const on = end ? ` on ${store.passage.quote({ start, end }, 32)}` : "";
    part("comment-title").textContent = title + on;
    part("comment-note").textContent = note;
    part("comment-save").textContent = verb;
    const draftOf = JSON.stringify([store.payload.id, kind, start, end, text]);
    if (draftOf !== this.#draftOf) this.#text.value = text;
    this.#draftOf = draftOf;
    dialog("comment").showModal();
  }

  #save() {
    const editor = this.#editor;
    const text = this.#text.value.trim();
    if (this.#comment.kind === "skip") return editor.finishing.skip(text);
    this.#draftOf = "";
    editor.run(() => editor.commit([{ op: "comment", layer: "", ...this.#comment, text }]));
  }
}
