// What each layer shows: the person's own work, and the suggestions that are still open.

/** @import { AnnotationSet, Chain, End, Layer, Mark, Relation, RelationMark, Span, SpanMark } from "./types.js" */
/** @import { Passage } from "./passage.js" */
/** @import { Work } from "./work.js" */
import { fragmentsOf } from "./passage.js";
import { mayJoin, nthColour, readLabel } from "./scheme.js";

/**
 * @typedef {{label: string, id: string, model: string, confidence?: number, rule?: string}} Offer
 * A suggested tag or document label.
 */

/** FNV-1a, to fit names of any length into an id. @param {string} text */
function digest(text) {
  let hash = 0x811c9dc5;
  for (const letter of text) hash = Math.imul(hash ^ (letter.codePointAt(0) ?? 0), 0x01000193);
  return (hash >>> 0).toString(36);
}

/**
 * A suggestion's id is this and its index in the model's answer. It holds no layer or label name, so
 * a stored rejection outlives a rename. annotator/tokens/rejections.py keeps it true after a split.
 * @param {string} model
 */
function idPrefix(model) {
  return `${digest(model)}/`;
}

/** @param {Mark} a @param {Mark} b */
function inReadingOrder(a, b) {
  return a.start - b.start || b.end - a.end;
}

export class Marks {
  #models;
  #passage;
  #scheme;
  /** What has been worked out for each layer since it last changed. @type {Map<string, any>} */
  #known = new Map();

  /**
   * @param {Work} work
   * @param {AnnotationSet[]} models Best first.
   * @param {Passage} passage
   * @param {Map<string, Layer>} scheme
   */
  constructor(work, models, passage, scheme) {
    this.work = work;
    this.#models = models;
    this.#passage = passage;
    this.#scheme = scheme;
    /** Whether any model says how sure it is. */
    this.areRated = models.some(
      ({ confidence, spans, relations }) =>
        confidence ||
        Object.values({ ...spans, ...relations }).some((marks) =>
          marks.some((one) => "confidence" in one),
        ),
    );
  }

