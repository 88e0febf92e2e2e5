// Texts grouped by author, with their pictures.

import { card, note } from "../../parts/dom.js";
import { count, stem } from "../../parts/format.js";
import { picture } from "../../parts/pictures.js";
import { table } from "../../parts/tables.js";
import { AUNT, DRIVER, RECTOR } from "../examples/voices.js";
import { BACKGROUND, backgroundOf } from "./references.js";
import { bare, EMPTY, example, names, textBoxes, textsOf } from "./texts.js";

export function grouping() {
  const controls = textBoxes({
    texts: { legend: "Texts", hint: "Two or more, each by one author." },
    background: BACKGROUND,
  });
  return {
    path: "map",
    tab: "Map of texts",
    summary: "Which of many texts belong together, as groups and as pictures.",
    verb: "Group",
    models: { authorship: "Model" },
    controls,
    fields: Object.values(controls).map((box) => box.node),
    examples: {
      "Three voices": {
        texts: example({ Aunt: AUNT, Driver: DRIVER, Rector: RECTOR }),
        background: EMPTY,
      },
    },
    answer,
  };
}

async function answer(values, models, ask) {
  const texts = textsOf(values.texts);
  if (texts.length < 2) return card(null, "Add two texts or more.");
  const background = backgroundOf(values.background, models.collection);
  const body = { texts: bare(texts), background, model: models.authorship };
  const labels = texts.map(({ name }) => stem(name));
  const [{ groups, reasons }, tree] = await Promise.all([
    ask("authorship/cluster", body),
    ask("authorship/cluster", { ...body, labels, format: "svg" }),
  ]);
  const rows = [...Map.groupBy(texts, (_, index) => groups[index])].map(([group, own]) => [
    group + 1,
    names(own),
  ]);
  return [
    card(
      `${count(texts.length, "text")} in ${count(rows.length, "group")}`,
      table("Groups", ["Group", "Texts that seem to have one author"], rows),
      reasons.map((reason, index) => reason && note(`${texts[index].name}: ${reason}`)),
    ),
    card("Dendrogram", picture(tree, "The texts, grouped by author", "dendrogram.svg", [1, 0])),
  ];
}
