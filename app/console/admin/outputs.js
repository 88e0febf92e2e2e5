// A job's rows: a batch's answers, or the rows that a model got wrong.

import { firstRows, get } from "../api.js";
import { card, note } from "../parts/dom.js";
import { save } from "../parts/files.js";
import { count, figure, percent, shorten, stem } from "../parts/format.js";
import { actions, button } from "../parts/forms.js";
import { inline, table, textCell } from "../parts/tables.js";

const SHOWN_ROWS = 20;
const SHOWN_LABELS = 2;
const LONGEST_CELL = 240;

export async function answersCard({ id }, dataset) {
  const rows = await firstRows(id, SHOWN_ROWS);
  const filled = rows.flatMap((row) => Object.keys(row).filter((name) => row[name] !== null));
  const columns = [...new Set(["row", ...filled])];
  const name = `${stem(dataset?.filename ?? id)}-scored`;
  const saving = saver("Save as a spreadsheet", id, name, "xlsx");
  saving.firstChild.classList.add("primary");
  return card(
    "Answers",
    actions(
      saving,
      ["csv", "jsonl", "parquet"].map((format) => saver(`Save as .${format}`, id, name, format)),
    ),
    table(
      "Answers",
      columns,
      rows.map((row) => columns.map((column) => cell(readable(row, column)))),
    ),
    rows.length === SHOWN_ROWS && note(`The first ${SHOWN_ROWS} rows. The file has them all.`),
  );
}

export async function mistakesCard({ id, model, options, metrics }) {
  const rows = (await firstRows(id, SHOWN_ROWS)).filter((row) => !row.correct);
  // The output starts with the mistakes. A model of scores has no right and wrong.
  const right = metrics.accuracy ?? metrics.exact_match;
  const wrong = right === undefined ? null : Math.round(metrics.rows * (1 - right));
  const source = options.columns?.text ?? "text";
  const cells = rows.map((row) => [
    row.row,
    cell(row[`input.${source}`] ?? row[source]),
    cell(row.expected),
    cell("difference" in row ? row.score : "probability" in row ? row.label : row.labels),
    ...("probability" in row ? [percent(row.probability)] : []),
  ]);
  const headers = ["Row", "Text", "Your answer", "The model's", "How sure"];
  const name = model.replace("@", "-");
  return card(
    wrong === null ? "The rows that it missed by most" : `It got ${count(wrong, "row")} wrong`,
    actions(
      wrong > 0 && saver("Save the mistakes", id, `${name}-mistakes`, "xlsx", `&limit=${wrong}`),
      saver(`Save all ${figure(metrics.rows)} rows`, id, `${name}-rows`, "xlsx"),
    ),
    rows.length > 0 && [
      note(
        wrong > rows.length ? `The ${rows.length} surest mistakes. ` : "The surest come first. ",
        "Many of these are slips in the file itself: correct them there, and train again.",
      ),
      table("Mistakes", headers.slice(0, cells[0].length), cells),
    ],
  );
}

function saver(label, id, name, format, query = "") {
  return button(label, async () => {
    save(await get(`admin/jobs/${id}/output?format=${format}${query}`), `${name}.${format}`);
  });
}

function cell(value) {
  return textCell(shorten(inline(value), LONGEST_CELL));
}

function readable(row, column) {
  const value = row[column] ?? null;
  if (column !== "probabilities" || !value) return value;
  const likeliest = Object.entries(value).sort(([, a], [, b]) => b - a);
  return likeliest.slice(0, SHOWN_LABELS).map(([label, share]) => `${label} ${percent(share)}`);
}
