// Texts grouped by author, with their pictures.

import { card, note } from "../../parts/dom.js";
import { csv, save } from "../../parts/files.js";
import { count, stem } from "../../parts/format.js";
import { actions, button } from "../../parts/forms.js";
import { picture } from "../../parts/pictures.js";
import { table } from "../../parts/tables.js";
import { AUNT, DRIVER, RECTOR } from "../examples/voices.js";
import { wide } from "../trial.js";
import { AS_BACKGROUND, BACKGROUND, backgroundOf } from "./references.js";
import { bare, EMPTY, example, names, textBoxes, textsOf } from "./texts.js";

const AT_NAMES = { start: [1, 0], least: 0.85 };
const WHOLE = { least: 0 };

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
    models: AS_BACKGROUND,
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
  const draw = (picture) => ask("authorship/cluster", { ...body, labels, picture, format: "svg" });
  const [{ groups, probabilities, reasons }, map, tree] = await Promise.all([
    ask("authorship/cluster", body),
    draw("map"),
    draw("dendrogram"),
  ]);
  const matrix = [["", ...labels], ...probabilities.map((row, index) => [labels[index], ...row])];
  const rows = [...Map.groupBy(texts, (_, index) => groups[index])].map(([group, own]) => [
    group + 1,
    names(own),
  ]);
  return [
    card(
      `${count(texts.length, "text")} in ${count(rows.length, "group")}`,
      table("Groups", ["Group", "Texts that seem to have one author"], rows),
      reasons.map((reason, index) => reason && note(`${texts[index].name}: ${reason}`)),
      actions(button("Save the probabilities", () => save(csv(matrix), "probabilities.csv"))),
      note("That table has the probability of one author for every pair of texts."),
    ),
    wide(card("Dendrogram", picture(tree, "The texts, by author", "dendrogram.svg", AT_NAMES))),
    wide(card("Map", picture(map, "The texts, with like styles close together", "map.svg", WHOLE))),
  ];
}
