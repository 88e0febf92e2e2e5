// A text with its spelling corrected; a word's vector, and its neighbours in a vocabulary.

import { bar, colour, vectorChart } from "../parts/charts.js";
import { card, h, note } from "../parts/dom.js";
import { save } from "../parts/files.js";
import { count, percent } from "../parts/format.js";
import { actions, button, field, textArea, textInput } from "../parts/forms.js";
import { key, markedText } from "../parts/marks.js";
import { facts, table } from "../parts/tables.js";
import { documentField } from "./documents.js";
import { trial } from "./trial.js";

const MOST_LISTED_EDITS = 200;

export function wordsPage(place) {
  const text = textArea(8);
  const word = textInput({ required: true });
  return trial(
    place,
    "Words",
    {
      path: "correct",
      tab: "Correct a text",
      summary: "A query, a sentence or a document, with its misspelt words mended.",
      verb: "Correct",
      models: { vocabulary: "Vocabulary" },
      controls: { text },
      fields: documentField("Text", text),
      examples: {
        English: { text: "Teh ferry was delayd, so we will recieve the parcel tomorow." },
        Russian: { text: "Завтра мы поедем на вакзал встречать дедушку, пожалуста, не опаздывай." },
      },
      answer: correct,
    },
    {
      path: "vector",
      tab: "Look at a word",
      summary:
        "A short vector for any word, which decodes back into it, and the words it may stand for.",
      verb: "Encode",
      models: { words: "Model", vocabulary: "Vocabulary" },
      controls: { word },
      fields: field("Word", word, "Any spelling, right or wrong."),
      examples: { English: { word: "recieve" }, Russian: { word: "карова" } },
      answer: encode,
    },
  );
}

async function correct({ text }, models, ask) {
  const { results, reasons } = await ask("words/correct", {
    texts: [text],
    model: models.vocabulary,
  });
  if (!results[0]) return card("Not corrected", markedText(text, []), note(reasons[0]));
  const [{ text: corrected, edits }] = results;
  if (!edits.length) return card("Nothing to correct", markedText(text, []));
  const mark = ({ replacement, probability }, typed) => [
    h("del", {}, typed),
    h("mark", { class: colour(2), title: percent(probability) }, replacement),
  ];
  const rows = edits
    .slice(0, MOST_LISTED_EDITS)
    .map(({ original, replacement, probability }) => [original, replacement, bar(probability)]);
  return [
    card(
      count(edits.length, "correction"),
      markedText(text, edits, mark),
      key([
        ["struck", "as typed"],
        [colour(2), "corrected"],
      ]),
      actions(
        // A page that is served over plain HTTP has no clipboard.
        navigator.clipboard &&
          button("Copy the result", () => navigator.clipboard.writeText(corrected)),
        button("Save the result", () => save(new Blob([corrected]), "corrected.txt")),
      ),
    ),
    card(
      "Corrections",
      table("Corrections", ["As typed", "Corrected", "Probability that it was meant"], rows),
      edits.length > rows.length && note(`The first ${rows.length}.`),
    ),
  ];
}

async function encode({ word: typed }, models, ask) {
  const word = typed.trim();
  if (!word) throw new Error("Write a word.");
  const similar = await ask("words/similar", { words: [word], limit: 8, model: models.vocabulary });
  const neighbours = similar.results[0] ?? [];
  const words = [word, ...neighbours.map((neighbour) => neighbour.word)];
  const { vectors, dimensions, inexact } = await ask("words/encode", {
    words,
    model: models.words,
  });
  const [vector, ...others] = vectors;
  const decoded = await ask("words/decode", { vectors: [vector], model: models.words });
  const rows = neighbours.map((neighbour, index) => [
    [neighbour.word, neighbour.known === false && note("not in the vocabulary")],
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
      inexact.includes(0) &&
        note(
          `The vector cannot spell out these ${count([...word].length, "character")}: they are too `,
          "many, or too rare for this model. The starter holds 30 Latin or Cyrillic letters.",
        ),
    ),
    card(
      "Neighbours",
      rows.length
        ? table("Neighbours", ["Word", "Probability that it was meant", "Vector", "Cosine"], rows)
        : note(similar.reasons[0] ?? "The vocabulary has no word near this one."),
    ),
  ];
}
