// Boxes of named texts. The user's first text, in any box of a form, replaces all its examples.

import { disclosure, fill, h } from "../../parts/dom.js";
import { count, shorten, stem } from "../../parts/format.js";
import { field, group, textInput } from "../../parts/forms.js";
import { takeDocuments } from "../documents.js";

const PREVIEW_CHARACTERS = 2000;
const LONGEST_NAME = 60;

export const EMPTY = { documents: [], pasted: "" };

/** A box's value for an example, from each writer's passages. `first` numbers the first of them. */
export function example(writers, first = 1) {
  const documents = Object.entries(writers).flatMap(([author, texts]) =>
    texts.map((text, index) => {
      const name = `${author} ${first + index} (example)`;
      return { ...measured(name, text), author, isExample: true };
    }),
  );
  return { documents, pasted: "" };
}

/** The {name, text, author} of each text in a box's value. */
export function textsOf({ documents, pasted }, name = "The pasted text") {
  return pasted.trim() ? [...documents, { name, text: pasted }] : documents;
}

export function bare(texts) {
  return texts.map(({ text }) => text);
}

export function names(texts) {
  return new Intl.ListFormat("en").format(texts.map(({ name }) => name));
}

/** Make a form's controls from each one's {legend, hint, pastes, hasAuthors}. */
export function textBoxes(descriptions) {
  const dropExamples = () => Object.values(boxes).map((box) => box.dropExamples());
  const boxes = Object.fromEntries(
    Object.entries(descriptions).map(([name, own]) => [name, textBox(own, dropExamples)]),
  );
  return boxes;
}

function textBox({ legend, hint, pastes, hasAuthors }, dropExamples) {
  const list = h("div", { class: "stack named-texts" });
  const area = h("textarea", {
    rows: 2,
    dir: "auto",
    placeholder: "Paste a text",
    "aria-label": `${legend}: pasted text`,
  });
  const node = group(legend, hint && h("small", {}, hint), list, pastes && area);
  let documents = [];

  function show(chosen) {
    documents = chosen;
    fill(list, documents.map(entry));
  }

  function entry(item) {
    const { name, text, words } = item;
    const remove = () => {
      show(documents.filter((other) => other !== item));
      node.querySelector("[type=file]").focus();
      node.form.requestSubmit();
    };
    const rename = ({ target }) => (item.author = target.value);
    return h(
      "div",
      { class: "named-text" },
      disclosure([name, " ", h("small", {}, count(words, "word"))], () =>
        h("p", { dir: "auto" }, shorten(text, PREVIEW_CHARACTERS)),
      ),
      h("button", { type: "button", "aria-label": `Remove ${name}`, onclick: remove }, "×"),
      hasAuthors &&
        field("Author", textInput({ value: item.author, required: true, oninput: rename })),
    );
  }

  area.oninput = () => {
    // The answer on the page is still the example's.
    if (dropExamples().includes(true)) area.form.requestSubmit();
  };
  node.classList.add("text-box");
  takeDocuments(node, "Add documents", (read) => {
    dropExamples();
    const isNew = ({ name, text }) =>
      !documents.some((own) => own.name === name && own.text === text);
    const added = read.map(({ name, text }) => ({
      ...measured(shorten(name, LONGEST_NAME), text),
      author: stem(name).split("_")[0],
    }));
    show([...documents, ...added.filter(isNew)]);
  });
  return {
    node,
    dropExamples() {
      const hadSome = documents.some((item) => item.isExample);
      if (hadSome) show(documents.filter((item) => !item.isExample));
      return hadSome;
    },
    get value() {
      return { documents, pasted: area.value };
    },
    set value(chosen) {
      area.value = chosen.pasted;
      show(chosen.documents);
    },
  };
}

function measured(name, text) {
  return { name, text, words: text.split(/\s+/).filter(Boolean).length };
}