  /** @param {string} layer @param {string} id */
  #isRejected(layer, id) {
    return this.work.rejected(layer).has(id);
  }

  /** A retired label is suggested no more. @param {string} layer @param {string | null} label */
  #isOffered(layer, label) {
    return !!label && !this.#scheme.get(layer)?.labels.get(label)?.retired;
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
    const all = layer.kind === "chain" ? this.chains(layer).all : this.of(layer);
    return all.filter(({ model }) => model).length;
  }

  /** @param {string} layer @returns {SpanMark[]} */
  spans(layer) {
    return this.#once(layer, () => {
      /** @param {Span} span @param {string} id @param {string} model @returns {SpanMark} */
      const shown = ({ start, end, label, fragments, attributes, confidence, rule }, id, model) => {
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
          rule,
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
        marks = marks.concat(
          offered.filter(
            ({ id, label }) => !this.#isRejected(layer, id) && this.#isOffered(layer, label),
          ),
        );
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
      const [joined, attached] = [new Set(), new Set()];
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
        const child = (layer.tree === "to_root" ? source : target).key;
        const { id, label, attributes, confidence } = relation;
        if (model) {
          const rule = layer.labels.get(label);
          if (this.#isRejected(layer.name, id) || joined.has(pair)) return;
          if (!rule || rule.retired || !mayJoin(rule, source, target)) return;
          if (layer.tree && attached.has(child)) return;
        }
        attached.add(child);
        joined.add(pair);
        const { start, end } = target;
        marks.push({
          ...{ kind: "relation", key: `${layer.name}\n${id}`, id, layer: layer.name, label },
          ...{ start, end, source, target, model, attributes, confidence, rule: relation.rule },
        });
      };
      const byId = new Map(spans.map((span) => [span.id, span]));
      for (const relation of this.work.relations(layer.name)) show(relation, byId, "");
      for (const model of this.#models) {
        const relations = model.relations?.[layer.name];
        if (!relations) continue;
        const ends = this.#standIns(model, layer.joins);
        const prefix = idPrefix(model.author);
        relations.forEach((one, index) => show({ ...one, id: prefix + index }, ends, model.author));
      }
      return marks.sort(inReadingOrder);
    });
  }

  /**
   * By id, the shown span that has the place of each of a model's, accepted or not.
   * @param {AnnotationSet} model
   * @param {string} layer
   */
  #standIns(model, layer) {
    const byPlace = new Map(this.spans(layer).map((span) => [`${span.start}-${span.end}`, span]));
    return new Map(model.spans?.[layer]?.map((s) => [s.id, byPlace.get(`${s.start}-${s.end}`)]));
  }

  /**
   * The layer's chains, and the chain of each mention by its key.
   * @param {Layer} layer
   * @returns {{all: Chain[], of: Map<string, Chain>}}
   */
  chains({ name: layer, joins }) {
    return this.#once(layer, () => {
      /** @type {Chain[]} */
      const all = [];
      const of = new Map();
      /** @param {(SpanMark | undefined)[]} found @param {string} model @param {string} id */
      const show = (found, model, id) => {
        const mentions = found.filter((one) => !!one).sort(inReadingOrder);
        if (!mentions.length || (model && mentions.some(({ key }) => of.has(key)))) return;
        const name = String(all.length + 1);
        const label = readLabel({
          name,
          colour: nthColour(all.length),
          description: [
            ...new Set(mentions.slice(0, 8).map((one) => this.#passage.words(one, 40))),
          ].join(", "),
        });
        const chain = { label, mentions, model, id };
        all.push(chain);
        for (const { key } of mentions) of.set(key, chain);
      };
      const byId = new Map(this.spans(joins).map((span) => [span.id, span]));
      for (const ids of this.work.chains(layer))
        show(
          ids.map((id) => byId.get(id)),
          "",
          "",
        );
      for (const model of this.#models.filter(({ chains }) => chains?.[layer])) {
        const standIns = this.#standIns(model, joins);
        model.chains?.[layer].forEach((ids, index) => {
          const id = idPrefix(model.author) + index;
          if (!this.#isRejected(layer, id))
            show(
              ids.map((one) => standIns.get(one)),
              model.author,
              id,
            );
        });
      }
      // A digit that begins a longer number must wait for the rest of it.
      for (const { label } of all.slice(0, 9))
        if (Number(label.name) * 10 > all.length) label.key = label.name;
      return { all, of };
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

  /** How many tokens the person has tagged. @param {string} layer @returns {number} */
  tagged(layer) {
    return this.#tagOffers(layer).tagged;
  }

  /** @param {string} layer */
  #tagOffers(layer) {
    return this.#once(layer, () => {
      const own = this.work.tags(layer);
      const models = this.#models.flatMap(({ author, tags, confidence }) =>
        tags?.[layer]
          ? [{ author, tags: tags[layer], sure: confidence?.[layer], prefix: idPrefix(author) }]
          : [],
      );
      const labels = [...(this.#scheme.get(layer)?.labels.values() ?? [])];
      const retired = new Set(labels.filter((one) => one.retired).map(({ name }) => name));
      /** The best model with a tag for an untagged token. @param {number} token */
      const modelFor = (token) =>
        own[token]
          ? undefined
          : models.find(({ tags }) => tags[token] && !retired.has(tags[token]));
      /** @param {number} token */
      const at = (token) => {
        const model = modelFor(token);
        if (!model || this.#isRejected(layer, model.prefix + token)) return undefined;
        const [label, confidence] = [String(model.tags[token]), model.sure?.[token] ?? undefined];
        const by = this.#models.find(({ author }) => author === model.author);
        const rule = by?.rules?.[layer]?.[token] ?? undefined;
        return { label, id: model.prefix + token, model: model.author, confidence, rule };
      };
      // Counted without making an id for every token, which a long document would feel.
      let [count, tagged] = [0, 0];
      for (let token = 0; token < own.length; token++) {
        if (own[token]) tagged++;
        else if (models.length && modelFor(token)) count++;
      }
      for (const id of this.work.rejected(layer)) {
        const token = Number(id.slice(id.lastIndexOf("/") + 1));
        if (`${modelFor(token)?.prefix}${token}` === id) count--;
      }
      return { at, count, tagged };
    });
  }

  /** The open suggestions for a document layer. @param {string} layer @returns {Offer[]} */
  offeredLabels(layer) {
    const model = this.#models.find(({ labels }) => labels?.[layer]?.length);
    if (!model?.labels || this.work.labels(layer).length) return [];
    const prefix = idPrefix(model.author);
    return model.labels[layer]
      .map((label, index) => {
        const confidence = model.confidence?.[layer]?.[index] ?? undefined;
        const rule = model.rules?.[layer]?.[index] ?? undefined;
        return { label, id: prefix + index, model: model.author, confidence, rule };
      })
      .filter(({ id, label }) => !this.#isRejected(layer, id) && this.#isOffered(layer, label));
  }
}
