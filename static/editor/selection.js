// Where the person is: the active layer, the token cursor, and the selected text or mark.

/** @import { End, Extent, Layer, Mark, SpanMark } from "./types.js" */
/** @import { Store } from "./store.js" */
import { withStorage } from "./outbox.js";
import { TOKENS, isOnTokens, labelsBetween } from "./scheme.js";

/** With many layers on tokens, only the first is shown at the start. @param {Layer[]} layers */
function hiddenAtFirst(layers) {
  const onTokens = layers.filter(isOnTokens);
  return onTokens.slice(1).map((layer) => layer.name);
}

export class Selection {
  /** A token. It follows whatever is selected, so every move starts from here. */
  cursor = 0;
  /** The label that every new selection in the active layer gets. */
  sticky = "";
  /** The relation being drawn. @type {{layer: Layer, source: End} | null} */
  linking = null;
  /**
   * The fixed and the moving end of the selected text.
   * @type {{anchor: Extent, head: Extent} | null}
   */
  #text = null;
  /** @type {Mark | null} */
  #picked = null;
  #store;
  #storageName;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#storageName = `spanwise-layers ${store.payload.project}`;
    this.layers = [...store.scheme.values()];
    const saved = withStorage((storage) => JSON.parse(storage.getItem(this.#storageName) ?? ""));
    /** The layer being worked on. A project may have none. @type {Layer | undefined} */
    this.active = store.scheme.get(saved?.active) ?? this.layers[0];
    /** @type {Set<string>} */
    this.hidden = new Set(saved?.hidden ?? hiddenAtFirst(this.layers));
    if (this.active?.kind === "token") {
      this.cursor = Math.max(store.work.tags(this.active.name).indexOf(null), 0);
    }
  }

  /** The selected text. @returns {Extent | null} */
  get extent() {
    if (!this.#text) return null;
    const { anchor, head } = this.#text;
    return [Math.min(anchor[0], head[0]), Math.max(anchor[1], head[1])];
  }

  /** The selected mark as it now is, if it is still there. */
  get mark() {
    const picked = this.#picked;
    if (!picked) return undefined;
    return this.#store.marks.of(this.#store.layer(picked.layer)).find((m) => m.key === picked.key);
  }

  /** The layer whose labels the keys now stand for. */
  get keyed() {
    const { mark } = this;
    return this.linking?.layer ?? (mark ? this.#store.layer(mark.layer) : this.active);
  }

  /** Whether the token under the cursor is what is selected. */
  get isOnToken() {
    const hasTokens = this.#store.passage.tokens.length > 0;
    return hasTokens && !!this.active && isOnTokens(this.active) && !this.mark;
  }

  /** The token or span at which a relation would now start or end. @returns {End | undefined} */
  get end() {
    if (this.isOnToken) return this.#store.passage.tokenEnd(this.cursor);
    const { mark, active } = this;
    if (mark) return mark.kind === "span" ? mark : undefined;
    const token = this.#store.passage.tokens[this.cursor];
    return this.#store.marks
      .spans(active?.joins || (active?.kind === "span" ? active.name : ""))
      .findLast(({ start, end }) => token && start < token[1] && end > token[0]);
  }

  /** The active layer always shows, and so do the spans that it joins. */
  get shown() {
    const needed = [this.active?.name, this.active?.joins];
    const wanted = this.layers.filter(
      ({ name }) => needed.includes(name) || !this.hidden.has(name),
    );
    return wanted.filter(
      ({ joins }) => !joins || joins === TOKENS || wanted.some(({ name }) => name === joins),
    );
  }

  /** The layer of a relation that starts at `end`. @param {End} end */
  layerFrom(end) {
    const joins = end.kind === "span" ? end.layer : TOKENS;
    if (this.active?.joins === joins) return this.active;
    return end.kind === "span" ? this.shown.find((layer) => layer.joins === joins) : undefined;
  }

  /** @param {Layer} layer */
  activate(layer) {
    if (layer === this.active) return;
    const { extent } = this;
    this.active = layer;
    this.sticky = "";
    this.linking = null;
    this.clear();
    if (extent && layer.kind === "span") this.select(extent);
    this.#remember();
  }

  /** @param {number} direction */
  activateNext(direction) {
    const { layers, active } = this;
    if (active)
      this.activate(layers[(layers.indexOf(active) + direction + layers.length) % layers.length]);
  }

  /** @param {Layer} layer */
  toggleShown(layer) {
    if (this.shown.includes(layer)) {
      this.hidden.add(layer.name);
      /** @param {Layer} other */
      const isApart = (other) => other !== layer && other.joins !== layer.name;
      const other = this.shown.find(isApart) ?? this.layers.find(isApart);
      if (other && this.active && !isApart(this.active)) this.activate(other);
      this.clear();
    } else {
      this.hidden.delete(layer.name);
      this.hidden.delete(layer.joins);
    }
    this.#remember();
  }

  #remember() {
    const view = JSON.stringify({ active: this.active?.name, hidden: [...this.hidden] });
    withStorage((storage) => storage.setItem(this.#storageName, view));
  }

  clear() {
    this.#text = this.#picked = null;
  }

  /** Lets go of one thing: the relation being drawn, the selection, or the sticky label. */
  escape() {
    if (this.linking) this.linking = null;
    else if (this.#text || this.mark) this.clear();
    else this.sticky = "";
  }

  /** @param {Mark} mark */
  pick(mark) {
    this.clear();
    this.#picked = mark;
    this.cursor = this.#store.passage.tokenAt(mark.start);
  }

  /**
   * Selects text, in the span layer nearest to hand. Returns whether there is one.
   * @param {Extent} extent
   */
  select(extent) {
    const spanLayers = this.shown.filter(({ kind }) => kind === "span");
    const near = [this.active?.name, this.active?.joins];
    const layer = spanLayers.find(({ name }) => near.includes(name)) ?? spanLayers[0];
    if (!layer) return false;
    this.activate(layer);
    this.clear();
    const { passage } = this.#store;
    const snapped = passage.snap(extent, layer.unit);
    const anchor = snapped && passage.unitFrom(snapped[0], 1, layer.unit);
    const head = snapped && passage.unitFrom(snapped[1], -1, layer.unit);
    if (anchor && head) this.#selectUnits(anchor, head);
    return true;
  }

  /** @param {Extent} anchor @param {Extent} head */
  #selectUnits(anchor, head) {
    this.#picked = null;
    this.#text = { anchor, head };
    this.cursor = this.#store.passage.tokenAt(head[0]);
  }

  /**
   * Puts the cursor on a token. In a span layer that selects it, or extends to it.
   * @param {number} token
   */
  moveTo(token, extend = false) {
    const { tokens } = this.#store.passage;
    if (!tokens.length) return;
    const before = this.#text?.anchor ?? tokens[this.cursor];
    const cursor = Math.max(0, Math.min(token, tokens.length - 1));
    this.clear();
    if (this.active?.kind === "span") {
      this.select(tokens[cursor]);
      const anchor = extend && this.#store.passage.snap(before, this.active.unit);
      if (anchor && this.#text) this.#text.anchor = anchor;
    }
    this.cursor = cursor;
  }

  /** Moves by one token, span or unit of text. @param {number} direction */
  step(direction, extend = false) {
    const { active, linking } = this;
    const { passage, marks } = this.#store;
    if (!active || !passage.tokens.length) return;
    if (isOnTokens(active)) return this.moveTo(this.cursor + direction);
    if (linking || active.kind === "relation") {
      /** @param {SpanMark} span */
      const fits = (span) =>
        !linking || labelsBetween(linking.layer, linking.source, span).length > 0;
      return this.#pickNext(marks.spans((linking?.layer ?? active).joins), direction, fits);
    }
    if (active.kind !== "span") return;
    const text = this.#text;
    const from = text ? text.head[direction > 0 ? 1 : 0] : passage.tokens[this.cursor][0];
    const head = passage.unitFrom(from, text ? direction : 1, active.unit);
    if (head) this.#selectUnits(extend && text ? text.anchor : head, head);
  }

  /**
   * Moves to the next annotation or suggestion, or to the next untagged token.
   * @param {number} direction
   */
  jump(direction) {
    const { active } = this;
    if (this.linking) return this.step(direction);
    if (!active) return;
    if (active.kind !== "token") return this.#pickNext(this.#store.marks.of(active), direction);
    const tags = this.#store.work.tags(active.name);
    for (let distance = 1; distance <= tags.length; distance++) {
      const token = (this.cursor + direction * distance + tags.length) % tags.length;
      if (!tags[token]) return this.moveTo(token);
    }
  }

  /** @param {Layer} layer */
  jumpToSuggestion(layer) {
    this.#pickNext(this.#store.marks.of(layer), 1, (mark) => !!mark.model);
  }

  /**
   * Picks the next of `marks` that `fits`, going round at the end of the text.
   * @template {Mark} M
   * @param {M[]} marks
   * @param {number} direction
   * @param {(mark: M) => boolean} [fits]
   */
  #pickNext(marks, direction, fits = () => true) {
    const offset = this.#store.passage.tokens[this.cursor]?.[0] ?? 0;
    const current = marks.findIndex(({ key }) => key === this.#picked?.key);
    const ahead = marks.filter(({ start }) => start < offset).length;
    const first = current >= 0 ? current + direction : ahead + Math.min(direction, 0);
    for (let distance = 0; distance < marks.length; distance++) {
      const mark = marks[(first + direction * distance + marks.length) % marks.length];
      if (fits(mark)) return this.pick(mark);
    }
  }
}
