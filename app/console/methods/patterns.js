// Words cut into morphemes, their paths through the map, and each map with those cells marked.

import { colour } from "../parts/charts.js";
import { card, h, note } from "../parts/dom.js";
import { figure, shorten } from "../parts/format.js";
import { field, textArea } from "../parts/forms.js";
import { picture } from "../parts/pictures.js";
import { table } from "../parts/tables.js";
import { documentField } from "./documents.js";
import { trial, wide } from "./trial.js";

const MOST_WORDS = 100;
const LONGEST_WORD_LIST = 200;
// Where models/patterns/picture.py draws the cells, in pixels.
const MAP_LEFT = 24;
const MAP_TOP = 48;
const CELL_WIDTH = 48;
const CELL_HEIGHT = 22;

export function patternsPage(place) {
  const words = textArea(3);
  const threshold = h("input", {
    type: "number",
    min: 0,
    max: 1,
    step: "any",
    required: true,
    value: 0.3,
  });
  const hint = "Under the map, an arrow shows which pattern follows which. Raise this for fewer.";
  return trial(place, "Patterns", {
    summary: "The parts of words, and a map of letter patterns that was learnt from plain text.",
    verb: "Segment",
    models: { patterns: "Model" },
    controls: { words, threshold },
    fields: [documentField("Words", words), field("Weakest arrow", threshold, hint)],
    examples: {
      English: { words: "unkindly walking carelessness teachers" },
      Russian: { words: "переписывать подводный учителями" },
      Kazakh: { words: "кітаптарымыз балаларға оқушылар" },
    },
    answer,
  });
}

async function answer({ words: text, threshold }, { patterns: model }, ask) {
  const all = [...new Set(text.match(/[\p{L}\p{M}\p{N}]+(?:['’-][\p{L}\p{M}\p{N}]+)*/gu))];
  if (!all.length) return note("There is no word here.");
  const words = all.slice(0, MOST_WORDS);
  const { segments, models, reasons } = await ask("patterns/segment", { words, model });
  const traces = (await ask("patterns/trace", { words, model })).results;
  const used = [...new Set(models)].filter(Boolean);
  const rows = segments.map((parts, index) => [
    [
      h(
        "span",
        { class: "morphs" },
        (parts ?? [words[index]]).map((part, at) => h("span", { class: colour(at) }, part)),
      ),
      used.length > 1 && note(models[index]),
    ],
    models[index] ? h("span", { class: "trace" }, traces[index].map(step)) : note(reasons[index]),
  ]);

  async function map(model) {
    const own = (_, index) => models[index] === model;
    const query = new URLSearchParams({ model, threshold: threshold || 0, format: "svg" });
    const drawn = await outline(await ask(`patterns/graph?${query}`), traces.filter(own).flat());
    const listed = shorten(words.filter(own).join(", "), LONGEST_WORD_LIST);
    return card(
      `The map of ${model}`,
      note(`Patterns that are alike lie close together. Outlined are the cells of: ${listed}`),
      picture(drawn, "The pattern map, and what follows what", `${model.replace("@", "-")}.svg`),
    );
  }

  return [
    card(
      "Parts",
      table(
        "Parts",
        ["Word", "Letter by letter: its pattern, and that cell's row and column"],
        rows,
      ),
      all.length > MOST_WORDS && note(`The first ${MOST_WORDS} of ${figure(all.length)} words.`),
    ),
    (await Promise.all(used.map(map))).map(wide),
  ];
}

function step({ letter, cell, pattern }) {
  return h("span", {}, h("code", {}, pattern || letter), h("small", {}, cell?.join(",") ?? "–"));
}

async function outline(map, steps) {
  const boxes = steps
    .filter(({ cell }) => cell)
    .map(({ cell: [row, column] }) => {
      const corner = `${MAP_LEFT + column * CELL_WIDTH} ${MAP_TOP + row * CELL_HEIGHT}`;
      return `M${corner}h${CELL_WIDTH - 1}v${CELL_HEIGHT - 1}h${1 - CELL_WIDTH}z`;
    });
  const path = boxes.join("");
  const marks = `<path id="marks" d="${path}" fill="none" stroke="black" stroke-width="3"/>`;
  return new Blob([(await map.text()).replace(/(?=<\/svg>\s*$)/, marks)], { type: map.type });
}
