// The habits of style that counted most, side by side.

import { bar, colour } from "../../parts/charts.js";
import { h } from "../../parts/dom.js";
import { table } from "../../parts/tables.js";

const KINDS = { shared: "Shared habits", differs: "Habits that part them" };

/** `known` heads the rates of the known texts. */
export function habits(evidence, known, open) {
  if (!evidence?.length) return null;
  const summary = h("summary", {}, "Habits, as uses in 1,000 words");
  return h("details", { open }, summary, tables(evidence, known));
}

function tables(evidence, known) {
  const most = Math.max(...evidence.flatMap((habit) => [habit.known_rate, habit.questioned_rate]));
  const rate = (value, side) => bar(value / most, { text: value.toFixed(1), kind: colour(side) });
  return Object.entries(KINDS).map(([kind, label]) => {
    const rows = evidence
      .filter((habit) => habit.kind === kind)
      .map((habit) => [
        h("code", {}, habit.habit),
        rate(habit.known_rate, 0),
        rate(habit.questioned_rate, 1),
      ]);
    return (
      rows.length > 0 &&
      h("div", { class: "habits" }, table(label, [label, known, "Questioned"], rows))
    );
  });
}
