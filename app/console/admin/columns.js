// Choosing a dataset, and which of its columns stands for each of a task's.

import { fill, h } from "../parts/dom.js";
import { count, time } from "../parts/format.js";
import { field, group, row, select } from "../parts/forms.js";

export function datasetName({ filename, sheet, sheets }) {
  return sheets.length > 1 ? `${filename}, ${sheet}` : filename;
}

export function datasetChoices(datasets) {
  return datasets.map((dataset) => [
    dataset.id,
    `${datasetName(dataset)} (${count(dataset.rows, "row")}, ${time(dataset.created)})`,
  ]);
}

/** How many columns of the largest of `sets` the dataset has in full. */
export function fit(dataset, sets) {
  const complete = sets.filter((names) => names.every((name) => source(dataset, name, {})));
  return Math.max(0, ...complete.map((names) => names.length));
}

/** The [name, column] of each required column, as the API reads the dataset under `renames`. */
export function sources(dataset, sets, renames) {
  const complete = (names) => names.every((name) => source(dataset, name, renames));
  const ranked = byMapping(sets, renames);
  return (ranked.find(complete) ?? ranked[0]).map((name) => [name, source(dataset, name, renames)]);
}

/**
 * A dataset needs every name of one of `sets`. `renames()` gives the API's `columns`, and `earlier`
 * is such an answer to start from.
 */
export function columnFields(dataset, sets, optional = [], earlier = {}) {
  const likeliest = sources(dataset, sets, earlier).map(([name]) => name);
  const kinds = sets.map((names) => [names.join(), names.join(" and ")]);
  const kind = select(kinds, likeliest.join());
  const required = () => kind.value.split(",");
  const pickers = new Map(
    [...sets.flat(), ...optional].map((name) => [name, picker(dataset, name, optional, earlier)]),
  );
  const fields = h("div", {});

  function show() {
    const shown = [
      required().map((name) => field(name, pickers.get(name))),
      optional.map((name) => field(`${name} (optional)`, pickers.get(name))),
    ];
    fill(fields, row(shown));
  }

  function renames() {
    const chosen = [...pickers].map(([name, { value }]) => [
      name,
      ([...required(), ...optional].includes(name) && value) || null,
    ]);
    // A validation dataset may lack an optional column, unless that is named here.
    const isNeeded = ([name, column]) =>
      required().includes(name) || column !== source(dataset, name, {});
    return Object.fromEntries(chosen.filter(isNeeded));
  }

  kind.onchange = show;
  show();
  return {
    node: group("Columns", sets.length > 1 && row(field("Columns to use", kind)), fields),
    renames,
  };
}

function picker(dataset, name, optional, earlier) {
  const isOptional = optional.includes(name);
  const found = source(dataset, name, earlier) ?? (!isOptional && guess(dataset, name));
  const menu = select([["", isOptional ? "None" : "Choose…"], ...dataset.columns], found);
  menu.required = !isOptional;
  return menu;
}

function source({ columns }, name, renames) {
  if (renames[name] === null) return null;
  const find = (wanted) => columns.find((column) => column.toLowerCase() === wanted?.toLowerCase());
  return find(renames[name]) ?? find(name) ?? null;
}

// The texts are most likely in the column with the longest cells.
function guess(dataset, name) {
  const { columns, preview } = dataset;
  const length = (column) => preview.reduce((sum, cells) => sum + cells[column].length, 0);
  const longest = columns.reduce((best, column) => (length(column) > length(best) ? column : best));
  return source(dataset, name, {}) ?? (name === "text" || columns.length === 1 ? longest : null);
}

function byMapping(sets, renames) {
  const mapped = (names) => names.filter((name) => renames[name]).length;
  return sets.toSorted((a, b) => mapped(b) - mapped(a));
}
