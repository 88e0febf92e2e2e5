// Where the author changes along a text.

import { card, h, note } from "../../parts/dom.js";
import { count, percent, shorten, stem } from "../../parts/format.js";
import { picture } from "../../parts/pictures.js";
import { table, textCell } from "../../parts/tables.js";
import { DRIVER, RECTOR } from "../examples/voices.js";
import { AS_CANDIDATES, BACKGROUND, backgroundOf, CANDIDATES, candidatesOf } from "./references.js";
import { bare, EMPTY, example, textBoxes, textsOf } from "./texts.js";

const OPENING_CHARACTERS = 120;

export function hands() {
  const controls = textBoxes({
    texts: { legend: "Texts", hint: "Each hand needs some hundreds of words.", pastes: true },
    background: BACKGROUND,
    candidates: { ...CANDIDATES, legend: "Candidates (optional)" },
  });
  return {
    path: "hands",
    tab: "Hands along a text",
    summary: "Where one author leaves off and another takes over, and who they are.",
    verb: "Divide",
    models: AS_CANDIDATES,
    controls,
    fields: Object.values(controls).map((box) => box.node),
    examples: {
      "Two voices": {
        texts: example({ "Rector and driver": [[...RECTOR, ...DRIVER].join("\n\n")] }),
        candidates: EMPTY,
        background: EMPTY,
      },
    },
    answer,
  };
}

async function answer(values, models, ask) {
  const texts = textsOf(values.texts);
  if (!texts.length) return card(null, "Now add a text to divide.");
  const among = candidatesOf(values.candidates, models.collection);
  const background = backgroundOf(values.background);
  const body = { texts: bare(texts), ...among, background, model: models.authorship };
  const labels = texts.map(({ name }) => stem(name));
  const [{ results }, strips] = await Promise.all([
    ask("authorship/changes", body),
    ask("authorship/changes", { ...body, labels, format: "svg" }),
  ]);
  return [
    card("The hands", picture(strips, "The hands along each text", "hands.svg", { least: 0 })),
    results.map((result, index) => divided(result, texts[index])),
  ];
}

function divided({ segments, reason }, { name, text }) {
  // The API counts code points, and a string's own indices do not.
  const letters = [...text];
  const rows = segments.map(({ start, end, words, group, author, change }) => {
    const opening = letters.slice(start, Math.min(end, start + OPENING_CHARACTERS + 1)).join("");
    return [
      `${letter(group)}${author === null ? "" : `: ${author}`}`,
      textCell(shorten(opening, OPENING_CHARACTERS)),
      words,
      percent(change),
    ];
  });
  const found = new Set(segments.map(({ group }) => group)).size;
  return card(
    reason ? "Not divided" : found > 1 ? count(found, "hand") : "No change of hand was found",
    h("p", { class: "subjects" }, h("strong", {}, name)),
    reason && note(reason),
    table("Parts", ["Hand", "Begins", "Words", "Probability of a change there"], rows),
  );
}

// As the picture names them.
function letter(group) {
  return group < 26 ? String.fromCharCode(65 + group) : group + 1;
}
