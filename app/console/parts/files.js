// Files that go to the user, and files that come from the user.

import { h } from "./dom.js";

export function save(blob, filename) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: filename }).click();
  URL.revokeObjectURL(href);
}

/** Rows of texts and numbers, as a file that a spreadsheet opens without running any text. */
export function csv(rows) {
  const cell = (value) =>
    typeof value === "string"
      ? `"${value.replace(/^(?=[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`
      : value;
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  // Excel reads UTF-8 only after a byte order mark.
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}

/** A button that asks for files. */
export function chooser(label, onFiles, kind = "choose") {
  const input = h("input", { type: "file", multiple: true });
  input.onchange = () => {
    const files = [...input.files];
    // Or the same file, once corrected, could not be chosen again.
    input.value = "";
    if (files.length) onFiles(files);
  };
  return h("label", { class: kind }, input, label);
}

/** Let files be dropped on an element. Dragged text is left to the browser. */
export function takeDrops(element, onFiles) {
  element.classList.add("takes-drops");
  element.ondragover = (event) => element.classList.toggle("over", holdsFiles(event));
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = (event) => {
    element.classList.remove("over");
    if (!holdsFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    onFiles([...event.dataTransfer.files]);
  };
  return element;
}

/** A file that misses its box goes to the page's only box, and never replaces the console. */
export function catchStrayDrops(page) {
  addEventListener("dragover", (event) => holdsFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    const boxes = page.querySelectorAll(".takes-drops");
    if (boxes.length === 1) boxes[0].ondrop(event);
    event.preventDefault();
  });
}

function holdsFiles(event) {
  return event.dataTransfer.types.includes("Files");
}
