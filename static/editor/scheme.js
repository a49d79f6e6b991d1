// The scheme with its defaults, colours and keys filled in, and the questions asked of it.

/** @import { End, Label, Layer, PublicLayer } from "./types.js" */

/** What a relation layer joins when its ends are tokens. */
export const TOKENS = "tokens";

// From Okabe and Ito's and Paul Tol's palettes, which stay apart under colour blindness.
const PALETTE = "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #7a5cc6 #999933".split(" ");
export const GREY = "#808891";
// Past this many labels, keys are harder to remember than names.
const MOST_KEYED = 20;

/** The layers by name. @param {PublicLayer[]} layers */
export function readScheme(layers) {
  return new Map(layers.map((layer) => [layer.name, readLayer(layer)]));
}

/** @param {Partial<Label> & {name: string}} given @returns {Label} */
export function readLabel(given) {
  return {
    ...{ description: "", example: "", colour: "", key: "" },
    ...{ sources: [], targets: [], symmetric: false, retired: false },
    ...given,
  };
}

/** @param {PublicLayer} given @returns {Layer} */
function readLayer(given) {
  const labels = (given.labels ?? []).map((one) =>
    readLabel(typeof one === "string" ? { name: one } : one),
  );
  /** @type {Layer} */
  const layer = {
    ...{ description: "", joins: "", unit: "token", free_text: false, multiple: false },
    ...{ scale: "nominal", minimum: given.scale === "ratio" ? 0 : -Infinity, maximum: Infinity },
    ...{ attributes: [], overlap: "any", tree: "", graph: false, required: false, retired: false },
    ...given,
    labels: new Map(labels.map((label) => [label.name, label])),
    offered: labels.filter((label) => !label.retired),
  };
  // The points of a scale differ in degree, not in kind, so they share a colour.
  giveColours(labels, layer.scale === "nominal" ? PALETTE : PALETTE.slice(0, 1));
  // A retired label's key is not passed on, since people will still press it.
  if (!isTyped(layer)) giveKeys(labels.length > MOST_KEYED ? layer.offered : labels);
  for (const label of labels) if (label.retired) label.key = "";
  return layer;
}

/** @param {number} index */
export function nthColour(index) {
  return PALETTE[index % PALETTE.length];
}

/** @param {Label[]} labels @param {string[]} palette */
function giveColours(labels, palette) {
  const taken = new Set(labels.map((label) => label.colour.toLowerCase()));
  const free = palette.filter((colour) => !taken.has(colour));
  const colours = free.length ? free : palette;
  /** @type {Map<string, string>} */
  const families = new Map();
  for (const label of labels.filter((label) => !label.colour)) {
    // In a large tag set an initial is a family (NN, NNS, NNP), and shares one colour.
    const family =
      labels.length > MOST_KEYED ? (/^\p{L}/u.exec(label.name)?.[0] ?? "") : label.name;
    label.colour =
      families.get(family) ?? (family ? colours[families.size % colours.length] : GREY);
    families.set(family, label.colour);
  }
}

/** @param {Label[]} labels */
function giveKeys(labels) {
  const taken = new Set(labels.map((label) => label.key.toLowerCase()));
  /** @type {((name: string) => string)[]} */
  const wishes = [
    // The form for a new label asks about one that has no name yet.
    (name) => name.slice(0, 1),
    (name) => `${name}1234567890abcdefghijklmnopqrstuvwxyz`,
  ];
  // Short names choose first, so that the rating 1 has its own digit before 10 asks for it.
  const byLength = labels.toSorted((a, b) => Number(a.name.length > 1) - Number(b.name.length > 1));
  for (const wish of wishes) {
    for (const label of byLength.filter((label) => !label.key)) {
      const keys = wish(label.name)
        .toLowerCase()
        .match(/[a-z0-9]/g);
      label.key = keys?.find((key) => !taken.has(key)) ?? "";
      taken.add(label.key);
    }
  }
}

/**
 * Says which keys stand for another label than they did.
 * @param {Map<string, Layer>} before
 * @param {Map<string, Layer>} now
 */
export function movedKeys(before, now) {
  const moved = [...now.values()].flatMap(({ name: layer, offered }) =>
    offered.filter(({ key, name }) =>
      before.get(layer)?.offered.some((old) => key && old.key === key && old.name !== name),
    ),
  );
  const list = moved.map(({ key, name }) => `${key} is now ${name}`).join(", ");
  return list && `Mind the keys: ${list}.`;
}

/** Whether labels are chosen by typing their names. @param {Layer} layer */
export function isTyped(layer) {
  return layer.kind === "token" || layer.offered.length > MOST_KEYED;
}

/** @param {Layer} layer */
export function isNumber({ kind, free_text, scale }) {
  return kind === "document" && free_text && (scale === "interval" || scale === "ratio");
}

/** The attributes that a mark with this label has. @param {Layer} layer @param {string} label */
export function attributesOf(layer, label) {
  return layer.attributes.filter(({ labels }) => !labels?.length || labels.includes(label));
}

/** Whether the layer is worked on with the token cursor. @param {Layer} layer */
export function isOnTokens(layer) {
  return layer.kind === "token" || layer.joins === TOKENS;
}

/** @param {Layer} layer @param {string} label */
export function colourOf(layer, label) {
  return layer.labels.get(label)?.colour ?? GREY;
}

/**
 * Whether a relation with `label` may join these ends.
 * @param {Label} label
 * @param {End} source
 * @param {End} target
 */
export function mayJoin(label, source, target) {
  if (source.kind === "token" || target.kind === "token") return true;
  /** @param {string} from @param {string} to */
  const fits = (from, to) =>
    (!label.sources.length || label.sources.includes(from)) &&
    (!label.targets.length || label.targets.includes(to));
  const allowed =
    fits(source.label, target.label) || (label.symmetric && fits(target.label, source.label));
  return allowed && source.key !== target.key;
}

/**
 * The labels that a relation between these ends may have.
 * @param {Layer} layer
 * @param {End} source
 * @param {End} target
 */
export function labelsBetween(layer, source, target) {
  return layer.offered.filter((label) => mayJoin(label, source, target));
}

/** The labels that fit what was typed, best first. @param {Label[]} labels @param {string} typed */
export function matching(labels, typed) {
  if (!typed) return labels;
  const wanted = typed.toLowerCase();
  /** @param {Label} label */
  const rank = ({ name, description, example }) =>
    [
      name === typed,
      name.toLowerCase().startsWith(wanted),
      ` ${description}`.toLowerCase().includes(` ${wanted}`),
      name.toLowerCase().includes(wanted),
      example.toLowerCase().includes(`[${wanted}`),
    ].indexOf(true);
  const ranked = labels.map((label) => ({ label, rank: rank(label) }));
  // A letter or two begins a name. It would match most descriptions as well.
  const isName = typed.length < 3 && ranked.some(({ rank }) => rank === 0 || rank === 1);
  // The sooner a description gets to the words, the more it is about them.
  /** @param {{label: Label, rank: number}} one */
  const distance = ({ label, rank }) =>
    rank === 2 ? label.description.toLowerCase().indexOf(wanted) : label.name.length;
  return ranked
    .filter(({ rank }) => rank >= 0 && (rank <= 1 || !isName))
    .sort((a, b) => a.rank - b.rank || distance(a) - distance(b))
    .map(({ label }) => label);
}
