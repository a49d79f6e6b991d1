// What each layer shows: the person's own work, and the suggestions that are still open.

/** @import { AnnotationSet, End, Extent, Layer, Mark, Relation, RelationMark, Span, SpanMark } from "./types.js" */
/** @import { Passage } from "./passage.js" */
/** @import { Work } from "./work.js" */
import { mayJoin } from "./scheme.js";

/**
 * @typedef {{label: string, id: string, model: string}} Offer A suggested tag or document label.
 */

/** FNV-1a, to fit names of any length into an id. @param {string} text */
function digest(text) {
  let hash = 0x811c9dc5;
  for (const letter of text) hash = Math.imul(hash ^ (letter.codePointAt(0) ?? 0), 0x01000193);
  return (hash >>> 0).toString(36);
}

/**
 * A suggestion's id is this and its index in the model's answer, which never changes. It holds no
 * layer or label name, so a stored rejection outlives a rename.
 * @param {string} model
 */
function idPrefix(model) {
  return `${digest(model)}/`;
}

/** @param {{start: number, end: number, fragments?: Extent[]}} span @returns {Extent[]} */
export function fragmentsOf({ start, end, fragments }) {
  return fragments?.length ? fragments : [[start, end]];
}

/** @param {Mark} a @param {Mark} b */
function inReadingOrder(a, b) {
  return a.start - b.start || b.end - a.end;
}

export class Marks {
  #models;
  #passage;
  #isRejected;
  /** What has been worked out for each layer since it last changed. @type {Map<string, any>} */
  #known = new Map();

  /**
   * @param {Work} work
   * @param {AnnotationSet[]} models Best first.
   * @param {Passage} passage
   * @param {(layer: string, id: string) => boolean} isRejected
   */
  constructor(work, models, passage, isRejected) {
    this.work = work;
    this.#models = models;
    this.#passage = passage;
    this.#isRejected = isRejected;
  }

  /** @param {string} layer */
  forget(layer) {
    this.#known.delete(layer);
  }

  /** @template T @param {string} layer @param {() => T} compute @returns {T} */
  #once(layer, compute) {
    if (!this.#known.has(layer)) this.#known.set(layer, compute());
    return this.#known.get(layer);
  }

  /** The layer's spans or relations, in reading order. @param {Layer} layer @returns {Mark[]} */
  of(layer) {
    if (layer.kind === "span") return this.spans(layer.name);
    return layer.kind === "relation" ? this.relations(layer) : [];
  }

  /** How many suggestions are open in the layer. @param {Layer} layer */
  open(layer) {
    if (layer.kind === "token") return this.#tagOffers(layer.name).count;
    if (layer.kind === "document") return this.offeredLabels(layer.name).length;
    return this.of(layer).filter((mark) => mark.model).length;
  }

