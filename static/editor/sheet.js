// The scrolling text. All of it is in the page, but only blocks near the viewport are drawn on.

/** @import { Extent } from "./types.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Store } from "./store.js" */
import { Block } from "./block.js";
import { bisect } from "./offsets.js";
import { Overlay } from "./overlay.js";
import { sceneOf } from "./scene.js";
import { ruler } from "./shapes.js";

// In pixels beyond the viewport.
const NEAR = 300;
// How much text stays in sight round the cursor.
const CONTEXT = 90;

export class Sheet {
  #store;
  #selection;
  #blocks;
  /** @type {Map<Block, Overlay>} */
  #overlays = new Map();
  #wordWidth;
  #drawMore;

  /**
   * @param {HTMLElement} scroller
   * @param {Store} store
   * @param {Selection} selection
   * @param {(block: Block) => SVGElement[]} drawMore What else lies behind a block's words.
   */
  constructor(scroller, store, selection, drawMore) {
    this.#drawMore = drawMore;
    this.scroller = scroller;
    this.#store = store;
    this.#selection = selection;
    this.#blocks = store.passage.blocks().map((stretch) => new Block(store.passage, stretch));
    const { fontSize, fontFamily } = getComputedStyle(scroller);
    this.#wordWidth = ruler(`${fontSize} ${fontFamily}`);
    scroller.scrollTop = 0;
    // Before anything is measured, so that the browser does not lay out its plain text for nothing.
    this.#overlays.set(this.#blocks[0], new Overlay(this.#blocks[0]));
    scroller.replaceChildren(...this.#blocks.map((block) => block.element));
    scroller.classList.toggle("textless", !store.passage.tokens.length);
  }

  paint() {
    const blocks = this.#blocks;
    const view = this.scroller.getBoundingClientRect();
    /** @param {number} n */
    const rect = (n) => blocks[n].element.getBoundingClientRect();
    const first = bisect(blocks.length, (n) => rect(n).bottom > view.top - NEAR);
    // Drawing changes a block's height, so where the next one lies is read after it.
    let past = first;
    while (past < blocks.length && rect(past).top < view.bottom + NEAR) this.#paint(blocks[past++]);
    const near = blocks.slice(first, past);
    for (const [block, overlay] of this.#overlays) {
      if (near.includes(block)) continue;
      overlay.remove();
      this.#overlays.delete(block);
    }
  }

  /** @param {Block} block */
  #paint(block) {
    const overlay = this.#overlays.get(block) ?? new Overlay(block);
    this.#overlays.set(block, overlay);
    const scene = sceneOf(this.#store, this.#selection, block);
    overlay.paint(scene, this.scroller.clientWidth, this.#wordWidth);
    overlay.highlight(this.#selection, this.#store.locked, this.#drawMore(block));
  }

  /** Where a token is in the window. Its block is drawn first. @param {number} token */
  locate(token) {
    const block = this.#blocks.find(({ past }) => token < past);
    if (block && !(this.#overlays.has(block) && block.lines.length)) this.#paint(block);
    const box = block?.boxes.get(token);
    if (!block || !box) return undefined;
    const { left, top } = block.element.getBoundingClientRect();
    const { line } = box;
    const height = line.above + line.bottom - line.top + line.below;
    const rect = new DOMRect(
      left + box.left,
      top + line.top - line.above,
      box.right - box.left,
      height,
    );
    return { rect, rtl: line.rtl };
  }

  /** Scrolls, if need be, to show a token. @param {number} token */
  reveal(token) {
    // A far jump lands among guessed heights, and needs a second look once they are drawn.
    for (let attempt = 0; attempt < 2; attempt++) {
      const rect = this.locate(token)?.rect;
      if (!rect) return;
      const view = this.scroller.getBoundingClientRect();
      const margin = Math.min(CONTEXT, view.height / 5);
      // Arcs may reach higher than the window, and it is the word that must be seen.
      const top = Math.max(rect.top, rect.bottom - view.height / 2);
      const shift = Math.min(
        top - view.top - margin,
        Math.max(0, rect.bottom + margin - view.bottom),
      );
      if (!shift) return;
      const isFar = Math.abs(shift) > view.height / 2;
      this.scroller.scrollTop += isFar ? top - view.top - view.height / 3 : shift;
      this.paint();
    }
  }

  /** The token on the line above or below. @param {number} token @param {number} direction */
  across(token, direction) {
    const from = this.locate(token)?.rect;
    let [best, least, top] = [token, Infinity, NaN];
    for (
      let next = token + direction, rect;
      from && (rect = this.locate(next)?.rect);
      next += direction
    ) {
      if (Math.abs(rect.top - (this.locate(token)?.rect.top ?? 0)) < 1) continue;
      if (Math.abs(rect.top - top) > 1) break;
      const distance = Math.abs(rect.left + rect.right - from.left - from.right);
      if (distance < least) [best, least] = [next, distance];
      top = rect.top;
    }
    return best;
  }

  /** The token at a point of the window. @param {number} x @param {number} y */
  tokenAt(x, y) {
    for (const block of this.#overlays.keys()) {
      const { left, top, bottom } = block.element.getBoundingClientRect();
      const near = y >= top && y < bottom ? block.tokenNear(x - left, y - top) : undefined;
      if (near && near.distance < 6) return near.token;
    }
    return undefined;
  }

  /** The offset of the caret's place at a point of the window. @param {number} x @param {number} y */
  offsetAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y);
    const block = this.#blocks.find(({ text }) => text.contains(caret?.offsetNode ?? null));
    return caret && block ? block.offsetOf(caret.offsetNode, caret.offset) : undefined;
  }

  /** The part of the text that the browser has selected. @returns {Extent | null} */
  selected() {
    const native = getSelection();
    if (!native?.rangeCount || native.isCollapsed) return null;
    const range = native.getRangeAt(0);
    const all = this.#blocks;
    const first = bisect(
      all.length,
      (n) => range.comparePoint(all[n].text, all[n].text.childNodes.length) >= 0,
    );
    const blocks = all.slice(
      first,
      bisect(all.length, (n) => range.comparePoint(all[n].text, 0) > 0),
    );
    if (!blocks.length) return null;
    const start = blocks[0].offsetOf(range.startContainer, range.startOffset);
    const end = blocks[blocks.length - 1].offsetOf(range.endContainer, range.endOffset);
    return start < end ? [start, end] : null;
  }
}
