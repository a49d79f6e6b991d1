// One stretch of the text in the page, and where its words are on screen.

/** @import { Extent, Line, Run } from "./types.js" */
/** @import { Passage, Stretch } from "./passage.js" */
import { html } from "./dom.js";
import { bisect } from "./offsets.js";

/** @typedef {Stretch & {element: HTMLElement}} Cell A token, or the tokens that share one word. */

const RIGHT_TO_LEFT =
  /^\P{L}*[\p{sc=Hebr}\p{sc=Arab}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}]/u;
// Longer tokens, such as addresses, may break across lines.
const LONGEST_UNBROKEN = 24;
// A guess at a block's height, which stands in until it has been laid out.
const PIXELS_PER_CHARACTER = 0.45;

/** Whether its first letter is written from right to left. @param {string} text */
export function isRightToLeft(text) {
  return RIGHT_TO_LEFT.test(text);
}

/**
 * Whether a cell is a word in its line's direction. A strut on any other can split it in two.
 * @param {Cell} cell
 * @param {Line} line
 */
function runsWith({ element }, { rtl }) {
  const word = element.textContent ?? "";
  return /\p{L}$/u.test(word) && RIGHT_TO_LEFT.test(word) === rtl;
}

export class Block {
  /** @type {Cell[]} */
  cells = [];
  /** @type {Line[]} */
  lines = [];
  /** Where each of the block's tokens is. @type {Map<number, Run>} */
  boxes = new Map();
  width = 0;
  /**
   * Each text node in order, with the cell that it fills.
   * @type {{start: number, node: Text, cell?: Cell}[]}
   */
  #nodes = [];
  /**
   * For each line, a rectangle of a cell on it, and the cell that can hold the line open.
   * @type {{cell: Cell, rect: number, host?: Cell}[]}
   */
  #probes = [];

  /** @param {Passage} passage @param {Stretch} stretch */
  constructor(passage, { start, end, first, past }) {
    this.passage = passage;
    this.start = start;
    this.end = end;
    this.first = first;
    this.past = past;
    this.text = html("div", { class: "text" }, passage.text.slice(start, end));
    this.element = html("div", { class: "block" }, this.text);
    this.element.style.containIntrinsicBlockSize = `auto ${(end - start) * PIXELS_PER_CHARACTER}px`;
  }

