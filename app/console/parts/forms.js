// Labelled controls, and actions that show their own failures.

import { fill, h, problem } from "./dom.js";

let fieldCount = 0;

export function field(label, control, hint) {
  control.id = `field-${++fieldCount}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}

export function row(...fields) {
  return h("div", { class: "fields" }, fields);
}

export function group(legend, ...children) {
  return h("fieldset", {}, h("legend", {}, legend), children);
}

export function textInput(attributes = {}) {
  return h("input", { dir: "auto", spellcheck: "false", autocapitalize: "off", ...attributes });
}

export function textArea(rows) {
  return h("textarea", { rows, dir: "auto", spellcheck: "false", required: true });
}

/** Each choice is a value, or [value, text]. */
export function select(choices, chosen) {
  return h("select", {}, options(choices, chosen));
}

export function options(choices, chosen) {
  return choices.map((choice) => {
    const [value, text] = Array.isArray(choice) ? choice : [choice, choice];
    return h("option", { value, selected: value === chosen }, text);
  });
}

/** Checkboxes, whose `chosen()` gives the ticked values. */
export function checkboxes(legend, values, ticked, hint) {
  const boxes = values.map((value) =>
    h("input", { type: "checkbox", checked: ticked.includes(value) }),
  );
  const labels = boxes.map((box, index) => h("label", { class: "check" }, box, values[index]));
  return {
    node: group(legend, labels, hint && h("small", {}, hint)),
    chosen: () => values.filter((_, index) => boxes[index].checked),
  };
}

export function form(label, fields, action) {
  const submit = h("button", { class: "primary" }, label);
  const failure = h("div", {});
  return h(
    "form",
    { class: "card", onsubmit: guarded(submit, failure, action) },
    fields,
    submit,
    failure,
  );
}

/** With a `question`, it acts only once the user has agreed. */
export function button(label, action, question) {
  const pressed = h("button", { type: "button" }, label);
  const failure = h("span", {});
  pressed.onclick = guarded(pressed, failure, () => (!question || confirm(question)) && action());
  return h("span", { class: "action" }, pressed, failure);
}

export function actions(...children) {
  return h("div", { class: "actions" }, children);
}

// A second press does nothing while the first is at work. `disabled` would drop the focus.
function guarded(pressed, failure, action) {
  return async (event) => {
    event.preventDefault();
    if (pressed.ariaDisabled) return;
    pressed.ariaDisabled = true;
    fill(failure);
    try {
      await action();
    } catch (error) {
      fill(failure, problem(error));
    } finally {
      pressed.ariaDisabled = null;
    }
  };
}
