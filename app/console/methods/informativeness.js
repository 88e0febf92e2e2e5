// Texts with their labels, and the evidence for them highlighted.

import { bar, colour } from "../parts/charts.js";
import { card, h, note } from "../parts/dom.js";
import { signed, title } from "../parts/format.js";
import { field, select, textArea } from "../parts/forms.js";
import { table } from "../parts/tables.js";
import { HEADLINES, REPORT, RUSSIAN_HEADLINES } from "./examples/news.js";
import { trial } from "./trial.js";

const MOST_TEXTS = 100;
const MOST_LABELS = 5;

export function informativenessPage(place) {
  const text = textArea(9);
  const unit = select([
    ["lines", "One text a line"],
    ["whole", "One text in all"],
  ]);
  return trial(place, {
    title: "Informativeness",
    summary: "News or clickbait, or labels of your own, with the words that decided it.",
    verb: "Classify",
    models: { informativeness: "Model" },
    controls: { text, unit },
    fields: [field("Texts", text), field("Read as", unit)],
    examples: {
      Headlines: { text: HEADLINES, unit: "lines" },
      Russian: { text: RUSSIAN_HEADLINES, unit: "lines" },
      Article: { text: REPORT, unit: "whole" },
    },
    answer,
  });
}

async function answer({ text, unit }, models, ask) {
  const all = unit === "whole" ? [text] : text.split("\n").filter((line) => line.trim());
  const texts = all.slice(0, MOST_TEXTS);
  const body = { texts, explain: true, model: models.informativeness };
  const { results } = await ask("informativeness/classify", body);
  return [
    all.length > MOST_TEXTS && note(`These are the first ${MOST_TEXTS} of ${all.length} texts.`),
    results.map((result, index) => classified(texts[index], result)),
  ];
}

function classified(text, { label, probabilities, evidence, reason }) {
  if (label === null) return card("No label", h("p", { class: "passage" }, text), note(reason));
  const labels = Object.keys(probabilities);
  const colourOf = (name) => colour(labels.indexOf(name));
  const likeliest = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
  const shares = likeliest
    .slice(0, MOST_LABELS)
    .map(([name, share]) => [h("dt", {}, name), h("dd", {}, bar(share, { kind: colourOf(name) }))]);
  const reasons = evidence.map((item) => [
    item.text ?? title(item.feature),
    item.label,
    signed(item.weight),
  ]);
  return card(
    h("span", { class: `label ${colourOf(label)}` }, label),
    h("p", { class: "passage", dir: "auto" }, highlight(text, evidence, colourOf)),
    h("dl", { class: "shares" }, shares),
    h(
      "details",
      {},
      h("summary", {}, "Evidence"),
      table("Evidence", ["Words or feature", "Speaks for", "Log-odds for the answer"], reasons),
    ),
  );
}

function highlight(text, evidence, colourOf) {
  // The API counts code points, and a string's own indices do not.
  const letters = [...text];
  const cut = (start, end) => letters.slice(start, end).join("");
  const spans = evidence.filter((item) => item.start !== null).sort((a, b) => a.start - b.start);
  const strongest = Math.max(...spans.map((span) => Math.abs(span.weight)));
  const parts = spans.map(({ start, end, weight, label }, index) => {
    const attributes = {
      class: `${colourOf(label)} ${weight < 0 ? "against" : ""}`,
      title: `${label}, ${signed(weight)}`,
      "--strength": Math.abs(weight) / (strongest || 1),
    };
    return [cut(spans[index - 1]?.end, start), h("mark", attributes, cut(start, end))];
  });
  return [parts, cut(spans.at(-1)?.end)];
}
