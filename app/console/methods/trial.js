// What the methods' pages share: examples, a choice of model, and the answer with its requests.

import { address, hasKey, list, request } from "../api.js";
import { fill, h, heading, problem } from "../parts/dom.js";
import { field, row, select } from "../parts/forms.js";

const LONGEST_SHOWN_BODY = 20_000;

/**
 * Make a page from a method's description, and answer its first example at once.
 *
 * `controls` are the inputs by name, and `fields` lay them out. `examples` give values for them.
 * `models` maps each task that the page uses to its label. `answer(values, models, ask)` gives the
 * nodes to show, where `ask(path, body)` makes a request.
 */
export async function trial(place, method) {
  const { controls, examples } = method;
  const known = await list("models");
  const pickers = Object.keys(method.models).map((task) => [
    task,
    modelPicker(known, task, place.query.get("model")),
  ]);
  const output = h("div", { class: "answer" });
  const status = h("p", { class: "note", role: "status" });
  let latest;

  async function run() {
    latest?.abort();
    const signal = AbortSignal.any([(latest = new AbortController()).signal, place.signal]);
    const calls = [];
    const ask = async (path, body) => {
      const reply = await request(body ? "POST" : "GET", path, body, signal);
      calls.push({ path, body, model: reply.model });
      return reply;
    };
    output.ariaBusy = true;
    const content = await method
      .answer(valuesOf(Object.entries(controls)), valuesOf(pickers), ask)
      .then((nodes) => [nodes, commands(calls)], problem);
    if (signal.aborted) return;
    const answered = new Set(calls.map((call) => call.model).filter(Boolean));
    fill(status, answered.size > 0 && `Answered by ${[...answered].join(", ")}`);
    fill(output, content).ariaBusy = false;
  }

  function load(values) {
    for (const [name, value] of Object.entries(values)) controls[name].value = value;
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
  form.onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  form.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  load(Object.values(examples)[0]);
  return [heading(method.title, method.summary), h("div", { class: "trial" }, form, output)];
}

/** The words in a field, parted by spaces or commas. */
export function wordsOf(text) {
  const words = text.split(/[\s,]+/).filter(Boolean);
  if (!words.length) throw new Error("Write at least one word.");
  return words;
}

function modelPicker(models, task, chosen) {
  const choices = models
    .filter((model) => model.task === task)
    .flatMap(({ name, versions, aliases }) =>
      versions.map(({ version }) => {
        const served = versions.length > 1 && version === aliases.default;
        return [`${name}@${version}`, `${name}@${version}${served ? " (default)" : ""}`];
      }),
    );
  const picker = select([["", "Starter"], ...choices], chosen);
  picker.onchange = () => picker.form.requestSubmit();
  return picker;
}

// An empty control gives undefined, which JSON leaves out.
function valuesOf(controls) {
  return Object.fromEntries(controls.map(([name, control]) => [name, control.value || undefined]));
}

function commands(calls) {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const lines = calls.map(({ path, body }) => {
    const json = JSON.stringify(body);
    const data = json?.length > LONGEST_SHOWN_BODY ? "@request.json" : json;
    return [
      `curl -s ${quote(address(path).href)}`,
      hasKey() && '-H "Authorization: Bearer $KEY"',
      data && `-H 'Content-Type: application/json' -d ${quote(data)}`,
    ]
      .filter(Boolean)
      .join(" \\\n  ");
  });
  return h("details", {}, h("summary", {}, "The same with curl"), h("pre", {}, lines.join("\n\n")));
}
