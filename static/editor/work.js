// The person's annotation set. Changes apply here as they do on the server.

/** @import { Change, Layer, Payload, Relation, Span } from "./types.js" */

/** @template T @param {Record<string, T> | undefined} record */
function byName(record) {
  return new Map(Object.entries(record ?? {}));
}

/**
 * The values that a change overwrites others with, each after the name of its place.
 * @param {Change} change
 * @returns {[place: string, value: string][]}
 */
function written({ op, layer = "", id, tags, labels, label, start, end, name, value, text }) {
  /** @param {unknown} part @param {unknown} given @returns {[string, string]} */
  const at = (part, given) => [
    JSON.stringify([layer, id, op, part]),
    JSON.stringify(given ?? null),
  ];
  if (tags) return tags.map(([token, tag]) => at(token, tag));
  if (op === "update")
    return [...(label ? [at("label", label)] : []), ...(end ? [at("place", [start, end])] : [])];
  const isWhole = op === "label" || op === "attribute" || op === "comment";
  return isWhole ? [at(name, labels ?? value ?? text)] : [];
}

/**
 * The last of `logged` that gave another value to something that one of `own` sets.
 * @param {Change[]} own
 * @param {Change[]} logged
 */
export function lastClash(own, logged) {
  const values = own.flatMap(written);
  const [places, same] = [new Map(values), new Set(values.map(String))];
  return logged.findLast((change) =>
    written(change).some((one) => places.has(one[0]) && !same.has(String(one))),
  );
}

/** Whether `changes` add the same thing twice, which the server stores once. @param {Change[]} changes */
export function hasTwins(changes) {
  const added = changes
    .filter(({ op }) => op === "add")
    .map(({ layer, label, start, end, source, target }) =>
      String([layer, label, start, end, source, target]),
    );
  return new Set(added).size < added.length;
}

export class Work {
  #scheme;
  /** @type {Map<string, (string | null)[]>} */
  #tags;
  #labels;
  #chains;
  /** @type {Map<string, Map<string, Span | Relation>>} */
  #marks = new Map();
  /** @type {Map<string, Set<string>>} */
  #rejected = new Map();

  /** @param {Map<string, Layer>} scheme @param {Payload} payload */
  constructor(scheme, { annotations: [saved], tokens, rejected }) {
    this.#scheme = scheme;
    this.finished = saved?.finished ?? false;
    this.comments = new Map(saved?.comments?.map((comment) => [comment.id, comment]));
    this.#tags = byName(saved?.tags);
    this.#labels = byName(saved?.labels);
    this.#chains = byName(saved?.chains);
    const marks = byName({ ...saved?.spans, ...saved?.relations });
    for (const { name, kind } of scheme.values()) {
      this.#rejected.set(name, new Set(byName(rejected).get(name)));
      if (kind === "token" && !this.#tags.has(name))
        this.#tags.set(
          name,
          tokens.map(() => null),
        );
      this.#marks.set(name, new Map(marks.get(name)?.map((mark) => [mark.id, mark])));
    }
  }

  /** The ids of the suggestions turned down. @param {string} layer @returns {Set<string>} */
  rejected(layer) {
    return this.#rejected.get(layer) ?? new Set();
  }

  /** @param {string} layer */
  tags(layer) {
    return this.#tags.get(layer) ?? [];
  }

