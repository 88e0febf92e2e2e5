// Choosing a dataset, and which of its columns stands for each of a task's.

import { count, time } from "../parts/format.js";
import { field, group, row, select } from "../parts/forms.js";

export function datasetChoices(datasets) {
  return datasets.map(({ id, filename, rows, created }) => [
    id,
    `${filename} (${count(rows, "row")}, ${time(created)})`,
  ]);
}

/** How many columns of the largest of `sets` the dataset has in full. */
export function fit(dataset, sets) {
  const complete = sets.filter((names) => names.every((name) => namesake(dataset, name)));
  return Math.max(0, ...complete.map((names) => names.length));
}

/** A dataset needs every name of one of `sets`. `renames()` gives the API's `columns`. */
export function columnFields(dataset, sets, optional = []) {
  const pickers = [...new Set([...sets.flat(), ...optional])].map((name) => {
    const found = namesake(dataset, name);
    const picker = select([...(found ? [] : [["", "None"]]), ...dataset.columns], found);
    picker.required = sets.every((names) => names.includes(name));
    return { name, found, picker };
  });
  const label = (name) => (optional.includes(name) ? `${name} (optional)` : name);
  const legend = `Columns: ${sets.map((names) => names.join(" and ")).join(", or ")}`;
  return {
    node: group(legend, row(pickers.map(({ name, picker }) => field(label(name), picker)))),
    renames: () =>
      Object.fromEntries(
        pickers
          .filter(({ found, picker }) => picker.value && picker.value !== found)
          .map(({ name, picker }) => [name, picker.value]),
      ),
  };
}

function namesake(dataset, name) {
  return dataset.columns.find((column) => column.toLowerCase() === name);
}
