// A form made from the JSON Schema of a method's options.

import { h } from "../parts/dom.js";
import { title } from "../parts/format.js";
import { checkboxes, field, row, select, textInput } from "../parts/forms.js";

/**
 * `values()` gives only what differs from the defaults, and `earlier` are values to start from.
 * `columns` has fields of its own.
 */
export function optionFields(schema, earlier = {}) {
  const options = Object.entries(schema.properties)
    .filter(([name]) => name !== "columns")
    .map(([name, property]) => {
      const shape = resolve(property, schema);
      const required = schema.required?.includes(name);
      const start = { ...shape, start: earlier[name] ?? shape.default };
      return { name, preset: shape.default, ...control(title(name), start, required, schema) };
    });
  const isChanged = (value, preset) =>
    value !== undefined && JSON.stringify(value) !== JSON.stringify(preset);
  const values = () =>
    Object.fromEntries(
      options
        .filter(({ chosen, preset }) => isChanged(chosen(), preset))
        .map(({ name, chosen }) => [name, chosen()]),
    );
  const node = h(
    "details",
    { open: schema.required?.length > 0 || Object.keys(values()).length > 0 },
    h("summary", {}, "Options"),
    row(options.map((option) => option.node)),
  );
  // The browser cannot point at a wrong field that is folded away.
  node.addEventListener("invalid", () => (node.open = true), { capture: true });
  return { node, values };
}

// Follows a reference, and reads "X or null" as X, whose control may be left empty.
function resolve({ $ref, anyOf, ...own }, schema) {
  const kinds = anyOf?.filter((kind) => kind.type !== "null");
  const inner = $ref ? schema.$defs[$ref.split("/").at(-1)] : kinds?.length === 1 && kinds[0];
  return inner ? { ...resolve(inner, schema), ...own } : own;
}

function control(label, shape, required, schema) {
  const items = shape.items && resolve(shape.items, schema).enum;
  if (items) return checkboxes(label, items, shape.start ?? [], hint(shape));
  const [input, read] = inputFor(shape, label);
  input.required = required;
  return {
    node: field(label, input, hint(shape)),
    chosen: () => (input.value === "" ? undefined : read(input.value)),
  };
}

// Descriptions mark code with backticks.
function hint({ description }) {
  return description?.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

function inputFor(shape, label) {
  const preset = shape.start ?? "";
  const choices = shape.type === "boolean" ? [true, false] : shape.enum;
  if (choices) {
    const texts = choices.map((choice, index) => [index, String(choice)]);
    const unset = (shape.default ?? "") === "" ? [["", "Automatic"]] : [];
    return [select([...unset, ...texts], choices.indexOf(preset)), (index) => choices[index]];
  }
  if (shape.type === "integer" || shape.type === "number") {
    const min = shape.minimum ?? shape.exclusiveMinimum;
    const max = shape.maximum ?? shape.exclusiveMaximum;
    const step = shape.type === "integer" ? 1 : "any";
    return [h("input", { type: "number", value: preset, min, max, step }), Number];
  }
  if (shape.type === "string")
    return [textInput({ value: preset, maxlength: shape.maxLength }), String];
  const parse = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      throw new Error(`${label}: this is not JSON.`);
    }
  };
  return [
    textInput({ value: preset === "" ? "" : JSON.stringify(preset), placeholder: "JSON" }),
    parse,
  ];
}
