// Scores a model's versions, and its task's starters, on the same rows.

import { list, request, watch } from "../api.js";
import { card, fill, h, link, note } from "../parts/dom.js";
import { percent, title } from "../parts/format.js";
import { checkboxes, field, form, select } from "../parts/forms.js";
import { table } from "../parts/tables.js";
import { columnFields, datasetChoices, fit } from "./columns.js";

const TITLE = "Compare on one dataset";

export async function comparison(model, sets, datasets, signal) {
  if (!datasets.length)
    return card(TITLE, note(link("datasets", "Upload a dataset"), " to compare on."));
  let rivals = await rivalsOf(model);
  const references = rivals.map((rival) => rival.reference);
  const served = `${model.name}@${model.aliases.default}`;
  const versions = checkboxes("Versions", references, [
    served,
    ...references.slice(0, Math.min(2, model.versions.length)),
  ]);
  const suited =
    datasets.find(({ id }) => rivals.some((rival) => scoreOn(rival, id))) ??
    datasets.find((known) => fit(known, sets));
  const dataset = select(datasetChoices(datasets), suited?.id);
  const mapping = h("div", {});
  const status = h("p", { class: "note", role: "status" });
  const scores = h("div", { class: "stack" });
  let columns;

  function showDataset() {
    columns = columnFields(
      datasets.find(({ id }) => id === dataset.value),
      sets,
    );
    fill(mapping, columns.node);
    fill(scores, scoreTable(rivals, dataset.value));
  }

  async function evaluate() {
    if (!versions.chosen().length) throw new Error("Tick at least one version.");
    const body = { dataset: dataset.value, columns: columns.renames() };
    const submit = (reference) =>
      request("POST", "admin/evaluations", { ...body, model: reference });
    try {
      for (const { id } of await Promise.all(versions.chosen().map(submit))) {
        for await (const job of watch(id, signal)) {
          fill(status, `${job.model}: ${job.message ?? percent(job.progress)}`);
          if (job.finished !== null && job.status !== "succeeded") {
            throw new Error(`${job.model}: ${job.error ?? job.status}`);
          }
        }
      }
    } finally {
      rivals = await rivalsOf(model);
      fill(scores, scoreTable(rivals, dataset.value));
      fill(status);
    }
  }

  dataset.onchange = showDataset;
  showDataset();
  const fields = [h("h2", {}, TITLE), field("Dataset", dataset), mapping, versions.node];
  const comparing = form("Compare", fields, evaluate);
  comparing.append(status, scores);
  return comparing;
}

async function rivalsOf({ name, task }) {
  const models = await list("models");
  const own = models.filter((model) => model.name === name);
  const starters = models.filter(
    (model) => model.starter && model.task === task && model.name !== name,
  );
  return [...own, ...starters].flatMap((model) =>
    model.versions
      .toReversed()
      .map((version) => ({ reference: `${model.name}@${version.version}`, ...version })),
  );
}

function scoreOn({ evaluations }, dataset) {
  const scores = evaluations.filter((evaluation) => evaluation.dataset === dataset);
  return scores.sort((a, b) => a.created - b.created).at(-1);
}

function scoreTable(rivals, dataset) {
  const scored = rivals.filter((rival) => scoreOn(rival, dataset));
  if (!scored.length) return null;
  const metrics = scored.map((rival) => scoreOn(rival, dataset).metrics);
  const numeric = metrics.flatMap((own) =>
    Object.keys(own).filter((name) => typeof own[name] === "number"),
  );
  const rows = [...new Set(numeric)].map((name) => [
    title(name),
    ...metrics.map((own) => own[name] ?? null),
  ]);
  const trainedOnIt = scored.filter(
    (rival) => rival.dataset_hash === scoreOn(rival, dataset).dataset_hash,
  );
  const references = (some) => some.map((rival) => rival.reference);
  return [
    table("Comparison", ["Metric", ...references(scored)], rows),
    trainedOnIt.length > 0 &&
      note(
        `Trained on these very rows, and so flattered by them: ${references(trainedOnIt).join(", ")}.`,
      ),
  ];
}
