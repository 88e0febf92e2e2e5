// Scores a model's versions, and its task's starters, on the same rows and columns.

import { list, submit, watch } from "../api.js";
import { card, fill, h, link, note, warning } from "../parts/dom.js";
import { percent, title } from "../parts/format.js";
import { checkboxes, field, form, select } from "../parts/forms.js";
import { table } from "../parts/tables.js";
import { columnFields, datasetChoices, fit, sources } from "./columns.js";
import { flattery } from "./quality.js";

const TITLE = "Compare on one dataset";

export async function comparison(model, sets, datasets, jobs, signal) {
  if (!datasets.length)
    return card(TITLE, note(link("datasets", "Upload a dataset"), " to compare on."));
  let rivals = await rivalsOf(model, jobs);
  const references = rivals.map((rival) => rival.reference);
  const served = rivals.find((rival) => rival.version === model.aliases.default);
  const versions = checkboxes("Versions", references, [
    served.reference,
    ...references.slice(0, Math.min(2, model.versions.length)),
  ]);
  const latest = jobs.find(
    ({ kind, name, dataset }) =>
      kind === "evaluation" && name === model.name && datasets.some(({ id }) => id === dataset),
  );
  const dataset = select(
    datasetChoices(datasets),
    latest?.dataset ?? datasets.find((known) => fit(known, sets))?.id,
  );
  const chosenDataset = () => datasets.find(({ id }) => id === dataset.value);
  const mapping = h("div", {});
  const status = h("p", { class: "note", role: "status" });
  const scores = h("div", { class: "stack" });
  let renames = (latest ?? served).options.columns;
  let columns;

  function showDataset() {
    columns = columnFields(chosenDataset(), sets, [], renames);
    fill(mapping, columns.node);
    showScores();
  }

  function showScores() {
    fill(scores, scoreTable(rivals, chosenDataset(), sets, columns.renames()));
  }

  async function follow({ id, model: reference }) {
    for await (const job of watch(id, signal)) {
      const state = job ? (job.message ?? percent(job.progress)) : "the service cannot be reached";
      fill(status, `${reference}: ${state}`);
      if (job?.finished && job.status !== "succeeded")
        return `${reference}: ${job.error ?? job.status}`;
    }
  }

  async function evaluate() {
    if (!versions.chosen().length) throw new Error("Tick at least one version.");
    const body = { dataset: dataset.value, columns: columns.renames() };
    const start = (reference) => submit("admin/evaluations", { ...body, model: reference });
    const failures = [];
    for (const job of await Promise.all(versions.chosen().map(start))) {
      failures.push(await follow(job));
    }
    rivals = await rivalsOf(model, await list("admin/jobs"));
    showScores();
    fill(status);
    if (failures.some(Boolean)) throw new Error(failures.filter(Boolean).join(" "));
  }

  dataset.onchange = showDataset;
  mapping.onchange = () => {
    renames = columns.renames();
    showScores();
  };
  showDataset();
  const fields = [h("h2", {}, TITLE), field("Dataset", dataset), mapping, versions.node];
  const comparing = form("Compare", fields, evaluate);
  comparing.append(status, scores);
  return comparing;
}

// Only an evaluation's job knows which columns were read, so one without a job is left out.
async function rivalsOf({ name, task }, jobs) {
  const models = await list("models");
  const own = models.filter((model) => model.name === name);
  const starters = models.filter(
    (model) => model.starter && model.task === task && model.name !== name,
  );
  const renames = new Map(jobs.map((job) => [job.id, job.options.columns]));
  return [...own, ...starters].flatMap(({ name, starter, versions }) =>
    versions.toReversed().map((version) => ({
      ...version,
      starter,
      reference: `${name}@${version.version}`,
      evaluations: version.evaluations
        .filter(({ job }) => renames.has(job))
        .map((evaluation) => ({ ...evaluation, renames: renames.get(evaluation.job) }))
        .sort((a, b) => a.created - b.created),
    })),
  );
}

function scoreTable(rivals, dataset, sets, renames) {
  const reading = (own) => JSON.stringify(sources(dataset, sets, own));
  const isHere = (score) => score.dataset === dataset.id;
  const isLike = (score) => isHere(score) && reading(score.renames) === reading(renames);
  const scored = rivals
    .map((rival) => ({ ...rival, score: rival.evaluations.findLast(isLike) }))
    .filter((rival) => rival.score);
  const unlike = rivals
    .filter(({ evaluations }) => evaluations.some(isHere) && !evaluations.some(isLike))
    .map((rival) => rival.reference);
  const metrics = scored.map((rival) => rival.score.metrics);
  const numeric = metrics.flatMap((own) =>
    Object.keys(own).filter((name) => typeof own[name] === "number"),
  );
  const rows = [...new Set(numeric)].map((name) => [
    title(name),
    ...metrics.map((own) => own[name] ?? null),
  ]);
  const headers = scored.map(({ reference, score }) => link(`jobs/${score.job}`, reference));
  return [
    scored.map((rival) => [overlap(rival), otherColumn(rival, dataset, sets, renames)]),
    scored.length > 0 && table("Comparison", ["Metric", ...headers], rows),
    unlike.length > 0 && note(`Scored on other columns, and so left out: ${unlike.join(", ")}.`),
  ];
}

function overlap({ reference, dataset_hash: hash, score: { metrics, dataset_hash: scoredHash } }) {
  if (hash === scoredHash)
    return warning(`${reference} was trained on these very rows, which flatters it.`);
  return metrics.overlap > 0 && warning(flattery(reference, metrics));
}

// Where the column that a version learnt is in this dataset too, but another one is being scored.
function otherColumn({ reference, starter, options }, dataset, sets, renames) {
  const answers = (own) => sources(dataset, sets, own ?? {}).at(-1)[1];
  const [learnt, scored] = [answers(options.columns), answers(renames)];
  const differs = !starter && learnt && learnt !== scored;
  return differs && warning(`${reference} learnt "${learnt}", and is scored here on "${scored}".`);
}
