// Whether the author of the known texts wrote each questioned one, and the habits that say so.

import { bar } from "../../parts/charts.js";
import { card, h, note } from "../../parts/dom.js";
import { count } from "../../parts/format.js";
import { AUNT, DRIVER, RECTOR } from "../examples/voices.js";
import { habits } from "./habits.js";
import { AS_BACKGROUND, BACKGROUND, backgroundOf } from "./references.js";
import { bare, EMPTY, example, names, textBoxes, textsOf } from "./texts.js";

const VERDICTS = { same: "One author", different: "Two authors", undecided: "Undecided" };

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
    models: AS_BACKGROUND,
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
    habits(evidence, "Known", isAlone),
  );
}
