// What a text is held against: a background of other people's texts, or candidate authors.

import { h, link } from "../../parts/dom.js";
import { bare, textsOf } from "./texts.js";

const LEAST_BACKGROUND = 20;

export const BACKGROUND = {
  legend: "Background (optional)",
  hint: `${LEAST_BACKGROUND} or more texts of the same kind by other people. They make it surer.`,
};
export const CANDIDATES = {
  legend: "Candidates",
  hint: "Texts of known authors. A file named austen_emma.txt is taken for austen's.",
  hasAuthors: true,
};
export const AS_BACKGROUND = { collection: "Or a collection as background", authorship: "Model" };
export const AS_CANDIDATES = { collection: "Or a collection of candidates", authorship: "Model" };

export function collectionNote() {
  return h(
    "small",
    {},
    "A collection stores many authors once. To make one, ",
    link("datasets", "upload a zip"),
    " with a folder for each author.",
  );
}

/** The request's `background`. */
export function backgroundOf(box, collection) {
  const texts = textsOf(box);
  checkAlone(texts, collection);
  if (texts.length > 0 && texts.length < LEAST_BACKGROUND)
    throw new Error(`A background needs ${LEAST_BACKGROUND} texts, and this has ${texts.length}.`);
  return texts.length ? bare(texts) : collection;
}

/** The request's `candidates` or `collection`, or null. */
export function candidatesOf(box, collection) {
  const texts = textsOf(box);
  checkAlone(texts, collection);
  if (collection) return { collection };
  if (!texts.length) return null;
  const byAuthor = [...Map.groupBy(texts, ({ author }) => author.trim())];
  if (byAuthor.length < 2) throw new Error("Add texts of at least two candidates.");
  return { candidates: Object.fromEntries(byAuthor.map(([author, own]) => [author, bare(own)])) };
}

function checkAlone(texts, collection) {
  if (collection && texts.some((text) => !text.isExample))
    throw new Error(`Use either ${collection} or the texts that you added in its place, not both.`);
}
