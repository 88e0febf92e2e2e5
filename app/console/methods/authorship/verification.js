// Whether the author of the known texts wrote each questioned one, and the habits that say so.

import { bar, colour } from "../../parts/charts.js";
import { card, h, note } from "../../parts/dom.js";
import { count } from "../../parts/format.js";
import { table } from "../../parts/tables.js";
import { AUNT, DRIVER, RECTOR } from "../examples/voices.js";
import { BACKGROUND, backgroundOf } from "./references.js";
import { bare, EMPTY, example, names, textBoxes, textsOf } from "./texts.js";

const VERDICTS = { same: "One author", different: "Two authors", undecided: "Undecided" };
const KINDS = { shared: "Shared habits", differs: "Habits that part them" };

export function verification() {
  const controls = textBoxes({
    known: { legend: "Known", hint: "Texts that are all by one author.", pastes: true },
    questioned: {
      legend: "Questioned",
      hint: "Each gets a verdict. A few hundred words are often too few.",
      pastes: true,
    },
    background: BACKGROUND,
  });
  return {
    path: "verify",
    tab: "One author or two",
    summary: "Whether two texts have one author, judged by habits of style rather than by subject.",
    verb: "Compare",
    models: { authorship: "Model" },
    controls,
    fields: Object.values(controls).map((box) => box.node),
    examples: {
      "One voice": {
        known: example({ Aunt: [AUNT[0]] }),
        questioned: example({ Aunt: [AUNT[1]] }, 2),
        background: EMPTY,
      },
      "Two voices": {
        known: example({ Rector: RECTOR }),
        questioned: example({ Driver: [DRIVER.join("\n\n")] }),
        background: EMPTY,
      },
    },
    answer,
  };
}

async function answer(values, models, ask) {
  const known = textsOf(values.known, "the pasted known text");
  const questioned = textsOf(values.questioned);
  if (!known.length || !questioned.length)
    return card(null, `Now add a ${known.length ? "questioned" : "known"} text.`);
  const background = backgroundOf(values.background, models.collection);
  const pairs = questioned.map(({ text }) => ({ known: bare(known), questioned: text }));
  const body = { pairs, background, explain: true, model: models.authorship };
  const { results } = await ask("authorship/verify", body);
  return results.map((result, index) =>
    verdict(result, questioned[index], known, background, results.length === 1),
  );
}

function verdict(result, questioned, known, background, isAlone) {
  const { probability, reason, evidence, shared_words: shared } = result;
  const among = Array.isArray(background) ? count(background.length, "other text") : background;
  return card(
    VERDICTS[result.verdict],
    h(
      "p",
      { class: "subjects" },
      h("strong", {}, questioned.name),
      " against ",
      h("strong", {}, names(known)),
      among && `, with ${among} as background`,
    ),
    probability !== null &&
      h(
        "dl",
        { class: "shares" },
        h("dt", {}, "Probability of one author"),
        h("dd", {}, bar(probability)),
      ),
    reason && note(reason),
    shared > 0 && note(`Left out, since both sides have them: ${count(shared, "word")}.`),
    evidence?.length > 0 &&
      h(
        "details",
        { open: isAlone },
        h("summary", {}, "Habits, as uses in 1,000 words"),
        habits(evidence),
      ),
  );
}

export function habits(evidence, known = "Known") {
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
