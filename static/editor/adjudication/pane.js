// The pane under the text: how far the curator is, and each version of the current difference.

/** @import { Adjudication } from "./view.js" */
/** @import { Figure } from "./figures.js" */
/** @import { Difference, Version } from "./types.js" */
import { button, counted, html, part } from "../dom.js";
import { keyCap } from "../keys.js";
import { Columns } from "./columns.js";
import { majority } from "./deciding.js";
import { Figures } from "./figures.js";
import { isEmpty } from "./gold.js";

const MOST_ROWS = 6;
// In pixels: a character of the words, and what the rest of a row takes on a wide screen.
const CHARACTER = 8.2;
const BESIDE_WORDS = 360;
const NOTE = 140;

export class Pane {
  #view;
  #shown = "";

  /** @param {Adjudication} view */
  constructor(view) {
    this.#view = view;
    part("strip").onclick = ({ target }) => {
      const at = [...part("strip").children].indexOf(/** @type {Element} */ (target));
      if (at >= 0) view.run(() => view.goTo(view.differences[at]));
    };
    new ResizeObserver(() => this.update()).observe(part("versions"));
  }

  /** For a new comparison. The pane keeps one height, so that the text and the buttons keep still. */
  reset() {
    const { differences } = this.#view;
    const rows = differences.reduce((most, { versions }) => Math.max(most, versions.length), 2);
    part("differences").style.setProperty("--rows", String(Math.min(rows, MOST_ROWS)));
    part("strip").replaceChildren(...differences.map(() => html("i")));
    this.#shown = "";
  }

  update() {
    const { differences, current, undecided, editor, isMerging } = this.#view;
    const width = part("versions").offsetWidth;
    const state = String([current?.id, editor.store.version, width, isMerging]);
    if (state === this.#shown) return;
    this.#shown = state;
    const { length } = differences;
    const all = length.toLocaleString("en");
    part("progress").textContent =
      length && !isMerging
        ? `${(length - undecided.size).toLocaleString("en")} of ${all} decided`
        : "";
    differences.forEach((one, n) => {
      const look = one === current ? "current" : undecided.has(one) ? "" : "decided";
      const tick = part("strip").children[n];
      if (tick.className !== look) tick.className = look;
    });
    part("strip").hidden = part("difference-head").hidden = !current || isMerging;
    part("rest").hidden = !undecided.size;
    if (isMerging) this.#say("Merging what everyone agrees on…");
    else if (!current)
      this.#say("Everyone agrees, and gold has it all. Finish with ", keyCap("Ctrl+Enter"));
    else this.#show(current, width);
  }

  /** @param {(Node | string)[]} words */
  #say(...words) {
    part("versions").replaceChildren(html("p", { class: "calm" }, ...words));
  }

  /** @param {Difference} difference @param {number} width */
  #show(difference, width) {
    const { deciding, differences, undecided } = this.#view;
    const { gold } = deciding;
    const drawing = new Figures(gold, difference);
    const [held, content] = [gold.held(difference), gold.read(difference)];
    const own = held < 0 && content && !isEmpty(content) ? [content] : [];
    const figures = [...difference.versions, ...own].map((one) => drawing.of(one));
    const isNarrow = matchMedia("(width < 760px)").matches;
    const beside = BESIDE_WORDS + (figures.some(({ note }) => note) ? NOTE : 0);
    const room = Math.floor((width - (isNarrow ? 70 : beside)) / CHARACTER);
    const columns = new Columns(gold.store.passage, figures, room);
    const rows = figures.map((figure, n) =>
      this.#row(difference, n, figure, columns, n === held || n === difference.versions.length),
    );
    const isOpen = undecided.has(difference);
    const list = html("ol", { class: isOpen ? "" : "decided" }, ...rows);
    list.style.setProperty("--tracks", String(columns.tracks));
    part("versions").replaceChildren(list, ...this.#comments(difference));
    part("versions").scrollTo(0, 0);

    const number = `${differences.indexOf(difference) + 1} of ${differences.length}`;
    const done = undecided.size ? ["Decided"] : ["All decided. Finish with ", keyCap("Ctrl+Enter")];
    const spoken = figures
      .map(({ says }, n) => `${this.#view.keys[n] ?? "Gold"}: ${says}`)
      .join(". ");
    part("question").replaceChildren(
      html("b", { dir: "auto" }, drawing.question),
      html("span", { class: "muted" }, `${difference.layer} · ${number}`),
      isOpen ? "" : html("span", { class: "state done" }, ...done),
      html("span", { class: "visually-hidden" }, spoken),
    );
  }

