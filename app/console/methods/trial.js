// What the methods' pages share: examples, a choice of model, and the answer with its requests.

import { get, hasKey, list, request } from "../api.js";
import { fill, h, heading, note, problem } from "../parts/dom.js";
import { draft, keepDraft } from "../parts/drafts.js";
import { field, row } from "../parts/forms.js";
import { modelPicker } from "../parts/models.js";
import { commands } from "./commands.js";

const TOO_LONG =
  "These texts stay while you visit other pages, but are too long to outlast a reload.";

/**
 * Make a page from its methods' descriptions, a tab for each, and answer at once.
 *
 * A method's `controls` are the inputs by name, and `fields` lay them out. `examples` give values
 * for them. `models` maps each task that it uses to its label. `answer(values, models, ask)` gives
 * the nodes to show, where `ask(path, body)` makes a request. One of several also has a `path` and
 * the name of its `tab`.
 */
export async function trial(place, title, ...methods) {
  const reference = place.query.get("model");
  const linked = reference && (await get(`models/${encodeURIComponent(reference)}`));
  const takers = methods.filter(({ models }) => !linked || linked.task in models);
  if (!takers.length) throw new Error(`${reference} is a model of another task: ${linked.task}.`);
  const method = takers.find(({ path }) => path === place.id) ?? takers[0];
  if (linked) keepDraft(role(method, linked.task), reference);
  const tab = (own) =>
    h(
      "a",
      { href: `#/${place.name}/${own.path}`, "aria-current": own === method && "page" },
      own.tab,
    );
  return [
    heading(title, method.summary),
    methods.length > 1 && h("nav", { class: "tabs", "aria-label": title }, methods.map(tab)),
    workbench(place, method, await list("models")),
  ];
}

/** Mark a part of an answer that needs the page's whole width. */
export function wide(node) {
  node.classList.add("wide");
  return node;
}

function workbench(place, method, known) {
  const { controls, examples } = method;
  const name = `${place.name}/${method.path ?? ""}`;
  const pickers = Object.keys(method.models).map((task) => [
    task,
    modelPicker(
      known,
      [task],
      draft(role(method, task)),
      task === "collection" ? "None" : "Starter",
    ),
  ]);
  const [beside, below] = [h("div", { class: "stack" }), h("div", { class: "stack below" })];
  const output = h("div", { class: "answer" }, beside, below);
  const status = h("p", { class: "note", role: "status" });
  const keep = () => keepDraft(name, valuesOf(Object.entries(controls)));
  let latest;

  async function run() {
    latest?.abort();
    const signal = AbortSignal.any([(latest = new AbortController()).signal, place.signal]);
    const calls = [];
    const ask = async (path, body) => {
      const reply = await request(body ? "POST" : "GET", path, body, signal);
      calls.push({ path, body, models: [reply.model, reply.collection] });
      return reply;
    };
    const isKept = keep();
    output.ariaBusy = true;
    const chosen = pickers.filter(([, picker]) => picker.value);
    const content = await method
      .answer(valuesOf(Object.entries(controls)), valuesOf(chosen), ask)
      .catch(problem);
    if (signal.aborted) return;
    const answered = new Set(calls.flatMap((call) => call.models).filter(Boolean));
    fill(status, answered.size > 0 && `Answered by ${[...answered].join(", ")}`);
    const nodes = [content, !isKept && note(TOO_LONG)].flat(Infinity).filter(Boolean);
    const isWide = (node) => node.classList.contains("wide");
    fill(
      beside,
      nodes.filter((node) => !isWide(node)),
    );
    fill(below, nodes.filter(isWide));
    if (calls.length) (below.firstChild ? below : beside).append(commands(calls));
    output.ariaBusy = false;
  }

  function load(values) {
    for (const [name, value] of Object.entries(values))
      if (controls[name]) controls[name].value = value;
    run();
  }

  const form = h(
    "form",
    { class: "card" },
    h(
      "div",
      { class: "chips", role: "group", "aria-label": "Examples" },
      Object.entries(examples).map(([name, values]) =>
        h("button", { type: "button", onclick: () => load(values) }, name),
      ),
    ),
    method.fields,
    row(pickers.map(([task, picker]) => field(method.models[task], picker))),
    h("div", { class: "actions" }, h("button", { class: "primary" }, method.verb), status),
    !hasKey() && h("small", {}, "Sign in to try the models that you trained."),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    await run();
    // On a phone, the answer is under the form.
    if (event.submitter) beside.firstChild?.scrollIntoView({ block: "nearest" });
  };
  form.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  for (const [task, picker] of pickers) {
    picker.onchange = () => {
      keepDraft(role(method, task), picker.value);
      // Or a reload would go back to the model that the address names.
      history.replaceState(null, "", `#/${name}`);
      run();
    };
  }
  if (place.signal.aborted) return null;
  place.signal.addEventListener("abort", keep);
  addEventListener("pagehide", keep, { signal: place.signal });
  load(draft(name) ?? Object.values(examples)[0]);
  return h("div", { class: "trial" }, form, output);
}

// Tabs share a choice of model only where it plays the same part.
function role({ models }, task) {
  return `${task}:${models[task]}`;
}

function valuesOf(controls) {
  return Object.fromEntries(controls.map(([name, control]) => [name, control.value]));
}
