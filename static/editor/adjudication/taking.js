// The changes that give gold a version. analysis/adjudication/comparing/taking.py makes the same.

/** @import { Change, Layer, Relation, Span, SpanMark } from "../types.js" */
/** @import { Gold } from "./gold.js" */
/** @import { Difference, Link, Node, Version } from "./types.js" */
import { overlapObjection, parentAndChild } from "../constraints.js";
import { freshKey } from "../outbox.js";
import { mayJoin } from "../scheme.js";
import { Objection, contentKey, markKey } from "./gold.js";

export class Taking {
  #gold;
  #differences;

  /** @param {Gold} gold @param {Difference[]} differences */
  constructor(gold, differences) {
    this.#gold = gold;
    this.#differences = differences;
  }

  /** Returns why it cannot be taken, if it cannot. @param {Difference} difference @param {Version} version */
  take(difference, version) {
    const gold = this.#gold;
    if (contentKey(gold.read(difference)) === contentKey(version)) return "";
    if (version.objection) return `That version cannot be taken: ${version.objection}.`;
    const layer = gold.store.layer(difference.layer);
    const take = {
      ...{ token: this.#tag, document: this.#labels, span: this.#spans },
      ...{ relation: this.#relations, chain: this.#chain },
    }[layer.kind];
    return gold.attempt(() => take.call(this, layer, difference.place, version));
  }

  /** @param {Layer} layer @param {Node[]} place @param {Version} version */
  #tag({ name: layer }, [token], { labels }) {
    this.#gold.make({ op: "tag", layer, tags: [[Number(token), labels?.[0] ?? null]] });
  }

  /** @param {Layer} layer @param {Node[]} place @param {Version} version */
  #labels({ name: layer }, [label], { labels = [] }) {
    if (label === undefined) this.#gold.make({ op: "label", layer, labels });
    else this.#gold.make({ op: labels.length ? "add" : "delete", layer, label: String(label) });
  }

  /**
   * A span takes over the id of the one at its site, and so its relations and chain.
   * @param {Layer} layer
   * @param {Node[]} place
   * @param {Version} version
   */
  #spans(layer, place, { spans = [] }) {
    const gold = this.#gold;
    const wanted = new Map(spans.map((span) => [markKey(span), span]));
    /** @type {Map<Node, string>} */
    const ids = new Map();
    /** @type {Change[]} */
    const links = [];
    for (const site of place) {
      for (const old of gold.at(layer, [site])) {
        if (wanted.delete(markKey(old))) continue;
        if (!ids.has(site)) ids.set(site, old.id);
        links.unshift(...gold.make({ op: "delete", layer: layer.name, id: old.id }).slice(1));
      }
    }
    for (const span of wanted.values()) this.#add(layer, span, ids.get(span.id));
    // Its other end may have gone, or its label may not fit the new one's.
    for (const link of links) gold.attempt(() => this.#join(link));
  }

  /** @param {Layer} layer @param {Span} span */
  #add(layer, span, id = freshKey()) {
    const { work, store } = this.#gold;
    const objection = overlapObjection({ work, passage: store.passage }, layer, span);
    if (objection) throw new Objection(objection);
    this.#gold.make({ ...span, op: "add", layer: layer.name, id });
    return id;
  }

  /** Adds a relation, or a mention to a chain. @param {Change} change */
  #join(change) {
    const gold = this.#gold;
    const layer = gold.store.layer(change.layer);
    if (typeof change.source === "string") {
      const [source, target] = [change.source, String(change.target)].map((id) => {
        const span = gold.span(layer.joins, id);
        if (!span) throw new Objection();
        return /** @type {SpanMark} */ ({ ...span, kind: "span", key: id });
      });
      const rule = layer.labels.get(change.label ?? "");
      if (rule && !mayJoin(rule, source, target))
        throw new Objection(
          `“${rule.name}” cannot join gold’s ${source.label} to its ${target.label}. Change those spans first.`,
        );
    }
    gold.make(change);
  }

  /** Gold's span at the site, which is added if it has none. @param {Layer} layer @param {Node} node @param {Span[]} ends */
  #end(layer, node, ends = []) {
    const gold = this.#gold;
    const end = gold.standIn(layer, node);
    if (end !== undefined) return end;
    const span = ends.find(({ id }) => id === node) ?? gold.sites.get(layer.joins)?.spans[node][0];
    return this.#add(gold.store.layer(layer.joins), /** @type {Span} */ (span));
  }

  /** @param {Layer} layer @param {Node[]} place @param {Version} version */
  #relations(layer, place, { relations = [], ends, people }) {
    const gold = this.#gold;
    /** @param {Relation} link */
    const remove = ({ id }) => gold.make({ op: "delete", layer: layer.name, id });
    const wanted = new Map(relations.map((link) => [markKey(link), link]));
    for (const old of gold.at(layer, place))
      if (!wanted.delete(markKey(gold.sited(layer, old)))) remove(old);
    for (const link of wanted.values()) {
      const [source, target] = [link.source, link.target].map((at) => this.#end(layer, at, ends));
      if (layer.tree) this.#rivals(layer, link, people[0]).forEach(remove);
      this.#join({ ...link, op: "add", layer: layer.name, id: freshKey(), source, target });
    }
  }

  /**
   * What gives way in a tree: the other root, or an arc of a cycle that `person` lacks.
   * @param {Layer} layer
   * @param {Link} link
   * @param {string} person
   * @returns {Relation[]}
   */
  #rivals(layer, link, person) {
    const gold = this.#gold;
    const { passage } = gold.store;
    let [parent, child] = parentAndChild(layer, link);
    if (parent === child && typeof child === "number") {
      const sentence = passage.sentenceOf(child);
      return gold.work
        .relations(layer.name)
        .filter((arc) => arc.source === arc.target)
        .filter((root) => passage.sentenceOf(Number(root.target)) === sentence);
    }
    /** @type {Map<Node, Relation>} */
    const way = new Map();
    for (let up; parent !== child && !way.has(parent) && (up = gold.at(layer, [parent])[0]);) {
      way.set(parent, up);
      [parent] = parentAndChild(layer, gold.sited(layer, up));
    }
    if (parent !== child) return [];
    const foreign = [...way].find(([node, arc]) => {
      // Where there is no difference, everyone gave it.
      const own = this.#differences
        .find(({ layer: name, place }) => name === layer.name && place[0] === node)
        ?.versions.find(({ people }) => people.includes(person));
      return own && !own.relations?.map(markKey).includes(markKey(gold.sited(layer, arc)));
    });
    return foreign ? [foreign[1]] : [...way.values()].slice(0, 1);
  }

  /** @param {Layer} layer @param {Node[]} place @param {Version} version */
  #chain(layer, place, { chain = [] }) {
    const gold = this.#gold;
    for (const site of place) {
      const id = gold.standIn(layer, site);
      if (id) gold.make({ op: "delete", layer: layer.name, id: String(id) });
    }
    for (const site of chain.length ? place : []) {
      const target = this.#end(layer, chain[0]);
      gold.make({ op: "add", layer: layer.name, source: this.#end(layer, site), target });
    }
  }
}
