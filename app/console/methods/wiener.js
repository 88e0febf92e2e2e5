// A text's Wiener features, and its word tree.

import { card, note } from "../parts/dom.js";
import { picture } from "../parts/files.js";
import { field, textArea } from "../parts/forms.js";
import { facts } from "../parts/tables.js";
import { REPORT, RUSSIAN_REPORT } from "./examples/news.js";
import { trial } from "./trial.js";

const FEATURES = {
  sentence_wiener: "Sentence Wiener",
  sentence_detour: "Sentence detour",
  word_wiener: "Word Wiener",
  word_mst_wiener: "Word MST Wiener",
  wiener_index: "Wiener index",
  harary_index: "Harary index",
  median_degree: "Median degree",
  words: "Distinct words",
  sentences: "Sentences",
  language: "Language",
};

export function wienerPage(place) {
  const text = textArea(14);
  return trial(place, {
    title: "Word tree",
    summary: "How closely a text's words and sentences hang together, by the Wiener index.",
    verb: "Measure",
    models: { vectors: "Word vectors" },
    controls: { text },
    fields: field("Text", text),
    examples: { English: { text: REPORT }, Russian: { text: RUSSIAN_REPORT } },
    answer,
  });
}

async function answer({ text }, models, ask) {
  const body = { texts: [text], model: models.vectors };
  const [result] = (await ask("wiener/features", body)).results;
  const tree =
    result.word_wiener !== null && (await ask("wiener/features", { ...body, format: "svg" }));
  return card(
    "Features",
    result.reason && note(result.reason),
    facts(Object.entries(FEATURES).map(([name, label]) => [label, result[name]])),
    tree && picture(tree, "The text's greedy word tree", "word-tree.svg"),
  );
}
