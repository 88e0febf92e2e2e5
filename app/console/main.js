// Shows the page that the address names, as #/jobs/ID or #/train?dataset=ID.

import { datasetPage, datasetsPage } from "./admin/datasets.js";
import { jobPage, jobsPage } from "./admin/jobs.js";
import { keysPage } from "./admin/keys.js";
import { modelPage, modelsPage } from "./admin/models.js";
import { trainPage } from "./admin/train.js";
import { hasKey, setKey } from "./api.js";
import { authorshipPage } from "./methods/authorship/page.js";
import { informativenessPage } from "./methods/informativeness.js";
import { lexiconPage } from "./methods/lexicon.js";
import { patternsPage } from "./methods/patterns.js";
import { wienerPage } from "./methods/wiener.js";
import { wordsPage } from "./methods/words.js";
import { fill, heading, problem } from "./parts/dom.js";
import { forgetDrafts } from "./parts/drafts.js";
import { catchStrayDrops } from "./parts/files.js";
import { signInPage } from "./sign-in.js";

// A page takes {name, id, query, signal, refresh} and gives its nodes. Leaving it aborts `signal`.
const PAGES = new Map([
  ["words", wordsPage],
  ["words/ID", wordsPage],
  ["wiener", wienerPage],
  ["informativeness", informativenessPage],
  ["authorship", authorshipPage],
  ["authorship/ID", authorshipPage],
  ["patterns", patternsPage],
  ["lexicon", lexiconPage],
  ["lexicon/ID", lexiconPage],
  ["datasets", datasetsPage],
  ["datasets/ID", datasetPage],
  ["train", trainPage],
  ["jobs", jobsPage],
  ["jobs/ID", jobPage],
  ["models", modelsPage],
  ["models/ID", modelPage],
  ["keys", keysPage],
]);

const main = document.querySelector("main");
const keyButton = document.getElementById("key");
let visit;

async function show(instead) {
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const [path, search] = location.hash.slice(2).split("?");
  const [name, id] = (path || "words").split("/");
  const page = instead ?? PAGES.get(id ? `${name}/ID` : name) ?? missingPage;
  main.ariaBusy = true;
  const query = new URLSearchParams(search);
  const content = await render(page, { name, id, query, signal, refresh });
  if (signal.aborted) return;
  fill(main, content);
  main.ariaBusy = false;
  keyButton.textContent = hasKey() ? "Sign out" : "Sign in";
  document.title = `${main.querySelector("h1").textContent} · Lexigraph`;
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
}

async function render(page, place) {
  try {
    return await page(place);
  } catch (error) {
    if (error.status === 401 || error.status === 403) return signInPage(place, error);
    return [heading("This page cannot be shown"), problem(error)];
  }
}

function missingPage() {
  return heading("No such page", "Choose one from the menu.");
}

// The focused control has just been replaced, so the keyboard starts again from the title.
function refresh() {
  return show().then(focusTitle);
}

function focusTitle() {
  main.querySelector("h1")?.focus();
}

addEventListener("hashchange", refresh);
document.getElementById("skip").onclick = focusTitle;
keyButton.onclick = () => {
  if (!hasKey()) return show(signInPage).then(focusTitle);
  setKey(null);
  // A page keeps its draft as it is left.
  visit.abort();
  forgetDrafts();
  return refresh();
};
// A link to the address that is already shown fires no `hashchange`.
for (const link of document.querySelectorAll("header a[href^='#']")) {
  link.onclick = () => void (link.hash === location.hash && refresh());
}
catchStrayDrops(main);
show();
