// The words of a difference, cut wherever any version begins or ends. Every version is drawn on the
// same columns of one grid, so they line up.

/** @import { Extent } from "../types.js" */
/** @import { Passage } from "../passage.js" */
/** @import { Arc, Bar, Figure } from "./figures.js" */
import { isRightToLeft } from "../block.js";
import { coloured, html } from "../dom.js";
import { Floors } from "../shapes.js";

// In characters: the most that is shown on either side, and the least that long words shrink to.
const CONTEXT = 28;
const SHORTEST = 16;
// The grid's line at which the words begin: the key and the people come before them.
const FIRST_LINE = 3;

export class Columns {
  #passage;
  #cuts;
  #words;
  #isRtl;

  /** @param {Passage} passage @param {Figure[]} figures @param {number} room In characters. */
  constructor(passage, figures, room) {
    this.#passage = passage;
    const edges = figures.flatMap(({ bars }) => bars.flatMap(({ pieces }) => pieces.flat()));
    const cuts = [...new Set(edges)].sort((a, b) => a - b);
    const lengths = cuts.slice(1).map((cut, n) => cut - cuts[n]);
    /** @param {number} most */
    const width = (most) => lengths.reduce((sum, length) => sum + Math.min(length, most), 0);
    let most = Math.max(room, SHORTEST);
    while (most > SHORTEST && width(most) > room) most--;
    const context = Math.max(0, Math.min(CONTEXT, Math.floor((room - width(most)) / 2)));
    const [first, last] = [cuts[0], cuts[cuts.length - 1]];
    this.#cuts = cuts.length ? [-1, ...cuts, Infinity] : [];
    this.#words = cuts.length
      ? [
          this.#tail(0, first, context),
          ...lengths.map((_, n) => this.#middle(cuts[n], cuts[n + 1], most)),
          this.#head(last, passage.text.length, context),
        ]
      : [];
    this.#isRtl = isRightToLeft(this.#words.slice(1).join(""));
  }

  /** Each piece of text has two tracks, so that an arc can begin in its middle. */
  get tracks() {
    return Math.max(1, 2 * this.#words.length);
  }

  /** @param {number} start @param {number} end */
  #slice(start, end) {
    return this.#passage.text.slice(start, end).replace(/\s+/g, " ");
  }

  /** The first whole words of a stretch. @param {number} start @param {number} end @param {number} most */
  #head(start, end, most) {
    if (end - start <= most) return this.#slice(start, end);
    const cut = this.#passage.unitFrom(start + most, 1, "token")?.[0] ?? end;
    return this.#slice(start, cut > start ? Math.min(cut, start + most) : start + most);
  }

  /** Its last whole words. @param {number} start @param {number} end @param {number} most */
  #tail(start, end, most) {
    if (end - start <= most) return this.#slice(start, end);
    const cut = this.#passage.unitFrom(end - most, -1, "token")?.[1] ?? start;
    return this.#slice(cut < end ? Math.max(cut, end - most) : end - most, end);
  }

  /** @param {number} start @param {number} end @param {number} most */
  #middle(start, end, most) {
    if (end - start <= most) return this.#slice(start, end);
    const half = Math.floor(most / 2);
    return `${this.#head(start, end, half).trimEnd()} … ${this.#tail(start, end, half).trimStart()}`;
  }

  /** The tracks of some text, counted in reading order. @param {Extent} extent @returns {Extent} */
  #tracksOf([start, end]) {
    return [2 * this.#cuts.indexOf(start), 2 * this.#cuts.indexOf(end)];
  }

  /** @param {HTMLElement} element @param {Extent} tracks @param {number} row */
  #put(element, [from, to], row) {
    const [left, right] = this.#isRtl ? [this.tracks - to, this.tracks - from] : [from, to];
    element.style.gridArea = `${row} / ${FIRST_LINE + left} / auto / ${FIRST_LINE + right}`;
    element.dir = this.#isRtl ? "rtl" : "ltr";
    return element;
  }

  /** A version's arcs, words and bars, and the row that the words are in. @param {Figure} figure */
  draw({ bars, arcs }) {
    const row = arcs.length + 1;
    const lanes = new Floors();
    const words = this.#words.map((text, n) => {
      const at = this.#cuts[n];
      const covering = bars.find(({ pieces }) => pieces.some(([a, b]) => a <= at && at < b));
      const element = html("span", { class: covering ? "words marked" : "words" }, text);
      if (covering?.colour) coloured(element, covering.colour);
      return this.#put(element, [2 * n, 2 * n + 2], row);
    });
    const parts = [
      ...arcs.map((arc, n) => this.#arc(arc, n + 1)),
      ...words,
      ...bars.flatMap((bar) => this.#bar(bar, row, lanes)),
    ];
    for (const part of parts) part.ariaHidden = "true";
    return { parts, row, rows: row + lanes.count };
  }

  /** @param {Bar} bar @param {number} row @param {Floors} lanes */
  #bar({ caption, colour, pieces }, row, lanes) {
    /** @param {string} look @param {string} text */
    const drawn = (look, text) => {
      const chip = text ? html("b", { class: colour ? "chip" : "none", dir: "auto" }, text) : "";
      const element = html("span", { class: look }, chip);
      return colour ? coloured(element, colour) : element;
    };
    if (!pieces.length) return [this.#put(drawn("answer", caption), [0, 1], row)];
    const tracks = pieces.map((piece) => this.#tracksOf(piece));
    const lane = lanes.take(Math.min(...tracks.flat()), Math.max(...tracks.flat()));
    return tracks.map((at, n) => this.#put(drawn("under", n ? "" : caption), at, row + 1 + lane));
  }

  /** @param {Arc} arc @param {number} row */
  #arc({ from, to, caption, colour, points }, row) {
    const [source, target] = [from, to].map((end) => this.#tracksOf(end)[0] + 1);
    const side = target > source !== this.#isRtl ? "right" : "left";
    const look = source === target ? "root" : points ? side : "";
    const element = html("span", { class: `arc ${look}` }, html("b", { dir: "auto" }, caption));
    /** @type {Extent} */
    const tracks = [Math.min(source, target), Math.max(source, target)];
    return this.#put(coloured(element, colour), look === "root" ? this.#tracksOf(to) : tracks, row);
  }
}
