// One open document: its work, with unconfirmed edits on top, and what can be undone.

/** @import { Change, Edit, Payload } from "./types.js" */
/** @import { Outbox } from "./outbox.js" */
import { Marks } from "./marks.js";
import { Passage } from "./passage.js";
import { readScheme } from "./scheme.js";
import { Sync } from "./sync.js";
import { Work } from "./work.js";

/**
 * @typedef {{changes: Change[], inverse: Change[], cursor: number}} Step One action, as undo sees
 * it.
 */

export class Store {
  /** No change is taken while this is set: the document is read-only, or is being left. */
  locked = false;
  refusals = 0;
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  /** The server keeps every rejection, so undoing one lasts only while the document is open. */
  #reopened = new Set();

  /**
   * @param {Payload} payload
   * @param {Outbox} outbox
   * @param {string} stateUrl
   * @param {{onChange: () => void, onRefused: (edit: Edit, reason: string) => void}} events
   */
  constructor(payload, outbox, stateUrl, { onChange, onRefused }) {
    this.payload = payload;
    this.outbox = outbox;
    this.scheme = readScheme(payload.layers);
    this.passage = new Passage(payload);
    this.marks = this.#read(payload);
    this.sync = new Sync(outbox, stateUrl, payload.revision, {
      onProgress: onChange,
      onState: (state) => (this.marks = this.#read(state)),
      onRefused: (edit, reason) => {
        this.refusals++;
        onRefused(edit, reason);
      },
    });
  }

  get work() {
    return this.marks.work;
  }

  /** @param {Payload} payload */
  #read(payload) {
    const work = new Work(this.scheme, payload);
    for (const edit of this.outbox.edits) work.apply(edit);
    /** @param {string} layer @param {string} id */
    const isRejected = (layer, id) =>
      work.rejected(layer).has(id) && !this.#reopened.has(`${layer}\n${id}`);
    return new Marks(work, payload.suggestions, this.passage, isRejected);
  }

  /** @param {string} name */
  layer(name) {
    const layer = this.scheme.get(name);
    if (!layer) throw new Error(`There is no layer ${name}`);
    return layer;
  }

  /**
   * Makes `changes` as one step.
   * @param {Change[]} changes
   * @param {number} cursor Where undo goes back to.
   */
  commit(changes, cursor) {
    if (this.locked || !changes.length) return;
    this.done.push({ changes, inverse: this.#make(changes), cursor });
    this.undone = [];
  }

  undo() {
    const step = this.locked ? undefined : this.done.pop();
    if (!step) return undefined;
    for (const change of step.changes) {
      if (change.op === "reject") this.#reopened.add(`${change.layer}\n${change.id}`);
      this.#forget(change.layer);
    }
    this.#make(step.inverse);
    this.undone.push(step);
    return step;
  }

  redo() {
    const step = this.locked ? undefined : this.undone.pop();
    if (step) this.done.push({ ...step, inverse: this.#make(step.changes) });
    return step;
  }

  /** @param {Change[]} changes @returns {Change[]} What undoes them. */
  #make(changes) {
    const inverses = changes.map((change) => {
      if (change.op === "reject") this.#reopened.delete(`${change.layer}\n${change.id}`);
      this.outbox.add(change);
      this.#forget(change.layer);
      return this.work.apply(change);
    });
    this.sync.flush();
    return inverses.reverse().flat();
  }

  /** @param {string} changed */
  #forget(changed) {
    for (const { name, joins } of this.scheme.values()) {
      if (name === changed || joins === changed) this.marks.forget(name);
    }
  }
}
