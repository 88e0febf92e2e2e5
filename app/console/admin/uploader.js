// The form that uploads datasets, and says how a file is to be read.

import { upload } from "../api.js";
import { fill, h, note, problem } from "../parts/dom.js";
import { chooser, takeDrops } from "../parts/files.js";
import { size } from "../parts/format.js";
import { field, form, row, select, textInput } from "../parts/forms.js";

const FORMATS =
  "Excel, CSV, TSV, JSON Lines, Parquet, plain text, a document, or a zip of documents.";

// What each dataset was uploaded from, since the service keeps only its rows.
const origins = new Map();

/** `onUploaded(datasets, isClean)` follows each run of uploads. Failed files wait for a retry. */
export function uploader(onUploaded) {
  const reading = readingFields(textInput({ placeholder: "The likeliest" }));
  const status = h("p", { class: "note", role: "status" }, FORMATS);
  const progress = h("progress", { hidden: true, "aria-label": "Upload" });
  const failures = h("div", { class: "stack" });
  let waiting = [];

  async function sendAll() {
    if (!waiting.length) throw new Error("Choose a file first.");
    const [datasets, failed] = [[], []];
    fill(failures);
    progress.hidden = false;
    // Files that are dropped meanwhile join the list.
    for (const file of waiting) {
      fill(status, `Reading ${file.name}, ${size(file.size)}`);
      try {
        datasets.push(await send({ file, ...reading.values() }, progress));
      } catch ({ message }) {
        failed.push(file);
        const named = message.includes(file.name) ? message : `${file.name}: ${message}`;
        failures.append(problem({ message: named }));
      }
    }
    waiting = failed;
    progress.hidden = true;
    const names = datasets.map((dataset) => dataset.filename).join(", ");
    fill(status, names ? `Uploaded ${names}.` : FORMATS);
    if (failed.length) reading.node.open = true;
    await onUploaded(datasets, !failed.length);
  }

  function add(files) {
    if (!progress.hidden) return waiting.push(...files);
    waiting = files;
    sending.requestSubmit();
  }

  const zone = chooser("Drop files here, or choose them", add, "drop");
  const sending = form("Upload", [zone, status, progress, failures, reading.node], sendAll);
  // The button is only for another try, since a file is sent as soon as it is chosen.
  reading.node.append(sending.querySelector("button"));
  return takeDrops(sending, add);
}

/** Makes another dataset from the same file, with another sheet or header row. */
export function rereader({ id, filename, sheet, sheets }) {
  const origin = origins.get(id);
  const reading = readingFields(sheets.length > 0 && select(sheets, sheet), origin);
  const file = h("input", { type: "file", required: true });
  const again = async () => {
    const dataset = await send({ file: origin?.file ?? file.files[0], ...reading.values() });
    location.hash = `#/datasets/${dataset.id}`;
  };
  const fields = [
    note("This makes another dataset, and leaves this one as it is."),
    !origin && field("File", file, `Choose ${filename} again: only its rows were kept.`),
    reading.fields,
  ];
  const summary = `Read ${sheets.length > 1 ? "another sheet, or " : ""}with another header row`;
  return h("details", {}, h("summary", {}, summary), form("Read it again", fields, again));
}

async function send(fields, progress) {
  const dataset = await upload("admin/datasets", fields, (share) => {
    // Once all is sent, there is no telling how long the reading takes.
    if (share < 1) progress?.setAttribute("value", share);
    else progress?.removeAttribute("value");
  });
  origins.set(dataset.id, fields);
  return dataset;
}

function readingFields(sheet, earlier) {
  const header = h("input", { type: "number", min: 1, placeholder: "Found by itself" });
  const encoding = textInput({ placeholder: "utf-8", maxlength: 40, value: earlier?.encoding });
  const fields = row(
    sheet && field("Sheet", sheet, "Of a workbook."),
    field("Header row", header, "The number of the row that names the columns."),
    field("Encoding", encoding, "Only for a text file that is not Unicode, such as cp1251."),
  );
  return {
    fields,
    node: h("details", {}, h("summary", {}, "Sheet, header row and encoding"), fields),
    values: () => ({
      sheet: sheet.value,
      header_row: header.value,
      encoding: encoding.value.trim(),
    }),
  };
}
