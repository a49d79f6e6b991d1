// The drawing that belongs to a block near the viewport: one SVG behind its text, one in front.

/** @import { Extent } from "./types.js" */
/** @import { Block } from "./block.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Selection } from "./selection.js" */
import { Arcs } from "./arcs.js";
import { svg } from "./dom.js";
import { Lanes } from "./lanes.js";
import { fragmentsOf } from "./passage.js";
import { LABEL_FONT, drawBox } from "./shapes.js";
import { Tags } from "./tags.js";

// Half the least gap between one line's drawing and the next one's.
const BREATH = 3;

export class Overlay {
  #block;
  #behind = svg("svg", { class: "behind", "aria-hidden": "true" });
  #front = svg("svg", { class: "front", "aria-hidden": "true" });
  #selected = svg("g");
  #handles = svg("g");
  #painted = "";
  /** @type {Tags | undefined} */
  #tags;

  /** @param {Block} block */
  constructor(block) {
    this.#block = block;
    this.#front.style.font = LABEL_FONT;
    block.wake();
    block.element.classList.add("near");
    block.element.append(this.#behind, this.#front);
  }

  /** The block keeps its spacing, so that the page does not change height. */
  remove() {
    this.#behind.remove();
    this.#front.remove();
    this.#block.element.classList.remove("near");
  }

  /** @param {Scene} scene @param {number} width @param {(text: string) => number} wordWidth */
  paint(scene, width, wordWidth) {
    const signature = JSON.stringify([scene, width]);
    if (signature === this.#painted) return;
    this.#painted = signature;

    const block = this.#block;
    const tags = (this.#tags = new Tags(block, scene));
    tags.pad(wordWidth);
    block.measure();
    const lanes = new Lanes(block, scene);
    const arcs = new Arcs(block, scene, lanes.anchors);
    for (const line of block.lines) {
      line.above = BREATH * (scene.rows.length ? 2 : 1) + arcs.height(line);
      line.below = BREATH + tags.depth(line) + lanes.depth(line);
    }
    block.space();

    this.#behind.replaceChildren(...lanes.drawTints(tags), this.#selected);
    this.#front.replaceChildren(...tags.draw(), ...lanes.drawBars(tags), ...arcs.draw());
    // Labels go over every wire, so each is lifted into a last copy of its arc's group.
    for (const label of this.#front.querySelectorAll(".relation > .label")) {
      const group = /** @type {Element} */ (label.parentNode?.cloneNode());
      this.#front.appendChild(group).append(label);
    }
    this.#front.append(this.#handles);
  }

  /**
   * Shows the cursor, the selected text and the selected marks.
   * @param {Selection} selection
   * @param {boolean} locked
   * @param {SVGElement[]} under What lies behind them.
   */
  highlight({ pieces, isOnToken, cursor, linking, mark, chain, active }, locked, under) {
    const block = this.#block;
    /** @param {number | false} token @param {string} name */
    const tokenBox = (token, name) => {
      const box = token !== false && block.boxes.get(token);
      return box ? [drawBox(box, name, this.#tags?.depth(box.line))] : [];
    };
    this.#selected.replaceChildren(
      ...under,
      ...pieces.flatMap((piece) => block.runs(piece)).map((run) => drawBox(run, "selected")),
      ...tokenBox(linking?.from.kind === "token" && linking.from.id, "source"),
      ...tokenBox(isOnToken && cursor, "cursor"),
    );
    // In a chain layer a drag from a mention's edge selects the mention within it.
    const isStill = locked || linking || active?.kind === "chain";
    const resizable = mark?.kind === "span" && !isStill ? fragmentsOf(mark) : [];
    this.#handles.replaceChildren(...resizable.flatMap((piece, n) => this.#drawHandles(piece, n)));
    const related =
      mark?.kind === "relation" ? [mark.source, mark.target] : (chain?.mentions ?? []);
    const ends = new Set([linking?.from, ...related].map((end) => end?.key));
    for (const group of block.element.querySelectorAll(".mark")) {
      const key = group.getAttribute("data-key") ?? "";
      group.classList.toggle("picked", key === mark?.key);
      group.classList.toggle("end", ends.has(key));
    }
  }

  /** What is dragged to move the ends of a span's nth piece. @param {Extent} piece @param {number} n */
  #drawHandles([start, end], n) {
    const block = this.#block;
    return [start, end - 1].flatMap((point, side) => {
      const [run] = block.runs([point, point + 1]);
      if (!run) return [];
      const isRtl = block.isRtlAt(point);
      const outwards = isRtl === !side ? 1 : -1;
      const x = (outwards > 0 ? run.right : run.left) + outwards;
      const { top, bottom } = run.line;
      const d = `M${x} ${top}V${bottom}`;
      const shapes = [
        // It lies outside the words, where no selection of them begins.
        svg("path", {
          class: "grip",
          d: `M${x + 3 * outwards} ${bottom}V${top - 2}h${-9 * outwards}`,
        }),
        svg("path", { d }),
        svg("circle", { cx: x, cy: top, r: 3 }),
      ];
      return svg("g", { class: "handle", "data-piece": n, "data-side": side }, ...shapes);
    });
  }
}
