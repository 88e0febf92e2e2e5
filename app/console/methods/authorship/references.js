// What a text is held against: a background of other people's texts, or candidate authors.

import { bare, textsOf } from "./texts.js";

export const BACKGROUND = {
  legend: "Background (optional)",
  hint: "20 or more texts of the same kind by other people. They make the answer surer.",
};
export const CANDIDATES = {
  legend: "Candidates",
  hint: "Texts of known authors. A file named austen_emma.txt is taken for austen's.",
  hasAuthors: true,
};

/** The request's `background`. */
export function backgroundOf(box) {
  const texts = textsOf(box);
  return texts.length ? bare(texts) : undefined;
}

/** The request's `candidates`, or null. */
export function candidatesOf(box) {
  const texts = textsOf(box);
  if (!texts.length) return null;
  const byAuthor = [...Map.groupBy(texts, ({ author }) => author.trim())];
  if (byAuthor.length < 2) throw new Error("Add texts of at least two candidates.");
  return { candidates: Object.fromEntries(byAuthor.map(([author, own]) => [author, bare(own)])) };
}
