// Uploading datasets, listing them, and previewing one.

import { get, request, upload } from "../api.js";
import { card, fill, h, heading, link, note } from "../parts/dom.js";
import { dropZone } from "../parts/files.js";
import { count, size, time } from "../parts/format.js";
import { actions, button, field, form, textInput } from "../parts/forms.js";
import { listing, table } from "../parts/tables.js";

const FORMATS =
  "CSV, TSV, Excel, JSON Lines, Parquet or plain text, gzipped or not, or a zip of texts.";

export async function datasetsPage({ query, signal }) {
  const known = await listing(
    "admin/datasets",
    query,
    ["File", "Rows", "Columns", "Uploaded"],
    (dataset) => [
      link(`datasets/${dataset.id}`, dataset.filename),
      dataset.rows,
      dataset.columns.join(", "),
      time(dataset.created),
    ],
  );
  return [
    heading("Datasets", "Rows to train on, or to compare versions on."),
    uploader(signal),
    card("Uploaded", known),
  ];
}

export async function datasetPage({ id }) {
  const { filename, rows, columns, preview, created } = await get(`admin/datasets/${id}`);
  const remove = async () => {
    await request("DELETE", `admin/datasets/${id}`);
    location.hash = "#/datasets";
  };
  const cells = preview.map((row, index) => [index + 1, ...columns.map((column) => row[column])]);
  return [
    heading(filename, `${count(rows, "row")}, uploaded ${time(created)}`),
    actions(
      h("a", { class: "primary", href: `#/train?dataset=${id}` }, "Train on it"),
      button("Delete", remove, `Delete ${filename}? The models trained on it stay.`),
    ),
    card(
      "Preview",
      table("Preview", ["Row", ...columns], cells),
      note("The first rows, with long cells cut short."),
    ),
  ];
}

function uploader(signal) {
  const encoding = textInput({ placeholder: "utf-8", maxlength: 40 });
  const chosen = note(FORMATS);
  const progress = h("progress", { hidden: true, "aria-label": "Upload" });
  let file;

  async function send() {
    if (!file) throw new Error("Choose a file first.");
    const body = new FormData();
    body.append("file", file);
    if (encoding.value.trim()) body.append("encoding", encoding.value.trim());
    progress.hidden = false;
    try {
      const { id } = await upload("admin/datasets", body, (share) => {
        // Once all is sent, there is no telling how long the reading takes.
        if (share < 1) progress.value = share;
        else progress.removeAttribute("value");
      });
      if (!signal.aborted) location.hash = `#/datasets/${id}`;
    } finally {
      progress.hidden = true;
    }
  }

  const zone = dropZone("Drop a file here, or choose one", (files) => {
    if (!progress.hidden) return;
    [file] = files;
    fill(chosen, `${file.name}, ${size(file.size)}`);
    sending.requestSubmit();
  });
  const hint = "Only for a text file that is neither UTF-8 nor UTF-16, such as cp1251.";
  const sending = form("Upload", [zone, chosen, progress, field("Encoding", encoding, hint)], send);
  return sending;
}
