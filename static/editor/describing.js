// An edit in words, for the history and for a refusal.

/** @import { Change } from "./types.js" */
/** @import { Store } from "./store.js" */
import { counted, spelled } from "./dom.js";
import { clipped } from "./offsets.js";

/** Begins the id under which a curator's decision is kept, among gold's rejections. */
export const DECIDED = "decided:";

/**
 * @param {Store} store
 * @param {Change} change
 * @param {(layer: string, id: unknown) => Partial<Change> | undefined} find A mark as it then was.
 */
export function describe({ scheme, passage }, change, find) {
  const { op, layer, id, label, tags, labels, text, name, value } = change;
  const { kind, joins = "" } = scheme.get(layer) ?? {};
  /** @param {Partial<Change> | undefined} mark @returns {string} */
  const words = (mark) => {
    const { start = 0, end, fragments, source, target } = mark ?? {};
    if (end) return passage.quote({ start, end, fragments }, 28);
    return source === undefined ? "" : `${endWords(source)} → ${endWords(target)}`;
  };
  /** @param {unknown} end */
  const endWords = (end) => {
    if (typeof end !== "number") return words(find(joins, end));
    return passage.tokens[end] ? passage.quote(passage.tokenEnd(end), 28) : "a token";
  };
  if (op === "comment")
    return text ? `${change.kind ?? "comment"}: ${clipped(text, 60)}` : "deleted a comment";
  if (id?.startsWith(DECIDED) && op.endsWith("reject"))
    return `${op === "reject" ? "decided" : "reopened"} a difference in ${layer}`;
  if (op === "reject") return `rejected a suggestion in ${layer}`;
  if (op === "unreject") return `brought back a suggestion in ${layer}`;
  if (tags) {
    const [token, tag] = tags[0] ?? [];
    if (tags.length !== 1) return `changed ${counted(tags.length, "tag")} in ${layer}`;
    return tag ? `tagged ${endWords(token)} ${tag}` : `cleared the ${layer} of ${endWords(token)}`;
  }
  if (labels)
    return labels.length ? `set ${layer} to ${clipped(labels.join(", "), 60)}` : `cleared ${layer}`;
  if (kind === "document")
    return op === "add" ? `added ${label} to ${layer}` : `took ${label} off ${layer}`;
  if (kind === "chain") {
    if (op === "delete") return `took ${endWords(id)} out of its chain`;
    const { source, target } = change;
    return source === target
      ? `began a chain at ${endWords(source)}`
      : `chained ${endWords(source)} to ${endWords(target)}`;
  }
  const old = find(layer, id);
  if (op === "add")
    return `${change.origin === "accepted" ? "accepted" : "added"} ${label} ${words(change)}`;
  if (op === "delete") return `deleted ${old?.label ?? kind} ${words(old)}`;
  if (op === "attribute" && value === undefined) return `cleared ${name} of ${words(old)}`;
  if (value !== undefined) return `set ${name} of ${words(old)} to ${spelled(value)}`;
  return label
    ? `relabelled ${words(old)} as ${label}`
    : `changed ${words(old)} to ${words({ ...old, ...change })}`;
}
