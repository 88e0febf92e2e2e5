// Files that come from the API, and files that come from the user.

import { h, scroller } from "./dom.js";
import { actions } from "./forms.js";

/** One of the API's SVG replies. As an image, nothing in it can run. */
export function picture(blob, description, filename) {
  const image = h("img", { src: URL.createObjectURL(blob), alt: description });
  image.onload = () => URL.revokeObjectURL(image.src);
  const saving = h(
    "button",
    { type: "button", onclick: () => save(blob, filename) },
    "Save as SVG",
  );
  const zoom = h("button", { type: "button", "aria-pressed": "false" }, "Full size");
  zoom.onclick = () => (zoom.ariaPressed = image.classList.toggle("full"));
  return h("figure", { class: "picture" }, scroller(description, image), actions(zoom, saving));
}

export function save(blob, filename) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: filename }).click();
  URL.revokeObjectURL(href);
}

/** Refuses other encodings, where `file.text()` would put U+FFFD in the place of their letters. */
export async function readText(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8, and add it again.`);
  }
}

/** A file input that is also a place to drop files. */
export function dropZone(label, onFiles, multiple = false) {
  const input = h("input", { type: "file", multiple });
  input.onchange = () => {
    const files = [...input.files];
    // Or the same file, once corrected, could not be chosen again.
    input.value = "";
    if (files.length) onFiles(files);
  };
  const zone = h("label", { class: "drop" }, input, label);
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer.files.length) onFiles([...event.dataTransfer.files]);
  };
  return zone;
}
