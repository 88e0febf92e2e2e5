// The small charts that stand in a page. Those that can be saved are in pictures.js.

import { h, svg } from "./dom.js";
import { figure, percent } from "./format.js";

const COLOURS = 10;

/** The class that gives the nth of several things its colour. */
export function colour(index) {
  return `colour-${index % COLOURS}`;
}

/** A share from 0 to 1 as a length, beside its text. */
export function bar(share, { text = percent(share), kind = "" } = {}) {
  const length = h("span", { class: "length", "--share": Math.min(1, Math.max(0, share)) });
  return h("span", { class: `bar ${kind}` }, length, h("span", {}, text));
}

/** One column for each number of a vector, up from the middle or down from it. */
export function vectorChart(vector, label) {
  const largest = Math.max(...vector.map(Math.abs)) || 1;
  const columns = (sign) =>
    vector
      .map((value, x) => (Math.sign(value) === sign ? `M${x} 0v${-value / largest}h.8V0z` : ""))
      .join("");
  return svg(
    "svg",
    {
      class: "vector",
      viewBox: `0 -1 ${vector.length} 2`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": label,
    },
    svg("path", { class: colour(0), d: columns(1) }),
    svg("path", { class: colour(1), d: columns(-1) }),
  );
}

/** Points of [progress, value], across the whole width of a job's progress. */
export function lineChart(name, points) {
  const values = points.map(([, value]) => value);
  const high = values.reduce((a, b) => Math.max(a, b));
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const places = points.map(([x, value]) => `${x} ${(high - value) / (high - low || 1)}`);
  const line = svg(
    "svg",
    {
      viewBox: "0 0 1 1",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${name} by progress`,
    },
    // The closing "h0" makes a dot of a single point.
    svg("path", { d: `M${places.join("L")}h0` }),
  );
  const axis = (kind, ...ends) =>
    h(
      "div",
      { class: kind },
      ends.map((end) => h("span", {}, end)),
    );
  return h(
    "figure",
    { class: "line" },
    h("figcaption", {}, `${name}: `, h("strong", {}, figure(values.at(-1)))),
    axis("values", figure(high), figure(low)),
    line,
    axis("progress", "0%", "progress", "100%"),
  );
}
