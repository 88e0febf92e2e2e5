// A word's vector, and its neighbours in a vocabulary.

import { bar, vectorChart } from "../parts/charts.js";
import { card, h, note } from "../parts/dom.js";
import { field, textInput } from "../parts/forms.js";
import { facts, table } from "../parts/tables.js";
import { trial } from "./trial.js";

export function wordsPage(place) {
  const word = textInput({ required: true });
  return trial(place, {
    title: "Words",
    summary:
      "A short vector for any word, which decodes back into it, and the words it may stand for.",
    verb: "Encode",
    models: { words: "Model", vocabulary: "Vocabulary" },
    controls: { word },
    fields: field("Word", word, "Any spelling, right or wrong."),
    examples: { English: { word: "recieve" }, Russian: { word: "карова" } },
    answer,
  });
}

async function answer({ word }, models, ask) {
  const similar = await ask("words/similar", { words: [word], limit: 8, model: models.vocabulary });
  const [neighbours] = similar.results;
  const words = [word, ...neighbours.map((neighbour) => neighbour.word)];
  const { vectors, dimensions } = await ask("words/encode", { words, model: models.words });
  const [vector, ...others] = vectors;
  const decoded = await ask("words/decode", { vectors: [vector], model: models.words });
  const rows = neighbours.map((neighbour, index) => [
    neighbour.word,
    bar(neighbour.score),
    vectorChart(others[index], `The vector of ${neighbour.word}`),
    // The vectors have length one.
    others[index].reduce((sum, value, at) => sum + value * vector[at], 0).toFixed(3),
  ]);
  return [
    card(
      ["The vector of ", h("q", {}, word)],
      vectorChart(vector, `The vector of ${word}`),
      facts([
        ["Dimensions", dimensions],
        ["Decodes to", decoded.words[0] ?? "no word"],
      ]),
    ),
    card(
      "Neighbours",
      rows.length
        ? table("Neighbours", ["Word", "Probability that it was meant", "Vector", "Cosine"], rows)
        : note("The vocabulary has no word near this one."),
    ),
  ];
}
