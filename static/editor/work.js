// The person's annotation set. Changes apply here as they do on the server.

/** @import { Change, Layer, Payload, Relation, Span } from "./types.js" */

export class Work {
  #scheme;
  /** @type {Map<string, (string | null)[]>} */
  #tags = new Map();
  /** @type {Map<string, Map<string, Span | Relation>>} */
  #marks = new Map();
  /** @type {Map<string, string[]>} */
  #labels;
  /** @type {Map<string, Set<string>>} */
  #rejected = new Map();

  /** @param {Map<string, Layer>} scheme @param {Payload} payload */
  constructor(scheme, { annotations: [saved], tokens, rejected }) {
    this.#scheme = scheme;
    this.finished = saved?.finished ?? false;
    this.#labels = new Map(Object.entries(saved?.labels ?? {}));
    for (const { name, kind } of scheme.values()) {
      this.#rejected.set(name, new Set(Object.hasOwn(rejected, name) ? rejected[name] : []));
      if (kind === "token") this.#tags.set(name, saved?.tags?.[name] ?? tokens.map(() => null));
      const marks = saved?.spans?.[name] ?? saved?.relations?.[name] ?? [];
      this.#marks.set(name, new Map(marks.map((mark) => [mark.id, mark])));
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

  /** @param {string} layer */
  labels(layer) {
    return this.#labels.get(layer) ?? [];
  }

  /**
   * Applying a change twice is harmless: after a reload the server may already hold it.
   * @param {Change} change
   * @returns {Change[]} What undoes it.
   */
  apply(change) {
    const { layer } = change;
    const marks = this.#marks.get(layer);
    if (!marks) return [];
    switch (change.op) {
      case "add": {
        const { op, layer, ...mark } = change;
        marks.set(mark.id, mark);
        return [{ op: "delete", layer, id: mark.id }];
      }
      case "update": {
        const old = marks.get(change.id);
        if (!old) return [];
        marks.set(old.id, { ...old, label: change.label });
        return [{ ...change, label: old.label }];
      }
      case "delete": {
        const old = marks.get(change.id);
        if (!old) return [];
        marks.delete(old.id);
        const { confidence, ...kept } = old;
        return [{ op: "add", layer, ...kept }, ...this.#deleteRelationsOf(layer, old.id)];
      }
      case "tag": {
        const tags = this.tags(layer);
        /** @type {[number, string | null][]} */
        const old = change.tags.map(([token]) => [token, tags[token]]);
        for (const [token, tag] of change.tags) tags[token] = tag;
        return [{ op: "tag", layer, tags: old }];
      }
      case "label": {
        const old = this.labels(layer);
        this.#labels.set(layer, change.labels);
        return [{ op: "label", layer, labels: old }];
      }
      case "reject":
        this.rejected(change.layer).add(change.id);
        return [];
    }
  }

  /** @param {string} spanLayer @param {string} spanId */
  #deleteRelationsOf(spanLayer, spanId) {
    return [...this.#scheme.values()]
      .filter((layer) => layer.joins === spanLayer)
      .flatMap(({ name }) =>
        this.relations(name)
          .filter(({ source, target }) => source === spanId || target === spanId)
          .flatMap(({ id }) => this.apply({ op: "delete", layer: name, id })),
      );
  }
}
