// Has the service read the text out of the user's documents.

import { upload } from "../api.js";
import { fill, h, link, problem } from "../parts/dom.js";
import { chooser, takeDrops } from "../parts/files.js";
import { actions, field, select } from "../parts/forms.js";

const ENCODINGS = [
  ["", "Choose…"],
  ["cp1252", "Western Windows (cp1252)"],
  ["cp1250", "Central European Windows (cp1250)"],
  ["cp1251", "Cyrillic Windows (cp1251)"],
  ["koi8-r", "Cyrillic Unix (KOI8-R)"],
  ["cp866", "Cyrillic DOS (cp866)"],
  ["kz1048", "Kazakh (KZ-1048)"],
  ["cp1253", "Greek Windows (cp1253)"],
  ["cp1254", "Turkish Windows (cp1254)"],
  ["mac-roman", "Western Mac"],
  ["utf-16-le", "UTF-16"],
];

/** A text area whose text a document replaces. `onOpened(documents)` runs before the answer. */
export function documentField(label, area, hint, onOpened) {
  const box = h("div", { class: "text-box" }, field(label, area, hint));
  return takeDocuments(box, "Open a document", (documents) => {
    area.value = documents.map(({ text }) => text).join("\n\n");
    onOpened?.(documents);
  });
}

/**
 * Give `box` a button for documents, and let them be dropped on it. `onRead` gets the {name, text,
 * format} of those that could be read, and then the box's form is submitted.
 */
export function takeDocuments(box, label, onRead) {
  const status = h("small", { "aria-live": "polite" }, "or drop here");
  const failures = h("div", { class: "stack" });

  async function read(files, encoding) {
    const [documents, undecoded] = [[], []];
    fill(failures);
    box.ariaBusy = true;
    for (const file of files) {
      fill(status, `Reading ${file.name}`);
      try {
        const { text, format } = await upload("documents/extract", { file, encoding });
        if (!text.trim()) throw new Error("it has no text.");
        documents.push({ name: file.name, text, format });
      } catch (error) {
        if (error.message.includes('"encoding"') || encoding) undecoded.push(file);
        else failures.append(refusal(file, error));
      }
    }
    if (undecoded.length) failures.append(encodingMenu(undecoded, encoding, read));
    fill(status, "or drop here");
    box.ariaBusy = false;
    if (!documents.length) return;
    onRead(documents);
    box.closest("form").dispatchEvent(new Event("submit", { cancelable: true }));
  }

  box.append(actions(chooser(label, read), status), failures);
  return takeDrops(box, read);
}

function refusal({ name }, { message }) {
  const shown = problem({ message: message.includes(name) ? message : `${name}: ${message}` });
  if (message.includes("as a dataset")) shown.append(" ", link("datasets", "Go to Datasets"));
  return shown;
}

function encodingMenu(files, tried, read) {
  const menu = select(ENCODINGS);
  menu.onchange = () => read(files, menu.value);
  const names = files.map((file) => file.name).join(", ");
  const message = `${names} ${files.length > 1 ? "are" : "is"} not ${tried ?? "UTF-8"} text.`;
  return h("div", { class: "stack" }, problem({ message }), field("Read it as", menu));
}
