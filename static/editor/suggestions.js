// The changes that turn suggestions into the person's own work.

/** @import { Change, End, Layer, Mark, Origin, SpanMark } from "./types.js" */
/** @import { Store } from "./store.js" */
import { freshKey } from "./outbox.js";

/** Collects changes, and accepts each suggested span once however many relations need it. */
export class Acceptance {
  /** @type {Change[]} */
  changes = [];
  /** The id that each accepted span was given, by its key. @type {Map<string, string>} */
  #ids = new Map();

  /** The id by which a relation points at `end`, which is accepted if need be. @param {End} end */
  end(end) {
    return end.kind === "span" && end.model ? this.#span(end, end.label, "accepted") : end.id;
  }

  /** @param {SpanMark} span @param {string} label @param {Origin} origin */
  #span({ key, layer, start, end, fragments, attributes }, label, origin) {
    let id = this.#ids.get(key);
    if (!id) {
      this.#ids.set(key, (id = freshKey()));
      this.changes.push({ op: "add", layer, id, start, end, fragments, attributes, label, origin });
    }
    return id;
  }

  /** Accepts a suggested mark, or corrects it to another label. @param {Mark} mark */
  mark(mark, label = mark.label) {
    const origin = label === mark.label ? "accepted" : "corrected";
    if (mark.kind === "span") {
      this.#span(mark, label, origin);
    } else {
      const { layer, attributes } = mark;
      const ends = { source: this.end(mark.source), target: this.end(mark.target) };
      this.changes.push({ op: "add", layer, id: freshKey(), ...ends, attributes, label, origin });
    }
    return this;
  }

  /** Accepts all that is open in a layer. @param {Store} store @param {Layer} layer */
  layer({ marks, passage }, layer) {
    if (!marks.open(layer)) return this;
    const common = /** @type {const} */ ({ layer: layer.name, origin: "accepted" });
    if (layer.kind === "token") {
      /** @type {[number, string][]} */
      const tags = [];
      for (const token of passage.tokens.keys()) {
        const offer = marks.offeredTag(layer.name, token);
        if (offer) tags.push([token, offer.label]);
      }
      this.changes.push({ op: "tag", tags, ...common });
    } else if (layer.kind === "document") {
      const labels = marks.offeredLabels(layer.name).map(({ label }) => label);
      this.changes.push({ op: "label", labels, ...common });
    }
    for (const mark of marks.of(layer)) if (mark.model) this.mark(mark);
    return this;
  }
}

/**
 * Where a label that the person chose came from.
 * @param {string} label
 * @param {string[]} offered
 * @returns {Origin}
 */
export function originOf(label, offered) {
  if (!offered.length) return "made";
  return offered.includes(label) ? "accepted" : "corrected";
}
