// The list of jobs, and one job as it runs.

import { get, list, request, watch } from "../api.js";
import { bar, lineChart } from "../parts/charts.js";
import { badge, card, fill, h, heading, link, note, problem, warning } from "../parts/dom.js";
import { percent, time, title } from "../parts/format.js";
import { actions, button } from "../parts/forms.js";
import { facts, listing } from "../parts/tables.js";
import { datasetName } from "./columns.js";
import { metricsView } from "./metrics.js";
import { tryLink } from "./models.js";
import { answersCard, mistakesCard } from "./outputs.js";
import { qualityCards, verdict } from "./quality.js";

const MOST_POINTS = 2000;
const OUTAGE =
  "The service cannot be reached, so this is the job as it last stood. " +
  "The page goes on when the service is back.";

export async function jobsPage({ query, refresh }) {
  const datasets = new Map((await list("admin/datasets")).map((dataset) => [dataset.id, dataset]));
  const jobs = await listing(
    "admin/jobs",
    query,
    ["Job", "Status", "Progress", "Dataset", "Submitted", "Id"],
    (job) => [
      link(`jobs/${job.id}`, describe(job)),
      badge(job.status, job.status),
      bar(job.progress),
      datasetLink(job, datasets.get(job.dataset)),
      time(job.created),
      h("code", {}, job.id),
    ],
  );
  return [
    heading("Jobs", "Trainings, evaluations and batches, the newest first."),
    actions(button("Refresh", refresh)),
    card(null, jobs),
  ];
}

export async function jobPage({ id, signal }) {
  const first = await get(`admin/jobs/${id}`);
  const dataset = first.dataset && (await get(`admin/datasets/${first.dataset}`).catch(ifMissing));
  const status = h("div", { class: "actions", role: "status" });
  const outage = h("div", {});
  const progress = h("progress", { "aria-label": "Progress" });
  const figures = h("div", {});
  const charts = h("div", { class: "stack" });
  const controls = actions(
    button("Cancel", () => request("POST", `admin/jobs/${id}/cancel`), "Cancel this job?"),
  );
  const outcome = h("div", { class: "stack" });
  const history = new Map();

  async function update(job) {
    // Only a change of status is read out, not each step.
    if (status.dataset.status !== job.status) {
      fill(status, badge(job.status, job.status), job.message && note(job.message));
      status.dataset.status = job.status;
    }
    progress.value = job.progress;
    fill(figures, summary(job, dataset));
    if (job.status === "running") record(history, job);
    fill(
      charts,
      [...history].map(([name, points]) => lineChart(title(name), points)),
    );
    if (job.finished === null) return;
    progress.hidden = true;
    fill(controls, nextSteps(job));
    fill(outcome, await results(job, dataset));
  }

  async function follow() {
    for await (const job of watch(id, signal)) {
      if (job || !outage.firstChild) fill(outage, !job && problem({ message: OUTAGE }));
      if (job) await update(job);
    }
  }

  await update(first);
  if (first.finished === null) follow().catch((error) => fill(outcome, problem(error)));
  return [
    heading(describe(first), [`Submitted ${time(first.created)}, as job `, h("code", {}, id)]),
    card(null, outage, status, progress, figures, charts, controls),
    outcome,
    h("details", {}, h("summary", {}, "Options"), metricsView(first.options)),
  ];
}

async function results(job, dataset) {
  if (job.status !== "succeeded") return job.error && problem({ message: job.error });
  // A job of an earlier release may have no rows to show.
  const rows = (show) => show(job, dataset).catch((error) => note(error.message));
  if (job.kind === "batch") return rows(answersCard);
  const { warning: caveat, ...figures } = job.metrics;
  return [
    card("Metrics", caveat && warning(caveat), verdict(job), metricsView(figures)),
    qualityCards(job.metrics),
    job.task === "informativeness" && (await rows(mistakesCard)),
  ];
}

function ifMissing(error) {
  if (error.status !== 404) throw error;
}

function datasetLink(job, dataset) {
  if (dataset) return link(`datasets/${dataset.id}`, datasetName(dataset));
  return job.dataset && "deleted";
}

function describe({ kind, name, model, operation }) {
  if (kind === "batch") return `Scoring with ${model ?? operation}`;
  return `${title(kind)} of ${model ?? name}`;
}

function summary(job, dataset) {
  const { task, method, operation, progress, attempts, model, live, finished } = job;
  const pairs = [
    ["Task", task],
    ["Method", method ?? operation],
    ["Dataset", datasetLink(job, dataset)],
    ["Progress", finished ? null : percent(progress)],
    ["Step", live.step],
    ["Attempts", attempts > 1 ? attempts : null],
    ["Model", model],
  ];
  return facts(pairs.filter(([, value]) => value !== null && value !== undefined));
}

// The service keeps only a job's latest figures, so a curve starts when its page is opened.
function record(history, { live, progress }) {
  for (const [name, value] of Object.entries(live)) {
    if (name === "step" || typeof value !== "number") continue;
    // A job that was resumed goes back to its last checkpoint.
    const points = (history.get(name) ?? []).filter(([at]) => at < progress);
    const kept =
      points.length < MOST_POINTS ? points : points.filter((_, index) => index % 2 === 0);
    history.set(name, [...kept, [progress, value]]);
  }
}

function nextSteps({ id, kind, status, task, name, model }) {
  const remove = async () => {
    await request("DELETE", `admin/jobs/${id}`);
    location.hash = "#/jobs";
  };
  const hasModel = status === "succeeded" && kind !== "batch";
  return [
    hasModel && [tryLink(task, model), link(`models/${name}`, `Versions of ${name}`)],
    button("Delete the job", remove, "Delete this job and its rows? Any model stays."),
  ];
}
