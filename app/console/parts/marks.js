// A text with some of its spans marked, and the key to their colours.

import { h } from "./dom.js";

/** `mark(span, words)` gives the nodes for a span. One that overlaps the last is left out. */
export function markedText(text, spans, mark) {
  // The API counts code points, and a string's own indices do not.
  const letters = [...text];
  const cut = (start, end) => letters.slice(start, end).join("");
  const parts = [];
  let at = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    if (span.start < at) continue;
    parts.push(cut(at, span.start), mark(span, cut(span.start, span.end)));
    at = span.end;
  }
  const attributes = { class: "passage", dir: "auto", tabindex: letters.length > 1000 && 0 };
  return h("p", attributes, parts, cut(at));
}

/** Each entry is [a mark's class, what it means]. */
export function key(entries, ...remarks) {
  const sample = ([kind, meaning]) => h("span", { class: `sample ${kind}` }, meaning);
  return h("p", { class: "key note" }, "Key: ", entries.map(sample), h("span", {}, remarks));
}
