// The scheme's constraints, checked before an edit is made so that the reason comes at once. The
// server has the last word.

/** @import { Attribute, End, Extent, Layer, Mark, RelationMark, Value, Values } from "./types.js" */
/** @import { Store } from "./store.js" */
import { fragmentsOf } from "./passage.js";
import { attributesOf } from "./scheme.js";

/** @typedef {{start: number, end: number, fragments?: Extent[]}} Place */

/** @param {Place} inner @param {Place} outer */
function isWithin(inner, outer) {
  return fragmentsOf(inner).every(([start, end]) =>
    fragmentsOf(outer).some(([first, past]) => first <= start && end <= past),
  );
}

/** @param {Place} one @param {Place} other */
export function shareText(one, other) {
  return (
    one.start < other.end &&
    one.end > other.start &&
    fragmentsOf(one).some(([start, end]) =>
      fragmentsOf(other).some(([first, past]) => start < past && end > first),
    )
  );
}

/** Whether the layer forbids two spans there. @param {Layer} layer @param {Place} one @param {Place} other */
export function clash({ overlap }, one, other) {
  if (overlap === "any" || !shareText(one, other)) return false;
  return overlap === "none" || !(isWithin(one, other) || isWithin(other, one));
}

/**
 * Why a span cannot lie at `place`.
 * @param {Pick<Store, "work" | "passage">} store
 * @param {Layer} layer
 * @param {Place} place
 * @param {string} [id] The span that would move there.
 */
export function overlapObjection({ work, passage }, layer, place, id) {
  const spans = layer.overlap === "any" ? [] : work.spans(layer.name);
  const other = spans.find((span) => span.id !== id && clash(layer, place, span));
  const rule = layer.overlap === "nested" ? "may nest but not cross" : "may not overlap";
  return (
    other && `Spans in “${layer.name}” ${rule}, and that runs into ${passage.quote(other, 32)}.`
  );
}

/** A relation's parent and child. @template T @param {Layer} layer @param {{source: T, target: T}} ends */
export function parentAndChild({ tree }, { source, target }) {
  return tree === "to_root" ? [target, source] : [source, target];
}

/** The person's relation from each child to its parent, by key. @param {Store} store @param {Layer} layer */
export function ways({ marks }, layer) {
  const own = marks.relations(layer).filter(({ model }) => !model);
  return new Map(own.map((mark) => [parentAndChild(layer, mark)[1].key, mark]));
}

/**
 * Why a tree cannot have this relation, even in place of the one that its child has.
 * @param {Store} store
 * @param {Layer} layer
 * @param {{source: End, target: End}} ends
 * @param {Map<string, RelationMark>} up
 */
export function treeObjection({ passage }, layer, ends, up) {
  const [parent, child] = parentAndChild(layer, ends);
  if (parent.key === child.key) return "";
  const [above, below] = [passage.quote(parent, 32), passage.quote(child, 32)];
  if (parent.kind === "token" && child.kind === "token") {
    const isApart = passage.sentenceOf(parent.id) !== passage.sentenceOf(child.id);
    if (isApart) return `${above} and ${below} are in different sentences.`;
  }
  const passed = new Set();
  for (let way = up.get(parent.key); way && !passed.has(way);) {
    passed.add(way);
    const [next] = parentAndChild(layer, way);
    if (next.key === child.key) return `${above} hangs from ${below}, so that would make a cycle.`;
    way = up.get(next.key);
  }
  return "";
}

/** @param {Attribute} attribute @param {Value} value */
function fits({ kind, choices }, value) {
  if (kind === "choice") return !!choices?.some((choice) => choice === value);
  return typeof value === { yes_no: "boolean", number: "number", text: "string" }[kind];
}

/**
 * Those of a mark's values that a new mark with `label` may have.
 * @param {Layer} layer
 * @param {Mark} mark
 * @param {string} label
 * @returns {Values | undefined}
 */
export function allowedValues(layer, { attributes }, label) {
  if (!attributes || !layer.attributes.length) return attributes;
  const allowed = attributesOf(layer, label).filter((one) => fits(one, attributes[one.name]));
  return Object.fromEntries(allowed.map(({ name }) => [name, attributes[name]]));
}
