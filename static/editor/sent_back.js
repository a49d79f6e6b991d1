// What a curator said when they sent this work back. It stays above the text until it is finished.

/** @import { Payload } from "./types.js" */
import { part } from "./dom.js";

/** @type {Payload | null} */
let shown = null;

/** @param {Payload} payload */
export function showSentBack(payload) {
  // It counts as finished meanwhile, but its author has something to do.
  if (payload.sent_back) part("finished").hidden = true;
  if (payload === shown) return;
  shown = payload;
  part("sent-back").hidden = !payload.sent_back;
  part("sent-back-by").textContent = payload.sent_back?.sender ?? "";
  part("sent-back-comment").textContent = payload.sent_back?.comment ?? "";
}
