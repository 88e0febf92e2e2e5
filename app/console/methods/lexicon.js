// The states that a text holds, those that words convey, and a state's ranked words.

import { bar, colour } from "../parts/charts.js";
import { card, fill, h, note, problem } from "../parts/dom.js";
import { figure, signed } from "../parts/format.js";
import { field, select, textArea } from "../parts/forms.js";
import { key, markedText } from "../parts/marks.js";
import { table } from "../parts/tables.js";
import { documentField } from "./documents.js";
import { trial } from "./trial.js";

const RANKED_WORDS = 15;
const MOST_ENTRIES = 500;
const MOST_SPANS = 10_000;
// These have the colours that readers expect of them.
const POLES = { positive: 2, negative: 5 };

export function lexiconPage(place) {
  const [text, words] = [textArea(8), textArea(8)];
  const models = { lexicon: "Model" };
  return trial(
    place,
    "Lexicon",
    {
      path: "text",
      tab: "Read a text",
      summary: "How positive or negative a text is, and where it speaks of danger or doubt.",
      verb: "Read",
      models,
      controls: { text },
      fields: documentField("Text", text),
      examples: {
        English: {
          text: "The room was not clean and the stairs were a hazard, but the staff were wonderful.",
        },
        Russian: { text: "Номер был ужасный, зато завтрак прекрасный, а персонал не грубый." },
      },
      answer: read,
    },
    {
      path: "words",
      tab: "Score words",
      summary: "The state that a word conveys, and more words that convey it.",
      verb: "Score",
      models,
      controls: { words },
      fields: documentField("Words", words, "One word or phrase a line."),
      examples: {
        English: { words: "avalanche\nheart attack\noverjoyed\nallegedly\nbarely\ntable" },
        Russian: { words: "лавина\nвосторг\nужасный\nякобы\nедва\nстол" },
      },
      answer: score,
    },
  );
}

function colours(states) {
  const poles = states.filter((state) => Object.hasOwn(POLES, state));
  const taken = poles.map((state) => POLES[state]);
  const free = [...Array(states.length + 2).keys()].filter((index) => !taken.includes(index));
  const indices = new Map(
    states.map((own) => [own, poles.includes(own) ? POLES[own] : free.shift()]),
  );
  return (state) => colour(indices.get(state));
}

async function read({ text }, models, ask) {
  const body = { texts: [text], max_spans: MOST_SPANS, model: models.lexicon };
  const [{ polarity, states, spans, reason }] = (await ask("lexicon/analyze", body)).results;
  if (!spans) return card("Not read", markedText(text, []), note(reason));
  const kind = colours(Object.keys(states));
  const held = Object.entries(states)
    .filter(([, amount]) => amount > 0)
    .sort(([, a], [, b]) => b - a);
  // Words may hold several states, of which the strongest gives the colour.
  const byWeight = spans.toSorted((a, b) => b.weight - a.weight);
  const shown = new Set();
  const passage = markedText(text, byWeight, ({ state, weight, negated }, words) => {
    shown.add(state);
    const title = `${negated ? "negated: " : ""}${state}, ${weight.toFixed(2)}`;
    const style = `${kind(state)} ${negated ? "against" : ""}`;
    return h("mark", { class: style, title, "--strength": Math.min(1, weight / 2) }, words);
  });
  const amounts = held.map(([state, amount]) => [
    state,
    bar(amount / held[0][1], { text: figure(amount), kind: kind(state) }),
  ]);
  const leaning = polarity > 0 ? "Positive" : polarity < 0 ? "Negative" : "Neutral";
  return [
    card(
      polarity === null ? "The text" : `${leaning}: ${signed(polarity)}, on a scale of −1 to +1`,
      passage,
      shown.size > 0
        ? key(
            [...shown].map((state) => [kind(state), state]),
            "A dotted mark is negated.",
          )
        : note("No word here conveys one of the model's states."),
      spans.length === MOST_SPANS && note(`The first ${figure(MOST_SPANS)} are marked. All count.`),
    ),
    held.length > 0 && card("States", table("Amounts", ["State", "Amount"], amounts)),
  ];
}

async function score({ words: text }, models, ask) {
  const entries = [...new Set(text.split("\n").map((line) => line.trim()))].filter(Boolean);
  if (!entries.length) throw new Error("Write at least one word.");
  const words = entries.slice(0, MOST_ENTRIES);
  const { results, model } = await ask("lexicon/score", { words, model: models.lexicon });
  const states = Object.keys(results.find((result) => result.scores)?.scores ?? {});
  const kind = colours(states);
  const rows = results.map(({ state, scores, reason }, index) => [
    words[index],
    state === null ? "none" : h("span", { class: `label ${kind(state)}` }, state),
    state === null ? reason && note(reason) : bar(scores[state], { kind: kind(state) }),
  ]);
  const scored = card(
    "States",
    table("States", ["Word", "State", "Probability"], rows),
    entries.length > MOST_ENTRIES &&
      note(`The first ${MOST_ENTRIES} of ${figure(entries.length)}.`),
  );
  if (!states.length) return scored;
  const state = select(states, results.find((result) => result.state !== null)?.state);
  const ranking = h("div", {});
  // The language picks the vocabulary whose words are ranked.
  const language = /\p{Script=Cyrillic}/u.test(words[0]) ? "ru" : undefined;

  async function rank() {
    const body = { state: state.value, limit: RANKED_WORDS, model, language };
    ranking.ariaBusy = true;
    const ranked = await ask("lexicon/expand", body).then(
      (reply) => rankedWords(reply, kind(body.state)),
      problem,
    );
    if (body.state === state.value) fill(ranking, ranked).ariaBusy = false;
  }

  state.onchange = rank;
  await rank();
  return [scored, card("More words for a state", field("State", state), ranking)];
}

function rankedWords({ results, reason }, kind) {
  if (!results) return note(reason);
  const rows = results.map(({ word, score }) => [word, bar(score, { text: figure(score), kind })]);
  return table("Ranked words", ["Word", "Score"], rows);
}