  /**
   * @param {Difference} difference
   * @param {number} n Past its versions, this is what gold has of its own.
   * @param {Figure} figure
   * @param {Columns} columns
   * @param {boolean} isHeld
   */
  #row(difference, n, figure, columns, isHeld) {
    const view = this.#view;
    /** @type {Version | undefined} */
    const version = difference.versions[n];
    const people = version?.people ?? [];
    const names = people.join(", ");
    const title = version ? `Take ${figure.says}, from ${names}` : `Keep ${figure.says}`;
    const key = version ? view.keys[n] : "↵";
    const take = html(
      "button",
      { class: "take", "aria-label": title, title: names },
      html("kbd", {}, key),
    );
    take.onclick = () => view.run(() => (version ? view.take(n) : view.keep()));
    const everyone = difference.versions.flatMap((one) => one.people).length;
    const share = html("span", { class: "share" }, html("b", {}, `${people.length}/${everyone}`));
    share.style.setProperty("--share", `${(100 * people.length) / everyone}%`);
    const who = html(
      "span",
      { class: "who" },
      version ? share : "",
      html("span", {}, names || "Gold’s own"),
    );
    const aside = html("span", { class: "aside" }, ...this.#remarks(difference, n, figure, isHeld));
    const { parts, row, rows } = columns.draw(figure);
    const element = html("li", { class: isHeld ? "held" : "" }, take, who, ...parts, aside);
    element.style.setProperty("--row", String(row));
    element.style.setProperty("--past", String(rows + 1));
    return element;
  }

  /** @param {Difference} difference @param {number} n @param {Figure} figure @param {boolean} isHeld */
  #remarks({ versions, held, confidence }, n, { note }, isHeld) {
    const { objection, lacks } = versions[n] ?? {};
    const wasHeld = n === (held ?? versions.length);
    const fault = objection ?? (lacks && `needs its ${lacks.join(" and ")}`);
    const sure =
      wasHeld && confidence !== null && `aggregation ${Math.round(100 * confidence)}% sure`;
    return [
      isHeld ? html("b", { class: "in-gold" }, "Gold now") : "",
      sure ? html("span", { class: "sure" }, sure) : "",
      fault ? html("span", { class: "fault" }, fault) : "",
      note ? html("span", { class: "note", title: note }, note) : "",
    ];
  }

  /** What people said of these words, or of the whole document. @param {Difference} difference */
  #comments({ start, end }) {
    return this.#view.comparison.people.flatMap(({ name, comments }) =>
      comments
        .filter((one) => !one.end || ((one.start ?? 0) < end && one.end > start))
        .map(({ text, kind }) => {
          const who = html("b", {}, `${name} ${kind === "flag" ? "flagged" : "says"}: `);
          return html("p", { class: "said" }, who, html("bdi", {}, text));
        }),
    );
  }

  /** Offers the majority's versions, and each person's, for what is undecided. */
  fillRest() {
    const view = this.#view;
    const { size } = view.undecided;
    const { right, top } = part("rest").getBoundingClientRect();
    part("rest-list").style.inset = `auto ${innerWidth - right}px ${innerHeight - top + 4}px auto`;
    part("rest-list").style.maxHeight = `${top - 16}px`;
    /** @param {string} title @param {(difference: Difference) => Version | undefined} choose */
    const offer = (title, choose) => {
      const count = [...view.undecided].filter(choose).length;
      const element = button(title, () => view.run(() => view.takeRest(choose)), "quiet");
      if (count < size) element.append(html("small", {}, `for ${count} of them`));
      return count ? [element] : [];
    };
    const { people } = view.comparison;
    part("rest-list").replaceChildren(
      html("p", {}, `For the ${counted(size, "undecided difference")}, follow`),
      ...(people.length > 2 ? offer("The majority", majority) : []),
      ...people.flatMap(({ name }) =>
        offer(name, ({ versions }) => versions.find((one) => one.people.includes(name))),
      ),
    );
  }
}
