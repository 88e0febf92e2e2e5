// Tables, named figures, and lists that come a page at a time.

import { get } from "../api.js";
import { h, link, note, scroller } from "./dom.js";
import { figure } from "./format.js";

const PAGE_ROWS = 50;
const SHORT_CELL = 20;

/** Each row's first cell heads it. Numbers are written by `figure`. */
export function table(label, headers, rows) {
  const cell = (value, column) => {
    const content = typeof value === "number" || value === null ? figure(value) : value;
    return column ? h("td", {}, content) : h("th", { scope: "row" }, content);
  };
  const head = h(
    "tr",
    {},
    headers.map((header) => h("th", { scope: "col" }, header)),
  );
  const body = rows.map((cells) => h("tr", {}, cells.map(cell)));
  return scroller(label, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** A user's cell: a short one stays on its line, and a long one gets room to be read. */
export function textCell(text) {
  return h("span", { class: text.length > SHORT_CELL ? "long" : "short", dir: "auto" }, text);
}

/** Pairs of [name, value], as tiles. */
export function facts(pairs) {
  const tile = ([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, value instanceof Node ? value : figure(value)));
  return h("dl", { class: "facts" }, pairs.map(tile));
}

/** A value of any shape on one line. */
export function inline(value) {
  if (Array.isArray(value)) return value.map(inline).join(", ") || figure(null);
  if (value === null || typeof value !== "object") return figure(value);
  return inline(Object.entries(value).map(([name, inner]) => `${name}: ${inline(inner)}`));
}

/** One page of the API's list at `path`, for the console's page of the same last name. */
export async function listing(path, query, headers, cellsOf) {
  const name = path.split("/").at(-1);
  const offset = Number(query.get("offset")) || 0;
  const { data, total } = await get(`${path}?limit=${PAGE_ROWS}&offset=${offset}`);
  if (!total) return note(`There are no ${name} yet.`);
  const end = offset + data.length;
  return [
    table(name, headers, data.map(cellsOf)),
    data.length < total &&
      h(
        "p",
        { class: "actions" },
        offset > 0 && link(`${name}?offset=${Math.max(0, offset - PAGE_ROWS)}`, "Previous"),
        data.length > 0 && h("span", {}, `${offset + 1} to ${end} of ${figure(total)}`),
        end < total && link(`${name}?offset=${end}`, "Next"),
      ),
  ];
}
