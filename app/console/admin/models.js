// The list of models, and one model's versions: promoting, rolling back and deleting.

import { get, list, request } from "../api.js";
import { badge, card, disclosure, h, heading, link } from "../parts/dom.js";
import { size, time } from "../parts/format.js";
import { actions, button } from "../parts/forms.js";
import { listing, table } from "../parts/tables.js";
import { comparison } from "./comparison.js";
import { metricsView } from "./metrics.js";

// The tasks that are tried on the page of another name.
const PAGES = { vocabulary: "words", vectors: "wiener", collection: "authorship/attribute" };

export function tryLink(task, reference, name = reference) {
  return link(`${PAGES[task] ?? task}?model=${reference}`, `Try ${name}`);
}

export async function modelsPage({ query }) {
  // Asks for an admin's key, without which the list would quietly hold the starters alone.
  await get("admin/tasks");
  const models = await listing(
    "models",
    query,
    ["Name", "Task", "Serving", "Versions", "Origin"],
    (model) => [
      link(`models/${model.name}`, model.name),
      model.task,
      `${model.name}@${model.aliases.default}`,
      model.versions.length,
      model.starter ? "starter" : `trained ${time(model.versions.at(-1)?.created)}`,
    ],
  );
  return [
    heading("Models", "A model's bare name means the version that it serves."),
    card(null, models),
  ];
}

export async function modelPage({ id, signal, refresh }) {
  const [{ data: tasks }, datasets, jobs] = await Promise.all([
    get("admin/tasks"),
    list("admin/datasets"),
    list("admin/jobs"),
  ]);
  const model = await get(`models/${id}`);
  const { name, task, starter, aliases } = model;
  const versions = model.versions.toReversed();
  const sets = tasks.find((known) => known.name === task).evaluation_columns;
  const remove = async () => {
    await request("DELETE", `admin/models/${name}`);
    location.hash = "#/models";
  };
  const rows = versions.map((version) => versionRow(model, version, jobs, refresh));
  return [
    heading(
      name,
      `${starter ? "A starter" : "A model"} of the task ${task}, serving version ${aliases.default}.`,
    ),
    !starter &&
      actions(
        h(
          "a",
          { class: "primary", href: `#/train?from=${name}@${versions[0].version}` },
          "Train a new version",
        ),
        button("Delete the model", remove, `Delete ${name} with all its versions?`),
      ),
    card(
      "Versions",
      table("Versions", ["Version", "Aliases", "Actions", "Method", "Size", "Created"], rows),
    ),
    sets && (await comparison(model, sets, datasets, jobs, signal)),
    card(
      "Metrics and options of each training",
      versions.map(({ version, metrics, options }) =>
        disclosure(`${name}@${version}`, () => metricsView({ ...metrics, options })),
      ),
    ),
  ];
}

function versionRow(
  { name, task, starter, aliases },
  { version, method, size: bytes, created },
  jobs,
  refresh,
) {
  const job = jobs.find(({ kind, model }) => kind === "training" && model === `${name}@${version}`);
  const own = Object.keys(aliases).filter((alias) => aliases[alias] === version);
  const change = (verb, path, body) => () =>
    request(verb, `admin/models/${name}/${path}`, body).then(refresh);
  const serve = version > aliases.default ? "Promote" : "Roll back to";
  return [
    String(version),
    own.map((alias) => badge(alias, alias === "default" ? "succeeded" : "")),
    actions(
      tryLink(task, `${name}@${version}`, version),
      job && link(`jobs/${job.id}`, "Results"),
      !starter &&
        version !== aliases.default &&
        button(`${serve} ${version}`, change("PUT", "aliases/default", { version })),
      !starter &&
        !own.length &&
        button(
          `Delete ${version}`,
          change("DELETE", `versions/${version}`),
          `Delete ${name}@${version}?`,
        ),
    ),
    method,
    size(bytes),
    time(created),
  ];
}
