// Words cut into morphemes, their paths through the map, and the map itself.

import { colour } from "../parts/charts.js";
import { card, h, note } from "../parts/dom.js";
import { picture } from "../parts/files.js";
import { field, textArea } from "../parts/forms.js";
import { table } from "../parts/tables.js";
import { trial, wordsOf } from "./trial.js";

export function patternsPage(place) {
  const words = textArea(3);
  const threshold = h("input", {
    type: "number",
    min: 0,
    max: 1,
    step: "any",
    required: true,
    value: 0.3,
  });
  return trial(place, {
    title: "Patterns",
    summary: "The parts of words, and a map of letter patterns that was learnt from plain text.",
    verb: "Segment",
    models: { patterns: "Model" },
    controls: { words, threshold },
    fields: [
      field("Words", words),
      field("Threshold", threshold, "Lighter edges are left out of the graph under the map."),
    ],
    examples: {
      English: { words: "unkindly walking carelessness teachers" },
      Russian: { words: "переписывать подводный учителями" },
      Kazakh: { words: "кітаптарымыз балаларға оқушылар" },
    },
    answer,
  });
}

async function answer({ words, threshold }, models, ask) {
  const body = { words: wordsOf(words), model: models.patterns };
  const { segments, model } = await ask("patterns/segment", body);
  if (!model)
    return note("No starter reads these letters. Train a model on a text in their language.");
  const traces = (await ask("patterns/trace", body)).results;
  const map = await ask(
    `patterns/graph?${new URLSearchParams({ model, threshold, format: "svg" })}`,
  );
  const rows = segments.map((parts, index) => [
    h(
      "span",
      { class: "morphs" },
      parts.map((part, at) => h("span", { class: colour(at) }, part)),
    ),
    h("span", { class: "trace" }, traces[index].map(step)),
  ]);
  return [
    card(
      "Parts",
      table("Parts", ["Word", "The winning pattern and its cell, letter by letter"], rows),
    ),
    card(
      `The map of ${model}`,
      picture(map, "The pattern map, and what follows what", "patterns.svg"),
    ),
  ];
}

function step({ letter, cell, pattern }) {
  return h("span", {}, h("code", {}, pattern || letter), h("small", {}, cell?.join(",") ?? "–"));
}
