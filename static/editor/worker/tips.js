// What a worker is told when a stage begins, and how to work on each kind of layer.

/** @import { Layer } from "../types.js" */

export const STAGES = {
  practice: { noun: "Practice", news: "This is practice: you will see the answer after each one." },
  test: { noun: "Test", news: "This is a short test, which you must pass to go on." },
  task: { noun: "Item", news: "The task itself begins here." },
};

/** @param {Layer[]} layers @param {boolean} hasSuggestions */
export function howTo(layers, hasSuggestions) {
  const isTouch = matchMedia("(pointer: coarse)").matches;
  const tap = isTouch ? "tap" : "click";
  const ways = {
    span: isTouch
      ? "To mark words, tap the first, then the last, then a label. Tap a mark to change it."
      : "To mark words, select them and click a label. Click a mark to change it.",
    token: `${isTouch ? "Tap" : "Click"} a tag for the word in the box. The box then moves on.`,
    relation: isTouch
      ? "To join two things, tap one, then Relation, then the other."
      : "To join two things, drag from one to the other.",
    chain: `To group mentions of one thing, select each and ${tap} its chain.`,
    document: layers.every(({ kind }) => kind === "document")
      ? "Read the text, and answer below."
      : "",
  };
  const lines = new Set(layers.map(({ kind }) => ways[kind]));
  // Only a document's labels have room for their meanings on their buttons.
  const onText = layers.filter(({ kind }) => kind !== "document");
  if (onText.some(({ offered }) => offered.some(({ description }) => description)))
    lines.add("Instructions says what each label means.");
  if (hasSuggestions) lines.add("Dashed answers are a computer’s guesses, and may be wrong.");
  return [...lines, "After Next, you cannot go back."];
}
