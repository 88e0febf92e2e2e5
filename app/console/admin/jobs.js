// The list of jobs, and one job as it runs.

import { get, request, watch } from "../api.js";
import { bar, lineChart } from "../parts/charts.js";
import { badge, card, fill, h, heading, link, note, problem } from "../parts/dom.js";
import { save } from "../parts/files.js";
import { percent, time, title } from "../parts/format.js";
import { actions, button } from "../parts/forms.js";
import { facts, listing } from "../parts/tables.js";
import { metricsView } from "./metrics.js";
import { tryLink } from "./models.js";

const MOST_POINTS = 2000;

export async function jobsPage({ query, refresh }) {
  const jobs = await listing(
    "admin/jobs",
    query,
    ["Job", "Status", "Progress", "Task", "Submitted"],
    (job) => [
      link(`jobs/${job.id}`, describe(job)),
      badge(job.status, job.status),
      bar(job.progress),
      job.task,
      time(job.created),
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
  const status = h("div", { class: "actions", role: "status" });
  const progress = h("progress", { "aria-label": "Progress" });
  const figures = h("div", {});
  const charts = h("div", { class: "stack" });
  const controls = actions(
    button("Cancel", () => request("POST", `admin/jobs/${id}/cancel`), "Cancel this job?"),
  );
  const outcome = h("div", { class: "stack" });
  const history = new Map();

  function update(job) {
    // Only a change of status is read out, not each step.
    if (status.dataset.status !== job.status) {
      fill(status, badge(job.status, job.status), job.message && note(job.message));
      status.dataset.status = job.status;
    }
    progress.value = job.progress;
    fill(figures, summary(job));
    if (job.status === "running") record(history, job);
    fill(
      charts,
      [...history].map(([name, points]) => lineChart(title(name), points)),
    );
    if (job.finished === null) return;
    fill(controls, nextSteps(job));
    fill(
      outcome,
      job.error && problem({ message: job.error }),
      job.metrics && card("Metrics", metricsView(job.metrics)),
    );
  }

  async function follow() {
    for await (const job of watch(id, signal)) update(job);
  }

  update(first);
  if (first.finished === null) follow().catch((error) => fill(outcome, problem(error)));
  return [
    heading(describe(first), `Submitted ${time(first.created)}`),
    card(null, status, progress, figures, charts, controls),
    outcome,
    h("details", {}, h("summary", {}, "Options"), metricsView(first.options)),
  ];
}

function describe({ kind, name, model, operation }) {
  if (kind === "batch") return `Batch of ${operation}`;
  return `${title(kind)} of ${model ?? name}`;
}

function summary({ task, method, progress, attempts, model, live }) {
  const pairs = [
    ["Task", task],
    ["Method", method],
    ["Progress", percent(progress)],
    ["Step", live.step],
    ["Attempts", attempts],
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
  if (status !== "succeeded") return [];
  if (kind !== "batch")
    return [tryLink(task, model), link(`models/${name}`, `Versions of ${name}`)];
  return ["csv", "jsonl", "parquet"].map((format) =>
    button(`Save as .${format}`, async () => {
      save(await get(`admin/jobs/${id}/output?format=${format}`), `${id}.${format}`);
    }),
  );
}
