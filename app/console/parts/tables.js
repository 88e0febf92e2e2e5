// Tables, named figures, and lists that come a page at a time.

import { get } from "../api.js";
import { h, link, note, scroller } from "./dom.js";
import { figure } from "./format.js";

const PAGE_ROWS = 50;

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

/** Pairs of [name, value], as tiles. */
export function facts(pairs) {
  const tile = ([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, value instanceof Node ? value : figure(value)));
  return h("dl", { class: "facts" }, pairs.map(tile));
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
