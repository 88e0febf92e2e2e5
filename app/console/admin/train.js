// The form that submits a training. Its tasks, methods and options come from the API.

import { get, list, submit } from "../api.js";
import { fill, h, heading, link, note, warning } from "../parts/dom.js";
import { field, form, options, row, select, textInput } from "../parts/forms.js";
import { columnFields, datasetChoices, datasetName, fit } from "./columns.js";
import { optionFields } from "./options.js";

const NAME = /^[A-Za-z0-9][\w.-]*$/;

export async function trainPage({ query }) {
  const [{ data: tasks }, datasets, model] = await Promise.all([
    get("admin/tasks"),
    list("admin/datasets"),
    query.has("from") && earlierVersion(query.get("from")),
  ]);
  const find = (id) => datasets.find((known) => known.id === id);
  const isGone = model && !find(model.dataset);
  const dataset = select(
    [...(isGone ? [["", "Choose…"]] : []), ...datasetChoices(datasets)],
    model.dataset ?? query.get("dataset"),
  );
  dataset.required = true;
  const validation = select([["", "None"], ...datasetChoices(datasets)]);
  const task = select(
    tasks.map(({ name }) => name),
    model.task ?? query.get("task") ?? likeliestTask(tasks, find(dataset.value)),
  );
  const method = select([]);
  const name = textInput({ required: true, maxlength: 64, value: model.name ?? query.get("name") });
  const alias = select([
    ["", "Only if it is the first version"],
    ["default", "As soon as it is trained"],
  ]);
  const [summary, data, mapping, settings] = [note(), ...[1, 2, 3].map(() => h("div", {}))];
  const chosenTask = () => tasks.find(({ name }) => name === task.value);
  const chosenMethod = () => chosenTask().methods.find(({ name }) => name === method.value);
  const validationField = field("Validation dataset", validation, "Other rows, to measure on.");
  const datasetFields = [
    row(field("Dataset", dataset), validationField),
    isGone && warning(`The dataset of ${query.get("from")} is no longer known. Choose one.`),
  ];
  let columns, chosen;
  let renames = model.options?.columns;

  function showTask(earlier) {
    fill(summary, chosenTask().summary);
    const names = chosenTask().methods.map(({ name }) => name);
    fill(method, options(names, earlier?.method));
    showMethod(earlier?.options);
  }

  function showMethod(values) {
    chosen = optionFields(chosenMethod().options, values);
    fill(settings, chosen.node);
    validationField.hidden = !chosenMethod().takes_validation;
    if (!chosenMethod().columns.length) fill(data, note("This method takes no dataset."));
    else if (datasets.length) fill(data, datasetFields);
    else
      fill(data, note("This method needs a dataset. ", link("datasets", "Upload one"), " first."));
    showColumns();
  }

  function showColumns() {
    const { columns: sets, optional_columns: optional } = chosenMethod();
    const rows = sets.length > 0 && find(dataset.value);
    columns = rows ? columnFields(rows, sets, optional, renames) : null;
    fill(mapping, columns?.node);
  }

  async function start() {
    const measured = columns && !validationField.hidden && find(validation.value);
    checkName(name.value.trim());
    if (measured) checkValidation(measured, find(dataset.value), columns.renames());
    const job = await submit("admin/jobs", {
      task: task.value,
      method: method.value,
      name: name.value.trim(),
      alias: alias.value || null,
      dataset: columns && dataset.value,
      validation_dataset: measured?.id,
      options: { ...chosen.values(), columns: columns?.renames() },
    });
    location.hash = `#/jobs/${job.id}`;
  }

  task.onchange = () => showTask();
  method.onchange = () => showMethod(chosen.values());
  dataset.onchange = showColumns;
  mapping.onchange = () => (renames = columns.renames());
  showTask(model);
  const naming = row(
    field("Name", name, "Letters, digits, dots and dashes. A name in use gets a new version."),
    field("Serve it", alias, "You can also promote a version later."),
  );
  const kind = row(field("Task", task), field("Method", method));
  return [
    heading("Train", "Make a new version of a model from your own data."),
    form("Start training", [kind, summary, data, mapping, naming, settings], start),
  ];
}

// Only the job that made a version knows the id of its dataset.
async function earlierVersion(reference) {
  const [{ name, task, versions }, jobs] = await Promise.all([
    get(`models/${encodeURIComponent(reference)}`),
    list("admin/jobs"),
  ]);
  const version = versions.find(({ version }) => `${name}@${version}` === reference);
  const job = jobs.find(({ kind, model }) => kind === "training" && model === reference);
  return { ...version, name, task, dataset: job?.dataset };
}

function checkName(name) {
  if (NAME.test(name)) return;
  const mended = name.replace(/[^\w.-]+/g, "-").replace(/^[._-]+|-+$/g, "") || "my-model";
  throw new Error(
    "A name starts with a Latin letter or a digit, and has only those, dots, dashes and " +
      `underscores. Try "${mended}".`,
  );
}

function checkValidation(validation, dataset, renames) {
  const missing = Object.values(renames).find((own) => own && !validation.columns.includes(own));
  if (!missing) return;
  throw new Error(
    `The validation dataset, ${datasetName(validation)}, has no column "${missing}". ` +
      `It needs the headers of ${datasetName(dataset)}, and has: ${validation.columns.join(", ")}.`,
  );
}

function likeliestTask(tasks, dataset) {
  const score = ({ methods }) => (dataset ? fit(dataset, methods[0].columns) : 0);
  const best = tasks.reduce((best, task) => (score(task) > score(best) ? task : best));
  // A table with headers of its own is most often texts with their labels.
  return score(best) < 2 && dataset?.columns.length > 1 ? "informativeness" : best.name;
}
