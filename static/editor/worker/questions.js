// Says beside each answer what it means, since a finger cannot hover.

/** @import { Layer } from "../types.js" */
/** @import { Panel } from "../panel.js" */
/** @import { Work } from "../work.js" */
import { html, part } from "../dom.js";

// More than these would push the text off a phone.
const MOST_DESCRIBED = 6;

export class Questions {
  /** The line under each rating's buttons. @type {Map<Layer, HTMLElement>} */
  #legends = new Map();

  /** @param {Panel} panel @param {Layer[]} layers */
  constructor(panel, layers) {
    this.panel = panel;
    // The buttons are made when the panel is first drawn.
    panel.update();
    const sections = part("panel").querySelectorAll(".layer");
    layers.forEach((layer, n) => {
      if (layer.kind === "document") return this.#describe(layer, sections[n]);
      sections[n].addEventListener("mouseover", ({ target }) => {
        const button = target instanceof Element ? target.closest("[data-label]") : null;
        const label = layer.labels.get(button?.getAttribute("data-label") ?? "");
        if (label) button?.setAttribute("title", label.description);
      });
    });
  }

  /** @param {Layer} layer @param {Element} section */
  #describe(layer, section) {
    const { offered, multiple, free_text } = layer;
    const labels = section.querySelector(".labels");
    section.classList.add("asks");
    if (multiple && !free_text) labels?.before(html("small", {}, "Choose all that apply."));
    if (!labels || !offered.some(({ description }) => description)) return;
    if (labels.matches(".compact")) {
      const legend = html("p", { class: "legend" });
      labels.after(legend);
      this.#legends.set(layer, legend);
    } else if (offered.length <= MOST_DESCRIBED) {
      labels.classList.add("described");
      offered.forEach(({ description }, n) =>
        labels.children[n].firstElementChild?.after(html("small", { dir: "auto" }, description)),
      );
    }
  }

  /** A rating shows the meaning of its two ends, or of the answer once there is one. @param {Work} work */
  update(work) {
    for (const [{ name, labels, offered }, legend] of this.#legends) {
      const chosen = labels.get(work.labels(name)[0]);
      const shown = chosen ? [chosen] : [offered[0], offered[offered.length - 1]];
      legend.replaceChildren(...shown.map((one) => html("span", { dir: "auto" }, one.description)));
    }
  }
}
