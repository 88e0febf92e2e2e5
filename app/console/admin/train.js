// The form that submits a training. All that it knows of tasks comes from the API.

import { get, list, request } from "../api.js";
import { fill, h, heading, link, note } from "../parts/dom.js";
import { field, form, group, row, select, textInput } from "../parts/forms.js";
import { columnFields, datasetChoices, fit } from "./columns.js";
import { optionFields } from "./options.js";

export async function trainPage({ query }) {
  const [{ data: tasks }, datasets] = await Promise.all([
    get("admin/tasks"),
    list("admin/datasets"),
  ]);
  const dataset = select(datasetChoices(datasets), query.get("dataset"));
  const validation = select([["", "None"], ...datasetChoices(datasets)]);
  const chosenDataset = () => datasets.find(({ id }) => id === dataset.value);
  const task = select(
    tasks.map(({ name }) => name),
    query.get("task") ?? likeliestTask(tasks, chosenDataset()),
  );
  const method = select([]);
  const name = textInput({ required: true, maxlength: 64, value: query.get("name") });
  const alias = select([
    ["", "Only if it is the first version"],
    ["default", "As soon as it is trained"],
  ]);
  const summary = note();
  const data = h("div", { class: "stack" });
  const settings = h("div", {});
  const chosenTask = () => tasks.find(({ name }) => name === task.value);
  const chosenMethod = () => chosenTask().methods.find(({ name }) => name === method.value);
  const datasetFields = row(field("Dataset", dataset), field("Validation dataset", validation));
  const mapping = h("div", {});
  let columns, options;

  function showTask() {
    fill(summary, chosenTask().summary);
    fill(
      method,
      chosenTask().methods.map(({ name }) => h("option", {}, name)),
    );
    showMethod();
  }

  function showMethod() {
    options = optionFields(chosenMethod().options);
    fill(settings, group("Options", options.node));
    if (!chosenMethod().columns.length) fill(data, note("This method takes no dataset."));
    else if (datasets.length) fill(data, datasetFields, mapping);
    else
      fill(data, note("This method needs a dataset. ", link("datasets", "Upload one"), " first."));
    showColumns();
  }

  function showColumns() {
    const { columns: sets, optional_columns: optional } = chosenMethod();
    columns = sets.length && datasets.length ? columnFields(chosenDataset(), sets, optional) : null;
    fill(mapping, columns?.node);
  }

  async function submit() {
    const job = await request("POST", "admin/jobs", {
      task: task.value,
      method: method.value,
      name: name.value.trim(),
      alias: alias.value || null,
      dataset: columns && dataset.value,
      validation_dataset: (columns && validation.value) || null,
      options: { ...options.values(), columns: columns?.renames() },
    });
    location.hash = `#/jobs/${job.id}`;
  }

  task.onchange = showTask;
  method.onchange = showMethod;
  dataset.onchange = showColumns;
  showTask();
  const naming = row(
    field("Name", name, "Letters, digits, dots and dashes. A name in use gets a new version."),
    field("Serve it", alias, "You can also promote a version later."),
  );
  return [
    heading("Train", "Make a new version of a model from your own data."),
    form(
      "Start training",
      [row(field("Task", task), field("Method", method)), summary, data, naming, settings],
      submit,
    ),
  ];
}

function likeliestTask(tasks, dataset) {
  const score = ({ methods }) => (dataset ? fit(dataset, methods[0].columns) : 0);
  return tasks.reduce((best, task) => (score(task) > score(best) ? task : best)).name;
}
