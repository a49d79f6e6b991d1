// What one block shows, as plain data: a block is drawn again only when this changes.

/** @import { RelationMark, SpanMark } from "./types.js" */
/** @import { Stretch } from "./passage.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Store } from "./store.js" */
import { TOKENS, colourOf } from "./scheme.js";

/**
 * @typedef {{text: string, colour: string, suggested: boolean}} Tag
 * @typedef {object} Row A token layer, or the spelling of tokens that share a word.
 * @property {string} layer
 * @property {boolean} active
 * @property {(Tag | null)[]} tags From the block's first token on.
 *
 * @typedef {object} Scene
 * @property {Row[]} rows
 * @property {(SpanMark & {colour: string})[]} spans
 * @property {(RelationMark & {colour: string, symmetric: boolean})[]} relations
 * @property {boolean} keepsLane Whether each line has room for a span before it needs it.
 * @property {boolean} joinsTokens
 */

/** @param {Store} store @param {Selection} selection @param {Stretch} block @returns {Scene} */
export function sceneOf({ marks, work }, { shown, active }, { start, end, first, past }) {
  const tokens = Array.from({ length: past - first }, (_, n) => first + n);
  /** @param {string} kind */
  const layers = (kind) => shown.filter((layer) => layer.kind === kind);
  /** @param {{start: number}} at */
  const startsHere = (at) => at.start >= start && at.start < end;
  return {
    rows: layers("token").map((layer) => ({
      layer: layer.name,
      active: layer === active,
      tags: tokens.map((token) => {
        const own = work.tags(layer.name)[token];
        const text = own ?? marks.offeredTag(layer.name, token)?.label;
        return text ? { text, colour: colourOf(layer, text), suggested: !own } : null;
      }),
    })),
    spans: layers("span").flatMap((layer) =>
      marks
        .spans(layer.name)
        .filter((span) => span.start < end && span.end > start)
        .map((span) => ({ ...span, colour: colourOf(layer, span.label) })),
    ),
    relations: layers("relation").flatMap((layer) =>
      marks
        .relations(layer)
        .filter(({ source, target }) => startsHere(source) || startsHere(target))
        .map((mark) => ({
          ...mark,
          colour: colourOf(layer, mark.label),
          symmetric: !!layer.labels.get(mark.label)?.symmetric,
        })),
    ),
    // So that marking a span does not push the rest of the text down.
    keepsLane: layers("span").length > 0 && !layers("token").length,
    joinsTokens: shown.some((layer) => layer.joins === TOKENS),
  };
}
