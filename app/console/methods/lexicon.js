// The states that words convey, and a state's ranked words.

import { bar, colour } from "../parts/charts.js";
import { card, h, note } from "../parts/dom.js";
import { figure } from "../parts/format.js";
import { field, textArea, textInput } from "../parts/forms.js";
import { table } from "../parts/tables.js";
import { trial, wordsOf } from "./trial.js";

const RANKED_WORDS = 15;

export function lexiconPage(place) {
  const words = textArea(3);
  const state = textInput();
  return trial(place, {
    title: "Lexicon",
    summary:
      "The state that a word conveys, such as danger or doubt, and more words that convey it.",
    verb: "Score",
    models: { lexicon: "Model" },
    controls: { words, state },
    fields: [
      field("Words", words),
      field("State", state, "Whose words to rank. Left empty, it is the first word's."),
    ],
    examples: {
      English: { words: "avalanche overjoyed dreadful allegedly barely table", state: "" },
      Russian: { words: "лавина восторг ужасный якобы едва стол", state: "" },
    },
    answer,
  });
}

async function answer({ words: text, state: asked }, models, ask) {
  const words = wordsOf(text);
  const { results, model } = await ask("lexicon/score", { words, model: models.lexicon });
  const states = Object.keys(results.find((result) => result.scores)?.scores ?? {});
  const kind = (state) => colour(Math.max(0, states.indexOf(state)));
  const rows = results.map(({ state, scores }, index) => [
    words[index],
    state === null ? "none" : h("span", { class: `label ${kind(state)}` }, state),
    state === null ? null : bar(scores[state], { kind: kind(state) }),
  ]);
  const scored = card(
    "States",
    table("States", ["Word", "State", "Probability"], rows),
    states.length > 0 && note(`The model's states: ${states.join(", ")}.`),
  );
  const state =
    asked?.trim() || results.find((result) => result.state !== null)?.state || states[0];
  if (!state) return scored;
  // The language picks the vocabulary whose words are ranked.
  const language = /\p{Script=Cyrillic}/u.test(words[0]) ? "ru" : undefined;
  const ranked = (await ask("lexicon/expand", { state, limit: RANKED_WORDS, model, language }))
    .results;
  const ranks = ranked.map(({ word, score }) => [
    word,
    bar(score, { text: figure(score), kind: kind(state) }),
  ]);
  return [
    scored,
    card(["New words for ", h("q", {}, state)], table("Ranked words", ["Word", "Score"], ranks)),
  ];
}
