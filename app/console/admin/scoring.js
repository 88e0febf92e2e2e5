// The form that has a model answer every row of a dataset.

import { get, list, submit } from "../api.js";
import { fill, h, note } from "../parts/dom.js";
import { field, form, row, select } from "../parts/forms.js";
import { modelPicker } from "../parts/models.js";
import { columnFields } from "./columns.js";

// In the menu's order. Any other route that runs as a batch follows, under its own name.
const QUESTIONS = {
  "informativeness/classify": "Its label, tags or score",
  "lexicon/analyze": "Its sentiment and other states",
  "words/correct": "Its spelling, corrected",
  "authorship/verify": "Whether two texts have one author",
  "authorship/attribute": "Its author, from a collection",
  "authorship/changes": "Where its author changes",
  "wiener/features": "Its Wiener features",
  "lexicon/score": "A word's state",
  "words/similar": "The words that a spelling may stand for",
  "patterns/segment": "A word's parts",
  "patterns/trace": "A word's path through the pattern map",
  embeddings: "Its embedding",
  "words/encode": "A word's vector",
  "words/decode": "A vector's word",
};

const COLLECTION_USES = {
  "authorship/verify": { field: "background", hint: "As a background.", required: false },
  "authorship/attribute": { field: "collection", hint: "Of the candidates.", required: true },
  "authorship/changes": { field: "collection", hint: "To name the hands.", required: false },
};

export async function scoring(dataset) {
  const [{ data: tasks }, models] = await Promise.all([get("admin/tasks"), list("models")]);
  const offered = tasks.flatMap((task) => Object.keys(task.operations));
  const routes = new Set([
    ...Object.keys(QUESTIONS).filter((r) => offered.includes(r)),
    ...offered,
  ]);
  const question = select([...routes].map((route) => [route, QUESTIONS[route] ?? route]));
  const choices = h("div", { class: "stack" });
  const cutoff = h("div", {});
  let model, collection, threshold, columns;

  function showQuestion() {
    const takers = tasks.filter((task) => question.value in task.operations);
    const names = takers.map((task) => task.name);
    model = modelPicker(models, names);
    const use = COLLECTION_USES[question.value];
    collection =
      use && modelPicker(models, ["collection"], null, use.required ? "Choose…" : "None");
    if (use) collection.required = use.required;
    columns = columnFields(dataset, takers[0].operations[question.value], [], columns?.renames());
    const pickers = row(
      field("Model", model),
      collection && field("Collection", collection, use.hint),
    );
    fill(choices, pickers, cutoff, columns.node);
    model.onchange = showThreshold;
    showThreshold();
  }

  function showThreshold() {
    const [name, number] = model.value.split("@");
    const versions = models.find((known) => known.name === name)?.versions;
    const measured = versions?.find(({ version }) => version === Number(number)).metrics.thresholds;
    threshold = measured && thresholdFields(Object.keys(measured));
    fill(cutoff, threshold?.node);
  }

  async function start() {
    const options = { thresholds: threshold?.value() };
    if (collection?.value) options[COLLECTION_USES[question.value].field] = collection.value;
    const job = await submit("admin/batches", {
      operation: question.value,
      dataset: dataset.id,
      model: model.value || undefined,
      columns: columns.renames(),
      options,
    });
    location.hash = `#/jobs/${job.id}`;
  }

  question.onchange = showQuestion;
  showQuestion();
  const fields = [
    h("h2", {}, "Score it"),
    note("You get your own columns with the answers beside them, to save as a spreadsheet."),
    row(field("For each row, find", question)),
    choices,
  ];
  return form("Score every row", fields, start);
}

function thresholdFields(labels) {
  const label = select(labels);
  const least = h("input", { type: "number", min: 0, max: 100, step: "any" });
  const hint = "The label is given exactly from this probability up. Leave it empty for none.";
  return {
    node: row(field("Label", label), field("Its threshold, in %", least, hint)),
    value: () => (least.value ? { [label.value]: least.value / 100 } : undefined),
  };
}
