// The list of datasets, and one dataset with what can be done with it.

import { get, request } from "../api.js";
import { badge, card, fill, h, heading, link, note, warning } from "../parts/dom.js";
import { count, shorten, time } from "../parts/format.js";
import { actions, button } from "../parts/forms.js";
import { listing, table, textCell } from "../parts/tables.js";
import { datasetName } from "./columns.js";
import { scoring } from "./scoring.js";
import { rereader, uploader } from "./uploader.js";

const LONGEST_COLUMN_LIST = 120;

export async function datasetsPage({ query, signal }) {
  const load = () =>
    listing("admin/datasets", query, ["File", "Rows", "Columns", "Uploaded"], (dataset) => [
      [
        link(`datasets/${dataset.id}`, datasetName(dataset)),
        dataset.warnings.length > 0 && [" ", badge(count(dataset.warnings.length, "warning"))],
      ],
      dataset.rows,
      shorten(dataset.columns.join(", "), LONGEST_COLUMN_LIST),
      time(dataset.created),
    ]);
  const known = h("div", { class: "stack" }, await load());

  async function showUploaded(datasets, isClean) {
    if (signal.aborted || !datasets.length) return;
    if (isClean && datasets.length === 1) location.hash = `#/datasets/${datasets[0].id}`;
    else fill(known, await load());
  }

  return [
    heading("Datasets", "Files to score with a model, to train on, or to compare versions on."),
    uploader(showUploaded),
    card("Uploaded", known),
  ];
}

export async function datasetPage({ id }) {
  const dataset = await get(`admin/datasets/${id}`);
  const { rows, columns, preview, warnings, created } = dataset;
  const name = datasetName(dataset);
  const remove = async () => {
    await request("DELETE", `admin/datasets/${id}`);
    location.hash = "#/datasets";
  };
  const cells = preview.map((row, index) => [
    index + 1,
    ...columns.map((own) => textCell(row[own])),
  ]);
  const scorer = await scoring(dataset);
  const toScorer = () => {
    scorer.scrollIntoView();
    scorer.querySelector("select").focus();
  };
  return [
    heading(name, `${count(rows, "row")}, uploaded ${time(created)}`),
    actions(
      h("button", { type: "button", class: "primary", onclick: toScorer }, "Score it"),
      h("a", { class: "primary", href: `#/train?dataset=${id}` }, "Train on it"),
      columns.includes("author") &&
        link(`train?dataset=${id}&task=collection`, "Make a collection"),
      button("Delete", remove, `Delete ${name}? The models trained on it stay.`),
    ),
    card(
      "Preview",
      warnings.map((text) => warning(text)),
      rereader(dataset),
      table("Preview", ["", ...columns], cells),
      note("The first rows, with long cells cut short."),
    ),
    scorer,
  ];
}