  /** @param {string} layer @returns {SpanMark[]} */
  spans(layer) {
    return this.#once(layer, () => {
      /** @param {Span} span @param {string} id @param {string} model @returns {SpanMark} */
      const shown = ({ start, end, label, fragments, attributes, confidence }, id, model) => {
        const key = `${layer}\n${id}`;
        const kind = "span";
        return {
          kind,
          key,
          id,
          layer,
          label,
          start,
          end,
          model,
          fragments,
          attributes,
          confidence,
        };
      };
      let marks = this.work.spans(layer).map((span) => shown(span, span.id, ""));
      for (const { author, spans } of this.#models) {
        if (!spans?.[layer]) continue;
        const covered = new Uint8Array(this.#passage.text.length);
        for (const [start, end] of marks.flatMap(fragmentsOf)) covered.fill(1, start, end);
        const prefix = idPrefix(author);
        const offered = spans[layer]
          .map((span, index) => shown(span, prefix + index, author))
          .filter((span) => !fragmentsOf(span).some((at) => covered.subarray(...at).includes(1)));
        marks = marks.concat(offered.filter(({ id }) => !this.#isRejected(layer, id)));
      }
      return marks.sort(inReadingOrder);
    });
  }

  /** @param {Layer} layer @returns {RelationMark[]} */
  relations(layer) {
    return this.#once(layer.name, () => {
      const spans = this.spans(layer.joins);
      /** @type {RelationMark[]} */
      const marks = [];
      const joined = new Set();
      /**
       * @param {Relation} relation
       * @param {Map<string, End | undefined>} ends
       * @param {string} model
       */
      const show = (relation, ends, model) => {
        const [source, target] = [relation.source, relation.target].map((end) =>
          typeof end === "number" ? this.#passage.tokenEnd(end) : ends.get(end),
        );
        if (!source || !target) return;
        const pair = [source.key, target.key].sort().join("\n");
        const { id, label, attributes, confidence } = relation;
        if (model) {
          const rule = layer.labels.get(label);
          if (this.#isRejected(layer.name, id) || joined.has(pair)) return;
          if (!rule || !mayJoin(rule, source, target)) return;
        }
        joined.add(pair);
        const { start, end } = target;
        marks.push({
          ...{ kind: "relation", key: `${layer.name}\n${id}`, id, layer: layer.name, label },
          ...{ start, end, source, target, model, attributes, confidence },
        });
      };
      const byId = new Map(spans.map((span) => [span.id, span]));
      for (const relation of this.work.relations(layer.name)) show(relation, byId, "");
      for (const model of this.#models) {
        const relations = model.relations?.[layer.name];
        if (!relations) continue;
        // A model's span stands for whichever shown span has its place, accepted or not.
        const byPlace = new Map(spans.map((span) => [`${span.start}-${span.end}`, span]));
        const ends = new Map(
          model.spans?.[layer.joins]?.map((s) => [s.id, byPlace.get(`${s.start}-${s.end}`)]),
        );
        const prefix = idPrefix(model.author);
        relations.forEach((one, index) => show({ ...one, id: prefix + index }, ends, model.author));
      }
      return marks.sort(inReadingOrder);
    });
  }

  /**
   * The open suggestion for a token.
   * @param {string} layer
   * @param {number} token
   * @returns {Offer | undefined}
   */
  offeredTag(layer, token) {
    return this.#tagOffers(layer).at(token);
  }

  /** @param {string} layer */
  #tagOffers(layer) {
    return this.#once(layer, () => {
      const own = this.work.tags(layer);
      const models = this.#models.flatMap(({ author, tags }) =>
        tags?.[layer] ? [{ author, tags: tags[layer], prefix: idPrefix(author) }] : [],
      );
      /** The best model with a tag for an untagged token. @param {number} token */
      const modelFor = (token) => (own[token] ? undefined : models.find(({ tags }) => tags[token]));
      /** @param {number} token */
      const at = (token) => {
        const model = modelFor(token);
        if (!model || this.#isRejected(layer, model.prefix + token)) return undefined;
        return { label: String(model.tags[token]), id: model.prefix + token, model: model.author };
      };
      // Counted without making an id for every token, which a long document would feel.
      let count = 0;
      if (models.length)
        for (let token = 0; token < own.length; token++) if (modelFor(token)) count++;
      for (const id of this.work.rejected(layer)) {
        const token = Number(id.slice(id.lastIndexOf("/") + 1));
        if (this.#isRejected(layer, id) && `${modelFor(token)?.prefix}${token}` === id) count--;
      }
      return { at, count };
    });
  }

  /** The open suggestions for a document layer. @param {string} layer @returns {Offer[]} */
  offeredLabels(layer) {
    const model = this.#models.find(({ labels }) => labels?.[layer]?.length);
    if (!model?.labels || this.work.labels(layer).length) return [];
    const prefix = idPrefix(model.author);
    return model.labels[layer]
      .map((label, index) => ({ label, id: prefix + index, model: model.author }))
      .filter(({ id }) => !this.#isRejected(layer, id));
  }
}
