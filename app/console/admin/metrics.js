// Any task's metrics, laid out by their shape.

import { disclosure } from "../parts/dom.js";
import { title } from "../parts/format.js";
import { facts, inline, table } from "../parts/tables.js";

export function metricsView(metrics, label = title) {
  const entries = Object.entries(metrics);
  const plain = entries.filter(([, value]) => !isNested(value));
  return [
    plain.length > 0 && facts(plain.map(([name, value]) => [label(name), inline(value)])),
    entries
      .filter(([, value]) => isNested(value))
      .map(([name, value]) => disclosure(label(name), () => nested(label(name), value))),
  ];
}

function nested(name, value) {
  if (Array.isArray(value.matrix)) {
    const rows = value.matrix.map((counts, index) => [value.labels[index], ...counts]);
    return table(name, ["True, then predicted", ...value.labels], rows);
  }
  const records = Object.entries(value);
  // These names may be a user's labels, so they stay as written.
  const isRecord = ([, record]) => isNested(record) && !Array.isArray(record);
  if (!records.every(isRecord)) return metricsView(value, String);
  const columns = [...new Set(records.flatMap(([, record]) => Object.keys(record)))];
  const key = (text) => (Array.isArray(value) ? [] : [text]);
  const rows = records.map(([id, record]) => [
    ...key(id),
    ...columns.map((column) => inline(record[column])),
  ]);
  return table(name, [...key(name), ...columns.map(title)], rows);
}

function isNested(value) {
  if (Array.isArray(value)) return value.some(isNested);
  return value !== null && typeof value === "object" && Object.keys(value).length > 0;
}
