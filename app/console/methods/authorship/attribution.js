// Which of several known authors wrote each questioned text, if any did.

import { bar, colour } from "../../parts/charts.js";
import { card, h, note } from "../../parts/dom.js";
import { table } from "../../parts/tables.js";
import { AUNT, DRIVER, RECTOR } from "../examples/voices.js";
import { habits } from "./habits.js";
import { AS_CANDIDATES, CANDIDATES, candidatesOf, collectionNote } from "./references.js";
import { bare, example, textBoxes, textsOf } from "./texts.js";

const RANKED = 10;

export function attribution() {
  const controls = textBoxes({
    questioned: { legend: "Questioned", hint: "Each gets its own ranking.", pastes: true },
    candidates: CANDIDATES,
  });
  return {
    path: "attribute",
    tab: "Who wrote it",
    summary: "Which of several known authors wrote a text, if any of them did.",
    verb: "Attribute",
    models: AS_CANDIDATES,
    controls,
    fields: [Object.values(controls).map((box) => box.node), collectionNote()],
    examples: {
      "Three voices": {
        questioned: example({ Rector: [RECTOR[1]] }, 2),
        candidates: example({ Aunt: [AUNT[0]], Driver: [DRIVER[0]], Rector: [RECTOR[0]] }),
      },
    },
    answer,
  };
}

async function answer(values, models, ask) {
  const texts = textsOf(values.questioned);
  if (!texts.length) return card(null, "Now add a questioned text.");
  const among = candidatesOf(values.candidates, models.collection);
  if (!among) return card(null, "Now add the candidates' texts, or choose a collection.");
  const body = {
    texts: bare(texts),
    ...among,
    limit: RANKED,
    explain: true,
    model: models.authorship,
  };
  const { results } = await ask("authorship/attribute", body);
  return results.map((result, index) => attributed(result, texts[index], results.length === 1));
}

function attributed({ author, stranger, ranking, evidence, reason }, { name }, isAlone) {
  const rows = ranking.map(({ author, probability }) => [author, bar(probability)]);
  return card(
    author === null ? "No author is named" : `Likely by ${author}`,
    h("p", { class: "subjects" }, h("strong", {}, name)),
    stranger !== null &&
      h(
        "dl",
        { class: "shares" },
        h("dt", {}, "Probability that no candidate wrote it"),
        h("dd", {}, bar(stranger, { kind: colour(1) })),
      ),
    reason && note(reason),
    rows.length > 0 && [
      table("Ranking", ["Candidate", "Probability, if one of them wrote it"], rows),
      note("A name is a lead to follow up, not a proof."),
      habits(evidence, ranking[0].author, isAlone),
    ],
  );
}
