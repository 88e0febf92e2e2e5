// Any task's metrics, laid out by their shape.

import { h } from "../parts/dom.js";
import { figure, title } from "../parts/format.js";
import { facts, table } from "../parts/tables.js";

export function metricsView(metrics) {
  const entries = Object.entries(metrics);
  const plain = entries.filter(([, value]) => !isNested(value));
  return [
    plain.length > 0 && facts(plain.map(([name, value]) => [title(name), inline(value)])),
    entries
      .filter(([, value]) => isNested(value))
      .map(([name, value]) =>
        h("details", {}, h("summary", {}, title(name)), nested(title(name), value)),
      ),
  ];
}

function nested(name, value) {
  if (Array.isArray(value.matrix)) {
    const rows = value.matrix.map((counts, index) => [value.labels[index], ...counts]);
    return table(name, ["True, then predicted", ...value.labels], rows);
  }
  const records = Object.entries(value);
  if (!records.every(([, record]) => isNested(record))) return metricsView(value);
  const columns = [...new Set(records.flatMap(([, record]) => Object.keys(record)))];
  const rows = records.map(([key, record]) => [
    key,
    ...columns.map((column) => inline(record[column])),
  ]);
  return table(name, [name, ...columns.map(title)], rows);
}

function isNested(value) {
  if (Array.isArray(value)) return value.some(isNested);
  return value !== null && typeof value === "object" && Object.keys(value).length > 0;
}

function inline(value) {
  if (Array.isArray(value)) return value.map(inline).join(", ") || figure(null);
  if (value === null || typeof value !== "object") return figure(value);
  return inline(Object.entries(value).map(([name, inner]) => `${name}: ${inline(inner)}`));
}
