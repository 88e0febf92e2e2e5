// How well a model did on rows that it had not seen, for someone who must decide to use it.

import { bar } from "../parts/charts.js";
import { card, fill, h, note, warning } from "../parts/dom.js";
import { count, figure, percent } from "../parts/format.js";
import { field, row, select } from "../parts/forms.js";
import { table } from "../parts/tables.js";
import { calibrationPicture, confusionPicture } from "./plots.js";

const EVEN_ODDS = 0.5;
// With more, the matrix needs the page's width, and a list of its largest mistakes.
const SURVEYABLE_LABELS = 6;
const LISTED_CONFUSIONS = 8;

export function qualityCards(metrics) {
  const { confusion, calibration, thresholds, labels } = metrics;
  const isLarge = confusion?.labels.length > SURVEYABLE_LABELS;
  const pictures = [
    confusion &&
      card(
        "What it takes for what",
        confusionPicture(confusion),
        note("Numbers of rows. Those on the blue diagonal are right."),
        isLarge && commonestConfusions(confusion),
      ),
    calibration?.bins.length > 0 &&
      card(
        "Whether its probabilities can be trusted",
        calibrationPicture(calibration),
        note(
          "Dots under the dashed line are answers that were too sure. Larger dots hold more rows.",
        ),
      ),
  ].filter(Boolean);
  return [
    pictures.length > 0 && h("div", { class: isLarge ? "stack" : "pair" }, pictures),
    thresholds && thresholdCard(thresholds, labels),
  ];
}

/** The main figure in a sentence, and what flatters it. */
export function verdict({ kind, metrics }) {
  const { accuracy, majority_baseline: baseline, rows, overlap } = metrics;
  const left = `${count(overlap, "validation row")} also stood in training, and went unscored.`;
  return [
    baseline !== undefined &&
      h(
        "p",
        {},
        h("strong", {}, `Right on ${percent(accuracy)} of ${count(rows, "row")}. `),
        `Always giving the commonest answer would be right on ${percent(baseline)}.`,
      ),
    overlap > 0 && warning(kind === "evaluation" ? flattery("It", metrics) : left),
  ];
}

export function flattery(model, { overlap, rows }) {
  const share = `${figure(overlap)} of these ${count(rows, "row")}`;
  return `${model} was trained on ${share}, which flatters it.`;
}

function commonestConfusions({ labels, matrix }) {
  const rows = matrix
    .flatMap((counts, row) => counts.map((rows, column) => [labels[row], labels[column], rows]))
    .filter(([expected, given, rows]) => expected !== given && rows > 0)
    .sort((a, b) => b[2] - a[2]);
  const headers = ["Most often confused", "Taken for", "Rows"];
  return table("Confusions", headers, rows.slice(0, LISTED_CONFUSIONS));
}

function thresholdCard(thresholds, labels) {
  const label = select(Object.keys(thresholds));
  const steps = () => thresholds[label.value];
  const slider = h("input", { type: "range", min: 0, max: steps().length - 1 });
  const figures = h("div", { class: "stack", "aria-live": "polite" });

  function showLabel() {
    const own = labels[label.value].threshold ?? EVEN_ODDS;
    const gaps = steps().map(({ threshold }) => Math.abs(threshold - own));
    slider.value = gaps.indexOf(Math.min(...gaps));
    showStep();
  }

  function showStep() {
    const { threshold, precision, recall } = steps()[slider.value];
    const name = `“${label.value}”`;
    const share = (term, value, ...meaning) => [
      h("dt", {}, term),
      h("dd", {}, bar(value), note(meaning)),
    ];
    slider.ariaValueText = percent(threshold);
    fill(
      figures,
      h("p", {}, "Say ", name, " from a probability of ", h("strong", {}, percent(threshold)), ":"),
      h(
        "dl",
        { class: "shares" },
        precision === null
          ? share("Precision", null, "No row reaches it.")
          : share("Precision", precision, "Of the rows that get ", name, ", so many deserve it."),
        share("Recall", recall, "Of the rows that deserve it, so many get it."),
      ),
    );
  }

  label.onchange = showLabel;
  slider.oninput = showStep;
  showLabel();
  const controls = row(field("Label", label), field("Threshold", slider));
  const use = note("You can set this threshold when you score a dataset with the model.");
  return card("Fewer false alarms, or fewer misses", controls, figures, use);
}
