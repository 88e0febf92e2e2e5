// Texts with their labels, tags or scores, and the evidence for them highlighted.

import { bar, colour } from "../parts/charts.js";
import { card, h, link, note } from "../parts/dom.js";
import { figure, signed, title } from "../parts/format.js";
import { field, select, textArea } from "../parts/forms.js";
import { key, markedText } from "../parts/marks.js";
import { table } from "../parts/tables.js";
import { documentField } from "./documents.js";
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
  // A document has empty lines between its paragraphs, and a list of headlines has none.
  const chooseUnit = () => (unit.value = /\n\s*\n/.test(text.value.trim()) ? "whole" : "lines");
  return trial(place, "Informativeness", {
    summary: "News or clickbait, or labels of your own, with the words that decided it.",
    verb: "Classify",
    models: { informativeness: "Model" },
    controls: { text, unit },
    fields: [documentField("Texts", text, null, chooseUnit), field("Read as", unit)],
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
  const marked = results.flatMap(spansOf).map((span) => span.label);
  const named = results.flatMap((result) => Object.keys(result.probabilities ?? {}));
  // With many labels there are too few colours, so those of the key choose first.
  const labels = [...new Set([...marked.toSorted(), ...named])];
  const colourOf = (name) => colour(labels.indexOf(name));
  const entries = labels
    .filter((name) => marked.includes(name))
    .map((name) => [colourOf(name), name]);
  return [
    all.length > MOST_TEXTS &&
      note(
        `These are the first ${MOST_TEXTS} of ${figure(all.length)} texts. To score them all, `,
        link("datasets", "upload them as a dataset"),
        ".",
      ),
    marked.length > 0 &&
      key(
        entries,
        "A mark has the colour of the answer that it bears on, and is stronger the more it weighed. ",
        "A dotted one spoke against the answer given.",
      ),
    results.map((result, index) => classified(texts[index], result, colourOf)),
  ];
}

function spansOf({ evidence }) {
  return evidence?.filter((item) => item.start !== null) ?? [];
}

function classified(text, result, colourOf) {
  const { label, labels = [label], score, probabilities, evidence, reason } = result;
  if (!evidence) return card("No answer", markedText(text, []), note(reason));
  const likeliest = Object.entries(probabilities ?? {}).sort(([, a], [, b]) => b - a);
  const shares = likeliest
    .slice(0, Math.max(MOST_LABELS, labels.length))
    .map(([name, share]) => [h("dt", {}, name), h("dd", {}, bar(share, { kind: colourOf(name) }))]);
  const reasons = evidence.map((item) => [
    item.text ?? title(item.feature),
    item.label,
    signed(item.weight),
  ]);
  const names = labels.map((name) => h("span", { class: `label ${colourOf(name)}` }, name));
  const strongest = Math.max(...spansOf(result).map((span) => Math.abs(span.weight)));
  const mark = ({ weight, label }, words) => {
    const attributes = {
      class: `${colourOf(label)} ${weight < 0 && probabilities ? "against" : ""}`,
      title: `${label}, ${signed(weight)}`,
      "--strength": Math.abs(weight) / (strongest || 1),
    };
    return h("mark", attributes, words);
  };
  return card(
    probabilities ? (names.length ? names : "No tags") : `Score: ${figure(score)}`,
    markedText(text, spansOf(result), mark),
    h("dl", { class: "shares" }, shares),
    h(
      "details",
      {},
      h("summary", {}, "Evidence"),
      table("Evidence", ["Words or feature", "Bears on", "Weight for the answer"], reasons),
    ),
  );
}
