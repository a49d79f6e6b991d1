// A copy of gold on which changes are tried out, read by the places of the differences.
// analysis/adjudication/comparing/gold.py does the same.

/** @import { Change, Layer, Relation, Span, Values } from "../types.js" */
/** @import { Store } from "../store.js" */
/** @import { Comparison, Content, Difference, Link, Node } from "./types.js" */
import { parentAndChild } from "../constraints.js";
import { Work } from "../work.js";

/** What the scheme does not allow. */
export class Objection extends Error {}

/** @param {Values} [values] */
function sorted(values = {}) {
  return Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** @param {Span} span */
function identity({ start, end, label, fragments = [] }) {
  return `${start} ${end} ${fragments} ${label}`;
}

/** Equal for two spans, or two relations, that say the same. @param {Span | Link} mark */
export function markKey(mark) {
  const place = "start" in mark ? identity(mark) : [mark.source, mark.target, mark.label];
  return JSON.stringify([place, sorted(mark.attributes)]);
}

/** @type {WeakMap<Content, string>} */
const keys = new WeakMap();

/** Equal for two that say the same. @param {Content | null} content */
export function contentKey(content) {
  if (!content) return "";
  const { labels = [], chain = [], spans = [], relations = [] } = content;
  if (!keys.has(content))
    keys.set(
      content,
      JSON.stringify([labels, chain, [...spans, ...relations].map(markKey).sort()]),
    );
  return keys.get(content);
}

/** @param {Content} content */
export function isEmpty({ labels, chain, spans, relations }) {
  return ![labels, chain, spans, relations].some((list) => list?.length);
}

/** @param {Node[]} nodes */
function inOrder(nodes) {
  return nodes.sort((a, b) => (a < b ? -1 : 1));
}

/** Which site each span is at. */
export class Sites {
  #given;
  /** @type {Map<string, string | undefined>} */
  #known;

  /** @param {Record<string, Span[]>} spans */
  constructor(spans) {
    this.spans = spans;
    this.#given = Object.values(spans).flat();
    this.#known = new Map(this.#given.map((span) => [identity(span), span.id]));
  }

  /** A span that nobody gave has the site that it overlaps most. @param {Span} span */
  of(span) {
    const key = identity(span);
    if (this.#known.has(key)) return this.#known.get(key);
    let [best, most] = [/** @type {string | undefined} */ (undefined), 0];
    for (const { id, start, end } of this.#given) {
      const shared = Math.min(end, span.end) - Math.max(start, span.start);
      const share = shared / (Math.max(end, span.end) - Math.min(start, span.start));
      if (share > most) [best, most] = [id, share];
    }
    this.#known.set(key, best);
    return best;
  }
}

/** @param {Store} store */
function copyOf({ scheme, work, payload }) {
  /** @template T @param {Layer["kind"] | ""} kind @param {(layer: string) => T} read */
  const each = (kind, read) =>
    Object.fromEntries(
      [...scheme.values()]
        .filter((layer) => !kind || layer.kind === kind)
        .map(({ name }) => [name, read(name)]),
    );
  const answers = {
    tags: each("token", (name) => [...work.tags(name)]),
    spans: each("span", (name) => work.spans(name)),
    relations: each("relation", (name) => work.relations(name)),
    chains: each("chain", (name) => work.chains(name).map((ids) => [...ids])),
    labels: each("document", (name) => work.labels(name)),
  };
  return new Work(scheme, {
    ...payload,
    annotations: [{ author: payload.author, finished: work.finished, ...answers }],
    rejected: each("", (name) => [...work.rejected(name)]),
  });
}

export class Gold {
  /** @type {Change[]} */
  changes = [];
  /** @type {Change[][]} */
  #undo = [];
  /** The ids that have ever been at each place. Some may have gone. @type {Map<string, Set<string>>} */
  #ids = new Map();
  /** @type {Map<string, Map<Node, number>>} */
  #ranks = new Map();
  #groups;

  /** @param {Store} store @param {Comparison} comparison @param {Map<string, Sites>} sites */
  constructor(store, { layers, groups }, sites) {
    this.store = store;
    this.sites = sites;
    this.work = copyOf(store);
    this.#groups = groups;
    for (const [layer, all] of Object.entries(groups))
      this.#ranks.set(layer, new Map(all.flatMap((group, n) => group.map((site) => [site, n]))));
    for (const name of layers) for (const { id } of this.work.spans(name)) this.#index(name, id);
  }

  /** @param {Layer} layer @param {Span | Relation} mark */
  #place(layer, mark) {
    if ("start" in mark) return String(this.node(layer.name, mark.id));
    const link = this.sited(layer, mark);
    return String(
      layer.tree ? parentAndChild(layer, link)[1] : inOrder([link.source, link.target]),
    );
  }

  /** @param {string} name @param {string} id */
  #index(name, id) {
    const mark = this.work.mark(name, id);
    if (!mark) return;
    const key = `${name}\n${this.#place(this.store.layer(name), mark)}`;
    this.#ids.set(key, (this.#ids.get(key) ?? new Set()).add(id));
  }

  /** @param {string} layer @param {Node} id */
  span(layer, id) {
    return /** @type {Span | undefined} */ (this.work.mark(layer, id));
  }

  /** The site of a span of gold's, or a name of its own. @param {string} spans @param {Node} end */
  node(spans, end) {
    if (typeof end === "number") return end;
    const span = this.span(spans, end);
    return (span && this.sites.get(spans)?.of(span)) ?? `own ${end}`;
  }

  /** What a relation says, with sites for its ends. @param {Layer} layer @param {Link} link @returns {Link} */
  sited(layer, { source, target, label, attributes }) {
    const ends = [source, target].map((end) => this.node(layer.joins, end));
    if (layer.labels.get(label)?.symmetric) inOrder(ends);
    return { source: ends[0], target: ends[1], label, attributes };
  }

  /** Its spans at one site, or its relations at one place. @param {Layer} layer @param {Node[]} place @returns {any[]} */
  at(layer, place) {
    return [...(this.#ids.get(`${layer.name}\n${place}`) ?? [])]
      .map((id) => this.work.mark(layer.name, id))
      .filter((mark) => mark && this.#place(layer, mark) === String(place));
  }

  /** What a relation or chain of gold's ends at, for a node. @param {Layer} layer @param {Node} node @returns {Node | undefined} */
  standIn(layer, node) {
    return typeof node === "number" ? node : this.at(this.store.layer(layer.joins), [node])[0]?.id;
  }

  /** What it has at the place. Null is a group of mentions that is not in one chain. @param {Difference} difference @returns {Content | null} */
  read({ layer: name, place }) {
    const layer = this.store.layer(name);
    if (layer.kind === "token") {
      const tag = this.work.tags(name)[Number(place[0])];
      return { labels: tag ? [tag] : [] };
    }
    if (layer.kind === "document")
      return { labels: this.work.labels(name).filter((one) => !place.length || one === place[0]) };
    if (layer.kind === "span") return { spans: place.flatMap((site) => this.at(layer, [site])) };
    if (layer.kind === "relation")
      return { relations: this.at(layer, place).map((link) => this.sited(layer, link)) };
    const mentions = place.map((site) => String(this.standIn(layer, site) ?? ""));
    const chain = this.work.chains(name).find((ids) => mentions.some((id) => ids.includes(id)));
    if (!chain) return {};
    if (!mentions.every((id) => chain.includes(id))) return null;
    const ranks = chain.flatMap(
      (id) => this.#ranks.get(name)?.get(this.node(layer.joins, id)) ?? [],
    );
    return { chain: this.#groups[name][Math.min(...ranks)] };
  }

  /** The index of the version that it has, or -1. @param {Difference} difference */
  held(difference) {
    const key = contentKey(this.read(difference));
    return difference.versions.findIndex((version) => contentKey(version) === key);
  }

  /** Makes a change, and returns those that undo it. @param {Change} change */
  make(change) {
    const undo = this.#apply(change);
    this.changes.push(change);
    this.#undo.push(undo);
    return undo;
  }

  /** @param {Change} change */
  #apply(change) {
    const undo = this.work.apply(change);
    if (change.id) this.#index(change.layer, change.id);
    return undo;
  }

  /** Makes all of some changes, or else none, and returns why. @param {() => unknown} make */
  attempt(make) {
    const { length } = this.changes;
    try {
      make();
      return "";
    } catch (error) {
      if (!(error instanceof Objection)) throw error;
      this.changes.length = length;
      for (const change of this.#undo.splice(length).reverse().flat()) this.#apply(change);
      return error.message;
    }
  }
}
