// A confusion matrix and a calibration plot, as pictures that can be saved.

import { svg } from "../parts/dom.js";
import { count, figure, percent, shorten } from "../parts/format.js";
import { drawing, picture } from "../parts/pictures.js";

const BLUE = "#2456c9";
const ORANGE = "#b04a08";
const GREY = "#565f70";
const RULE = "#dde0e7";
const LONGEST_LABEL = 36;
// Lengths in pixels.
const LETTER = 8;
const MARGIN = 36;
const PLOT = 250;
const SMALLEST_CELL = 22;
const LARGEST_CELL = 90;

/** A cell is shaded by its share of its row: blue where the model was right, else orange. */
export function confusionPicture({ labels, matrix }) {
  const names = labels.map((label) => shorten(label, LONGEST_LABEL));
  const written = LETTER * Math.max(...names.map((name) => name.length));
  const digits = figure(Math.max(...matrix.map((counts) => Math.max(...counts)))).length;
  const share = Math.min(LARGEST_CELL, Math.floor(PLOT / names.length));
  const cell = Math.max(SMALLEST_CELL, LETTER * (digits + 1), share);
  const side = cell * names.length;
  // The columns' names slant at 45°.
  const slanted = Math.ceil(written * Math.SQRT1_2);
  const [left, top] = [MARGIN + written, MARGIN + slanted + LETTER];
  const middle = (index) => (index + 0.5) * cell;
  const cells = matrix.map((counts, row) => {
    const total = counts.reduce((sum, rows) => sum + rows, 0);
    return counts.map((rows, column) => {
      if (!rows) return null;
      const fill = row === column ? BLUE : ORANGE;
      const box = { x: column * cell, y: row * cell, width: cell, height: cell, fill };
      return [
        svg("rect", { ...box, "fill-opacity": 0.1 + (0.45 * rows) / total }),
        text(figure(rows), middle(column), middle(row)),
      ];
    });
  });
  const rules = [0, ...names.map((_, index) => (index + 1) * cell)].map(
    (at) => `M0 ${at}H${side}M${at} 0V${side}`,
  );
  const body = svg(
    "g",
    { transform: `translate(${left} ${top})` },
    cells,
    svg("path", { d: rules.join(""), stroke: RULE }),
    names.map((name, index) => [
      text(name, -LETTER, middle(index), { anchor: "end" }),
      text(name, middle(index), -LETTER, { anchor: "start", turn: -45 }),
    ]),
    text("The model said", side / 2, MARGIN / 2 - top, { fill: GREY }),
    text("Your label", MARGIN / 3 - left, side / 2, { fill: GREY, turn: -90 }),
  );
  const width = left + side + Math.max(LETTER, slanted - cell / 2 + LETTER);
  const title = "Confusion matrix";
  return picture(drawing(width, top + side + 2 * LETTER, title, body), title, "confusion.svg");
}

/** A dot's area follows its number of rows. */
export function calibrationPicture({ bins }) {
  const most = Math.max(...bins.map((bin) => bin.rows));
  const place = ({ probability, accuracy }) => [PLOT * probability, PLOT * (1 - accuracy)];
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => {
    const at = PLOT * share;
    return [
      svg("path", { d: `M0 ${at}H${PLOT}M${at} 0V${PLOT}`, stroke: RULE }),
      text(`${100 * share}%`, at, PLOT + 2 * LETTER),
      text(`${100 * share}%`, -LETTER, PLOT - at, { anchor: "end" }),
    ];
  });
  const dots = bins.map((bin) => {
    const [cx, cy] = place(bin);
    const hint = svg("title", {}, `${count(bin.rows, "row")}, ${percent(bin.accuracy)} right`);
    return svg("circle", { cx, cy, r: Math.max(2.5, 9 * Math.sqrt(bin.rows / most)) }, hint);
  });
  const body = svg(
    "g",
    { transform: `translate(${2 * MARGIN} ${MARGIN / 2})` },
    ticks,
    svg("path", { d: `M0 ${PLOT}L${PLOT} 0`, stroke: GREY, "stroke-dasharray": 4 }),
    svg("polyline", { points: bins.map(place).join(" "), stroke: BLUE, fill: "none" }),
    svg("g", { fill: BLUE }, dots),
    text("How sure it was", PLOT / 2, PLOT + MARGIN, { fill: GREY }),
    text("How often it was right", -1.6 * MARGIN, PLOT / 2, { fill: GREY, turn: -90 }),
  );
  const title = "Calibration plot";
  const drawn = drawing(PLOT + 2.75 * MARGIN, PLOT + 2 * MARGIN, title, body);
  return picture(drawn, title, "calibration.svg");
}

function text(words, x, y, { anchor = "middle", turn = 0, fill } = {}) {
  const transform = `translate(${x} ${y}) rotate(${turn})`;
  return svg("text", { transform, dy: "0.35em", "text-anchor": anchor, fill }, words);
}
