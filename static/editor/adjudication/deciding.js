// What is left to decide, and deciding it. analysis/adjudication/comparing/deciding.py does the same.

/** @import { Change } from "../types.js" */
/** @import { Store } from "../store.js" */
/** @import { Sites } from "./gold.js" */
/** @import { Comparison, Content, Difference, Node, Version } from "./types.js" */
import { DECIDED } from "../describing.js";
import { Gold, contentKey } from "./gold.js";
import { Taking } from "./taking.js";

/** The tokens or sites that a version of a relation or chain joins. @param {Difference} difference @param {Content} version */
export function endsOf({ place }, { chain, relations = [] }) {
  if (chain?.length) return [...place, chain[0]];
  return relations.flatMap(({ source, target }) => [source, target]);
}

/** @param {Difference} difference @returns {Version | undefined} */
export function majority({ versions }) {
  const everyone = versions.reduce((count, { people }) => count + people.length, 0);
  return versions.find(({ people }) => 2 * people.length > everyone);
}

/** @param {Difference} difference @param {number} held */
function decision({ id }, held) {
  return `${DECIDED}${id}:${held < 0 ? "own" : held}`;
}

/** Its methods change a copy of gold, whose `changes` are then to be committed. */
export class Deciding {
  #comparison;
  #taking;
  /** @type {Map<string, Difference>} */
  #ofSite = new Map();
  /** What everyone agrees on, by the sites whose spans it waits for. @type {Map<string, Difference[]>} */
  #waiting = new Map();

  /** @param {Store} store @param {Comparison} comparison @param {Map<string, Sites>} sites */
  constructor(store, comparison, sites) {
    this.#comparison = comparison;
    this.gold = new Gold(store, comparison, sites);
    this.#taking = new Taking(this.gold, comparison.differences);
    for (const one of comparison.differences) {
      const { kind, joins } = store.layer(one.layer);
      if (kind === "span") for (const site of one.place) this.#ofSite.set(one.layer + site, one);
      if (one.versions.length > 1) continue;
      for (const end of endsOf(one, one.versions[0]))
        this.#waiting.set(joins + end, [...(this.#waiting.get(joins + end) ?? []), one]);
    }
  }

  /** @param {Difference} difference @returns {boolean} */
  isDecided(difference) {
    const { layer, versions } = difference;
    const held = this.gold.held(difference);
    if (this.#comparison.finished.includes(layer)) return true;
    if (this.gold.work.rejected(layer).has(decision(difference, held))) return true;
    /** It needs a span that was decided against. @param {Version} version */
    const isMoot = (version) =>
      endsOf(difference, version).some((at) => this.#isRefused(layer, at));
    return held >= 0 && versions.every((version, n) => n === held || isMoot(version));
  }

  /** @param {string} name @param {Node} end */
  #isRefused(name, end) {
    const layer = this.gold.store.layer(name);
    const spans = this.#ofSite.get(layer.joins + end);
    return !!spans && this.gold.standIn(layer, end) === undefined && this.isDecided(spans);
  }

  /** Returns why it cannot be taken, if it cannot. @param {Difference} difference @param {Version} version */
  take(difference, version) {
    const objection = this.#taking.take(difference, version);
    if (!objection) this.keep(difference);
    return objection;
  }

  /** Decides for what gold has. What was agreed, and waited for these spans, comes too. @param {Difference} difference */
  keep(difference) {
    const { gold } = this;
    const { layer, place } = difference;
    const id = decision(difference, gold.held(difference));
    if (!gold.work.rejected(layer).has(id)) gold.make({ op: "reject", layer, id });
    for (const one of place.flatMap((site) => this.#waiting.get(layer + site) ?? [])) {
      const [agreed] = one.versions;
      const joined = gold.store.layer(one.layer);
      const hasEnds = endsOf(one, agreed).every((end) => gold.standIn(joined, end) !== undefined);
      if (hasEnds && !agreed.lacks && !this.isDecided(one)) this.#taking.take(one, agreed);
    }
  }

  /** @param {(difference: Difference) => Version | undefined} choose */
  takeRest(choose) {
    for (const difference of this.#comparison.differences) {
      const version = !this.isDecided(difference) && choose(difference);
      if (version) this.take(difference, version);
    }
  }

  /** An edit made by hand decides the differences that it changes. @param {Change[]} changes */
  edit(changes) {
    const { gold } = this;
    const edited = new Set(changes.map(({ layer }) => layer));
    const near = this.#comparison.differences.filter(({ layer }) => edited.has(layer));
    const before = near.map((one) => contentKey(gold.read(one)));
    for (const change of changes) gold.make(change);
    const changed = near.filter((one, n) => contentKey(gold.read(one)) !== before[n]);
    for (const one of changed) this.keep(one);
  }
}
