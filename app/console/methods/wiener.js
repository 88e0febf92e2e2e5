// A text's Wiener features, and its word tree.

import { card, disclosure, note } from "../parts/dom.js";
import { count, figure } from "../parts/format.js";
import { textArea } from "../parts/forms.js";
import { picture } from "../parts/pictures.js";
import { facts, table } from "../parts/tables.js";
import { documentField } from "./documents.js";
import { REPORT, RUSSIAN_REPORT } from "./examples/news.js";
import { trial, wide } from "./trial.js";

const FEATURES = {
  sentence_wiener: ["Sentence Wiener", "How far apart the sentences are in meaning."],
  sentence_detour: [
    "Sentence detour",
    "How much longer the ways between sentences are along their tree. At least 1.",
  ],
  word_wiener: [
    "Word Wiener",
    "How strung out the word tree is: 1 where one word joins all others.",
  ],
  word_mst_wiener: ["Word MST Wiener", "The same for the tree with the shortest links."],
  wiener_index: [
    "Wiener index",
    "The steps between all pairs of words, added up. Words of one sentence are a step apart.",
  ],
  harary_index: ["Harary index", "The nearness of all pairs of words, added up."],
  median_degree: ["Median degree", "How many others a typical word shares a sentence with."],
};

export function wienerPage(place) {
  const text = textArea(10);
  return trial(place, "Word tree", {
    summary: "How closely a text's words and sentences hang together, by the Wiener index.",
    verb: "Measure",
    models: { vectors: "Word vectors" },
    controls: { text },
    fields: documentField("Text", text),
    examples: { English: { text: REPORT }, Russian: { text: RUSSIAN_REPORT } },
    answer,
  });
}

async function answer({ text }, models, ask) {
  const body = { texts: [text], model: models.vectors };
  const [result] = (await ask("wiener/features", { ...body, tree: true })).results;
  const rows = Object.entries(FEATURES).map(([name, [label, meaning]]) => [
    [label, note(meaning)],
    result[name],
  ]);
  return [
    card(
      "Features",
      result.reason && note(result.reason),
      facts([
        ["Distinct words", result.words],
        ["Sentences", result.sentences],
        ["Language", result.language],
      ]),
      table("Features", ["Feature", "Value"], rows),
    ),
    result.word_wiener !== null &&
      wide(await treeCard(result.tree, await ask("wiener/features", { ...body, format: "svg" }))),
  ];
}

async function treeCard({ words, parents }, drawn) {
  // One text of the picture is its caption.
  const labelled = (await drawn.text()).match(/<text\b/g).length - 1;
  const branches = () => {
    const rows = [...Map.groupBy(words, (_, index) => parents[index])]
      .filter(([parent]) => parent !== null)
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([parent, children]) => [words[parent], children.join(", ")]);
    return table("Branches", ["Word", "Joined to it"], rows);
  };
  return card(
    "The word tree",
    note(
      "Joined words share a sentence, and those in bold hold the text together. ",
      labelled < words.length &&
        `There is room to name ${figure(labelled)} of the ${count(words.length, "word")}.`,
    ),
    picture(drawn, "The text's greedy word tree", "word-tree.svg", { start: [0.5, 0.5] }),
    disclosure(`All ${count(words.length, "word")}, by branch`, branches),
  );
}