  /**
   * Wraps each token in an element. Most blocks of a long document are never near enough to need
   * it.
   */
  wake() {
    if (this.#nodes.length) return;
    const { tokens, text } = this.passage;
    let done = this.start;
    /** @param {number} end @param {number} first @param {number} past */
    const append = (end, first, past) => {
      if (end <= done) return;
      const [start, node] = [done, new Text(text.slice(done, end))];
      done = end;
      if (first === past && !node.data.trim()) return void this.#nodes.push({ start, node });
      const element = html("span", end - start > LONGEST_UNBROKEN ? { class: "long" } : {}, node);
      const cell = { start, end, first, past, element };
      this.cells.push(cell);
      this.#nodes.push({ start, node, cell });
    };
    for (let first = this.first, past = first + 1; first < this.past; first = past++) {
      let end = tokens[first][1];
      while (past < this.past && tokens[past][0] < end) end = Math.max(end, tokens[past++][1]);
      append(tokens[first][0], first, first);
      append(end, first, past);
    }
    append(this.end, this.past, this.past);
    this.text.replaceChildren(...this.#nodes.map(({ node, cell }) => cell?.element ?? node));
  }

  /** Reads where the browser broke the lines and put each token. */
  measure() {
    const origin = this.element.getBoundingClientRect();
    this.width = origin.width;
    [this.lines, this.#probes] = [[], []];
    this.boxes.clear();
    for (const cell of this.cells) {
      const rects = cell.element.getClientRects();
      /** @type {Run | undefined} */
      let box;
      for (let n = 0; n < rects.length; n++) {
        const [left, right] = [rects[n].left - origin.left, rects[n].right - origin.left];
        const [top, bottom] = [rects[n].top - origin.top, rects[n].bottom - origin.top];
        let line = this.lines.at(-1);
        if (!line || (top + bottom) / 2 > line.bottom) {
          line = { top, bottom, left, right, rtl: this.#isRtl(cell.start), above: 0, below: 0 };
          this.lines.push(line);
          this.#probes.push({ cell, rect: n });
        }
        line.left = Math.min(line.left, left);
        line.right = Math.max(line.right, right);
        const probe = this.#probes[this.#probes.length - 1];
        if (n === rects.length - 1 && !(probe.host && runsWith(probe.host, line)))
          probe.host = cell;
        // A token of mixed directions comes in pieces, and its tag goes under the widest.
        const isWider = box?.line === line && right - left > box.right - box.left;
        if (!box || isWider) this.#share(cell, (box = { line, left, right }));
      }
    }
  }

  /** Divides a cell's box among its tokens. @param {Cell} cell @param {Run} box */
  #share({ first, past }, { line, left, right }) {
    const width = (right - left) / (past - first);
    for (let token = first; token < past; token++) {
      const from = left + width * (line.rtl ? past - 1 - token : token - first);
      this.boxes.set(token, { line, left: from, right: from + width });
    }
  }

  /** A paragraph runs the way that its first letter does. @param {number} offset */
  #isRtl(offset) {
    const { text } = this.passage;
    const before = text.slice(this.start, offset);
    return RIGHT_TO_LEFT.test(
      before.slice(before.lastIndexOf("\n") + 1) + text.slice(offset, this.end),
    );
  }

  /** Whether the character at `offset` is written from right to left. @param {number} offset */
  isRtlAt(offset) {
    const character = this.passage.text.slice(offset, offset + 1);
    if (/\p{N}/u.test(character)) return false;
    return /\p{L}/u.test(character) ? RIGHT_TO_LEFT.test(character) : this.#isRtl(offset);
  }

  /** Opens each line by its `above` and `below`. Line breaks stay where they are. */
  space() {
    const hosts = new Set(this.#probes.map(({ host }) => host?.element));
    for (const old of this.text.querySelectorAll(".strut")) {
      if (!hosts.has(/** @type {HTMLElement} */ (old))) old.classList.remove("strut");
    }
    this.lines.forEach(({ top, bottom, above, below }, n) => {
      const host = this.#probes[n].host?.element;
      host?.classList.add("strut");
      host?.style.setProperty("--height", `${Math.round(bottom - top) + above + below}px`);
      host?.style.setProperty("--rise", `${(above - below) / 2}px`);
    });
    const origin = this.element.getBoundingClientRect();
    this.lines.forEach((line, n) => {
      const { top, bottom } = this.#probes[n].cell.element.getClientRects()[this.#probes[n].rect];
      [line.top, line.bottom] = [top - origin.top, bottom - origin.top];
    });
  }

  /** The line whose room holds the height `y`, or the nearest. @param {number} y */
  #lineAt(y) {
    const { lines } = this;
    return lines[bisect(lines.length - 1, (n) => lines[n].bottom + lines[n].below > y)];
  }

  /**
   * Where the part of `extent` that is in this block lies. Mixed directions can split a line.
   * @param {Extent} extent
   */
  runs(extent) {
    const [start, end] = [Math.max(extent[0], this.start), Math.min(extent[1], this.end)];
    if (start >= end || !this.lines.length) return [];
    const { text } = this.passage;
    const nodes = this.#nodes;
    const from = nodes[bisect(nodes.length, (n) => nodes[n].start > start) - 1];
    const to = nodes[bisect(nodes.length, (n) => nodes[n].start >= end) - 1];
    const range = new Range();
    if (from.cell?.start === start) range.setStartBefore(from.cell.element);
    else range.setStart(from.node, text.domOffset(from.start, start));
    if (to.cell?.end === end) range.setEndAfter(to.cell.element);
    else range.setEnd(to.node, text.domOffset(to.start, end));

    const origin = this.element.getBoundingClientRect();
    const pieces = Array.from(range.getClientRects(), ({ top, bottom, left, right }) => {
      const line = this.#lineAt((top + bottom) / 2 - origin.top);
      left = Math.max(left - origin.left, line.left);
      return { line, left, right: Math.min(right - origin.left, line.right) };
    });
    pieces.sort((a, b) => a.line.top - b.line.top || a.left - b.left);
    /** @type {Run[]} */
    const runs = [];
    for (const piece of pieces.filter(({ left, right }) => right > left)) {
      const last = runs.at(-1);
      if (last?.line !== piece.line || piece.left > last.right + 1) runs.push(piece);
      else last.right = Math.max(last.right, piece.right);
    }
    return runs;
  }

  /**
   * The token nearest a point of the block, and how far to its side the point is.
   * @param {number} x
   * @param {number} y
   */
  tokenNear(x, y) {
    const line = this.#lineAt(y);
    let nearest;
    for (const [token, box] of this.boxes) {
      const distance = Math.max(box.left - x, x - box.right, 0);
      if (box.line === line && distance < (nearest?.distance ?? Infinity))
        nearest = { token, distance };
    }
    return nearest;
  }

  /** The offset of a DOM position in this block. @param {Node} node @param {number} offset */
  offsetOf(node, offset) {
    const range = new Range();
    range.selectNodeContents(this.text);
    const side = range.comparePoint(node, offset);
    if (side) return side < 0 ? this.start : this.end;
    range.setEnd(node, offset);
    return this.passage.text.endOf(this.start, range);
  }
}