  /** @param {string} layer */
  spans(layer) {
    return /** @type {Span[]} */ ([...(this.#marks.get(layer)?.values() ?? [])]);
  }

  /** @param {string} layer */
  relations(layer) {
    return /** @type {Relation[]} */ ([...(this.#marks.get(layer)?.values() ?? [])]);
  }

  /** @param {string} layer @param {unknown} id */
  mark(layer, id) {
    return this.#marks.get(layer)?.get(String(id));
  }

  /** @param {string} layer */
  labels(layer) {
    return this.#labels.get(layer) ?? [];
  }

  /** @param {string} layer */
  chains(layer) {
    return this.#chains.get(layer) ?? [];
  }

  /**
   * Applying a change twice is harmless: after a reload the server may already hold it.
   * @param {Change} change
   * @returns {Change[]} What undoes it.
   */
  apply(change) {
    const { op, layer, id = "" } = change;
    if (op === "comment") return this.#comment(change);
    if (op === "reject" || op === "unreject") {
      this.rejected(layer)[op === "reject" ? "add" : "delete"](id);
      return [{ op: op === "reject" ? "unreject" : "reject", layer, id }];
    }
    switch (this.#scheme.get(layer)?.kind) {
      case undefined:
        return [];
      case "token":
        return this.#tag(change);
      case "document":
        return this.#label(change);
      case "chain":
        return op === "add" ? this.#chain(change) : this.#unchain(layer, id);
      default:
        return this.#mark(change);
    }
  }

  /** @param {Change} change @returns {Change[]} */
  #tag({ layer, tags: given = [] }) {
    const tags = this.tags(layer);
    /** @type {[number, string | null][]} */
    const old = given.map(([token]) => [token, tags[token]]);
    for (const [token, tag] of given) tags[token] = tag;
    return [{ op: "tag", layer, tags: old }];
  }

  /** @param {Change} change @returns {Change[]} */
  #label({ op, layer, label = "", labels }) {
    const old = this.labels(layer);
    const others = old.filter((other) => other !== label);
    this.#labels.set(layer, labels ?? (op === "add" ? [...others, label] : others));
    return [
      labels ? { op, layer, labels: old } : { op: op === "add" ? "delete" : "add", layer, label },
    ];
  }

  /** @param {Change} change @returns {Change[]} */
  #mark({ op, layer, id = "", name = "", value, origin, ...fields }) {
    const marks = /** @type {Map<string, any>} */ (this.#marks.get(layer));
    const old = marks.get(id);
    if (op === "add") {
      marks.set(id, { id, origin, ...fields });
      return [{ op: "delete", layer, id }];
    }
    if (!old) return [];
    if (op === "delete") {
      marks.delete(id);
      const { confidence, rule, ...kept } = old;
      return [{ op: "add", layer, ...kept }, ...this.#dropSpan(layer, id)];
    }
    if (op === "attribute") {
      const values = byName(old.attributes);
      const before = values.get(name);
      if (value === undefined) values.delete(name);
      else values.set(name, value);
      marks.set(id, { ...old, attributes: Object.fromEntries(values) });
      return [{ op, layer, id, name, value: before }];
    }
    const hasMoved =
      (fields.start ?? old.start) !== old.start || (fields.end ?? old.end) !== old.end;
    const changes = { ...(hasMoved && { fragments: [] }), ...fields };
    const isMade = (old.origin ?? "made") === "made";
    marks.set(id, { ...old, ...changes, origin: isMade ? "made" : (origin ?? "corrected") });
    const before = Object.keys(changes).map((key) => [
      key,
      old[key] ?? (key === "fragments" ? [] : {}),
    ]);
    return [{ op, layer, id, origin: old.origin, ...Object.fromEntries(before) }];
  }

  /** Takes a deleted span out of what joined it. @param {string} spanLayer @param {string} id */
  #dropSpan(spanLayer, id) {
    return [...this.#scheme.values()]
      .filter((layer) => layer.joins === spanLayer)
      .flatMap(({ name: layer }) => [
        ...this.#unchain(layer, id),
        ...this.relations(layer)
          .filter(({ source, target }) => source === id || target === id)
          .flatMap(({ id }) => this.#mark({ op: "delete", layer, id })),
      ]);
  }

  /** Moves the source into the target's chain. @param {Change} change @returns {Change[]} */
  #chain({ layer, source, target }) {
    const [mention, other] = [String(source), String(target)];
    let chain = this.chains(layer).find((ids) => ids.includes(other));
    if (chain?.includes(mention)) return [];
    const undo = this.#unchain(layer, mention);
    if (!chain) {
      this.#chains.set(layer, [...this.chains(layer), (chain = [other])]);
      undo.unshift({ op: "delete", layer, id: other });
    }
    if (mention !== other) {
      chain.push(mention);
      undo.unshift({ op: "delete", layer, id: mention });
    }
    return undo;
  }

  /** @param {string} layer @param {string} id @returns {Change[]} */
  #unchain(layer, id) {
    // An imported span may be in several.
    const holding = this.chains(layer).filter((ids) => ids.includes(id));
    if (!holding.length) return [];
    for (const chain of holding) chain.splice(chain.indexOf(id), 1);
    this.#chains.set(
      layer,
      this.chains(layer).filter((ids) => ids.length),
    );
    return [{ op: "add", layer, source: id, target: holding[0][0] ?? id }];
  }

  /** @param {Change} change @returns {Change[]} */
  #comment({ op, layer, id = "", text, kind, start, end }) {
    const old = this.comments.get(id);
    if (text) this.comments.set(id, { id, text, kind, start, end });
    else this.comments.delete(id);
    return [{ op, layer, id, ...old }];
  }
}
