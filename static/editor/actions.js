// What a person can do to the selection. Keys, the pointer and buttons all end here.

/** @import { Change, End, Extent, Label, Layer, Mark } from "./types.js" */
/** @import { Picker } from "./picker.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Step, Store } from "./store.js" */
import { freshKey } from "./outbox.js";
import { labelsBetween, mayJoin } from "./scheme.js";
import { Acceptance, originOf } from "./suggestions.js";

export class Actions {
  #store;
  #selection;
  #picker;
  #tell;

  /**
   * @param {Store} store
   * @param {Selection} selection
   * @param {Picker} picker
   * @param {(message: string) => void} tell
   */
  constructor(store, selection, picker, tell) {
    this.#store = store;
    this.#selection = selection;
    this.#picker = picker;
    this.#tell = tell;
  }

  /** @param {Change[]} changes */
  #commit(changes) {
    this.#store.commit(changes, this.#selection.cursor);
  }

  /**
   * Gives a label to whatever is selected. With nothing selected, it becomes sticky.
   * @param {Layer} layer
   * @param {string} label
   */
  label(layer, label) {
    const selection = this.#selection;
    if (this.#store.locked) return;
    if (layer.kind === "document") return this.#toggleLabel(layer, label);
    if (layer !== selection.keyed) {
      if (selection.mark) selection.clear();
      selection.activate(layer);
    }
    const { mark, extent, linking, end } = selection;
    if (linking) return end && this.link(end, label);
    if (mark) return this.#relabel(layer, mark, label);
    if (layer.kind === "token") return this.#tag(layer, label);
    if (extent) return this.#addSpan(layer, extent, label);
    selection.sticky = selection.sticky === label ? "" : label;
  }

  /** Opens the box in which a label is typed. @param {{search?: boolean, text?: string}} options */
  ask(options = {}) {
    const { keyed: layer, mark, linking, end } = this.#selection;
    if (!layer || this.#store.locked || (layer.free_text && layer.kind === "document")) return;
    let labels = [...layer.labels.values()];
    if (linking && end) labels = labelsBetween(layer, linking.source, end);
    else if (mark?.kind === "relation") labels = labelsBetween(layer, mark.source, mark.target);
    this.#picker.open({ layer, labels, ...options });
  }

  /** Gives the sticky label to the selected text. */
  applySticky() {
    const { active, sticky, extent } = this.#selection;
    if (active && sticky && extent) this.label(active, sticky);
  }

  /** @param {Layer} layer @param {string} label */
  #tag({ name: layer }, label) {
    const { cursor, isOnToken } = this.#selection;
    if (!isOnToken) return;
    if (this.#store.work.tags(layer)[cursor] !== label) {
      const offer = this.#store.marks.offeredTag(layer, cursor);
      const origin = originOf(label, offer ? [offer.label] : []);
      this.#commit([{ op: "tag", layer, tags: [[cursor, label]], origin }]);
    }
    this.#selection.step(1);
  }

  /** @param {Layer} layer @param {Extent} extent @param {string} label */
  #addSpan({ name: layer }, [start, end], label) {
    const touched = this.#store.marks.spans(layer).filter((s) => s.start < end && s.end > start);
    const twin = touched.find(
      (span) => span.start === start && span.end === end && span.label === label && !span.fragments,
    );
    if (!twin || twin.model) {
      const origin = twin ? "accepted" : touched.some((span) => span.model) ? "corrected" : "made";
      this.#commit([{ op: "add", layer, id: freshKey(), start, end, label, origin }]);
    }
    this.#selection.clear();
    getSelection()?.removeAllRanges();
  }

  /** @param {Layer} layer @param {Mark} mark @param {string} label */
  #relabel(layer, mark, label) {
    if (mark.kind === "relation" && !this.#allowed(layer, mark.source, mark.target, label).length) {
      return;
    }
    if (mark.model) {
      this.#commit(new Acceptance().mark(mark, label).changes);
      this.#selection.jumpToSuggestion(layer);
    } else if (label !== mark.label) {
      this.#commit([{ op: "update", layer: layer.name, id: mark.id, label }]);
    }
  }

  /** @param {Layer} layer @param {string} label */
  #toggleLabel(layer, label) {
    const own = this.#store.work.labels(layer.name);
    const others = own.filter((other) => other !== label);
    const added = layer.multiple ? [...own, label] : [label];
    this.answer(layer, own.includes(label) ? others : added);
  }

  /** Sets a document layer's labels or free text. @param {Layer} layer @param {string[]} labels */
  answer({ name: layer }, labels) {
    if (JSON.stringify(labels) === JSON.stringify(this.#store.work.labels(layer))) return;
    const offered = this.#store.marks.offeredLabels(layer).map(({ label }) => label);
    this.#commit([{ op: "label", layer, labels, origin: originOf(labels[0], offered) }]);
  }

  /**
   * Starts a relation, which `link` ends. Returns whether one can start there.
   * @param {End | undefined} source
   */
  startLink(source) {
    const layer = source && !this.#store.locked && this.#selection.layerFrom(source);
    if (layer) this.#selection.linking = { layer, source };
    return !!layer;
  }

  /**
   * Ends the relation being drawn. It asks for a label only if several are allowed.
   * @param {End} target
   */
  link(target, label = "") {
    const selection = this.#selection;
    if (!selection.linking) return;
    const { layer, source } = selection.linking;
    const sticky = layer === selection.active && layer.labels.get(selection.sticky);
    const chosen = label || (sticky && mayJoin(sticky, source, target) ? sticky.name : "");
    const labels = this.#allowed(layer, source, target, chosen);
    if (target.kind === "span") selection.pick(target);
    else selection.moveTo(target.id);
    if (labels.length > 1) return this.ask();
    if (labels.length) this.#addRelation(layer, source, target, labels[0]);
    selection.linking = null;
    selection.clear();
  }

  /**
   * The labels that may join two ends, narrowed to `chosen` if given. Says why if there are none.
   * @param {Layer} layer @param {End} source @param {End} target @param {string} chosen
   */
  #allowed(layer, source, target, chosen) {
    const labels = labelsBetween(layer, source, target).filter((l) => !chosen || l.name === chosen);
    if (!labels.length && source.kind === "span" && target.kind === "span") {
      const subject = chosen ? `“${chosen}” does not go` : `No label in “${layer.name}” goes`;
      const message = `${subject} from ${source.label} to ${target.label}.`;
      this.#tell(source.key === target.key ? "A relation joins two different spans." : message);
    }
    return labels;
  }

  /** @param {Layer} layer @param {End} source @param {End} target @param {Label} label */
  #addRelation(layer, source, target, { name: label, symmetric }) {
    /** @param {End} from @param {End} to */
    const between = (from, to) =>
      this.#store.marks
        .relations(layer)
        .filter((mark) => mark.source.key === from.key && mark.target.key === to.key);
    const known = [...between(source, target), ...(symmetric ? between(target, source) : [])];
    if (known.some((mark) => !mark.model && mark.label === label)) return;
    const offered = known.filter((mark) => mark.model).map((mark) => mark.label);
    const accepted = new Acceptance();
    const ends = { source: accepted.end(source), target: accepted.end(target) };
    const origin = originOf(label, offered);
    this.#commit([
      ...accepted.changes,
      { op: "add", layer: layer.name, id: freshKey(), ...ends, label, origin },
    ]);
  }

  /** Confirms whatever is waiting: a relation's end, a sticky label or a suggestion. */
  confirm() {
    const selection = this.#selection;
    const { keyed: layer, mark, linking, extent, end, cursor } = selection;
    const { marks, work, passage, locked } = this.#store;
    if (!layer || locked) return;
    if (linking) return end && this.link(end);
    if (mark?.model) return this.label(layer, mark.label);
    if (extent) return selection.sticky ? this.applySticky() : this.ask({ search: true });
    if (layer.kind === "document") return this.acceptAll([layer]);
    if (layer.kind !== "token") return selection.jumpToSuggestion(layer);
    const offer = marks.offeredTag(layer.name, cursor);
    if (offer) return this.label(layer, offer.label);
    if (!layer.free_text || !selection.isOnToken) return selection.step(1);
    this.ask({ text: work.tags(layer.name)[cursor] ?? passage.word(cursor) });
  }

  /** @param {Layer[]} layers */
  acceptAll(layers) {
    const accepted = new Acceptance();
    for (const layer of layers) accepted.layer(this.#store, layer);
    this.#commit(accepted.changes);
  }

  /** Deletes what is selected or, if it is a suggestion, rejects it. */
  remove() {
    const { keyed, mark, cursor, linking } = this.#selection;
    const { marks, work, locked } = this.#store;
    if (!keyed || linking || locked) return;
    const layer = keyed.name;
    if (mark) {
      this.#commit([{ op: mark.model ? "reject" : "delete", layer, id: mark.id }]);
      if (mark.model) this.#selection.jumpToSuggestion(keyed);
    } else if (keyed.kind === "token") {
      const offer = marks.offeredTag(layer, cursor);
      if (offer) this.#commit([{ op: "reject", layer, id: offer.id }]);
      else if (work.tags(layer)[cursor])
        this.#commit([{ op: "tag", layer, tags: [[cursor, null]] }]);
    } else if (keyed.kind === "document") {
      this.#commit(marks.offeredLabels(layer).map(({ id }) => ({ op: "reject", layer, id })));
      this.answer(keyed, []);
    }
  }

  undo() {
    return this.#returnTo(this.#store.undo());
  }

  redo() {
    return this.#returnTo(this.#store.redo());
  }

  /**
   * Goes to where a step was made. Returns whether that is in the text.
   * @param {Step | undefined} step
   */
  #returnTo(step) {
    if (!step) return false;
    const selection = this.#selection;
    const layer = this.#store.layer(step.changes[0].layer);
    if (layer.kind === "token" || !selection.shown.includes(layer)) selection.activate(layer);
    selection.linking = null;
    selection.clear();
    if (layer.kind === "document") return false;
    selection.cursor = step.cursor;
    return true;
  }
}
