// Two texts' habits side by side, and a dendrogram of them among others.

import { bar, colour } from "../parts/charts.js";
import { card, fill, h, note, problem } from "../parts/dom.js";
import { dropZone, picture, readText } from "../parts/files.js";
import { field, group, textArea } from "../parts/forms.js";
import { table } from "../parts/tables.js";
import { AUNT, DRIVER, RECTOR } from "./examples/voices.js";
import { trial } from "./trial.js";

const VERDICTS = { same: "One author", different: "Two authors", undecided: "Undecided" };
const KINDS = { shared: "Shared habits", differs: "Habits that part them" };

export function authorshipPage(place) {
  const [known, questioned, others] = [textArea(6), textArea(6), namedTexts()];
  return trial(place, {
    title: "Authorship",
    summary: "Whether two texts have one author, judged by habits of style rather than by subject.",
    verb: "Compare",
    models: { authorship: "Model" },
    controls: { known, questioned, others },
    fields: [
      field("Known text", known),
      field("Questioned text", questioned, "A few hundred words are often too few for a verdict."),
      others.node,
    ],
    examples: {
      "One voice": {
        known: AUNT[0],
        questioned: AUNT[1],
        others: [...numbered("Rector", RECTOR), ...numbered("Driver", DRIVER)],
      },
      "Two voices": {
        known: RECTOR.join("\n\n"),
        questioned: DRIVER.join("\n\n"),
        others: numbered("Aunt", AUNT),
      },
    },
    answer,
  });
}

function numbered(writer, texts) {
  return texts.map((text, index) => ({ name: `${writer} ${index + 1}`, text }));
}

async function answer({ known, questioned, others }, models, ask) {
  const model = models.authorship;
  const pairs = [{ known: [known], questioned }];
  const [result] = (await ask("authorship/verify", { pairs, explain: true, model })).results;
  const texts = [known, questioned, ...others.map((other) => other.text)];
  const labels = ["Known text", "Questioned text", ...others.map((other) => other.name)];
  // The verdict stands even where this is refused, as it is by an a2d model.
  const tree = await dendrogram({ texts, model }, labels, ask).catch((error) =>
    note(error.message),
  );
  return [
    card(
      VERDICTS[result.verdict],
      result.probability !== null &&
        h(
          "dl",
          { class: "shares" },
          h("dt", {}, "Probability of one author"),
          h("dd", {}, bar(result.probability)),
        ),
      result.reason && note(result.reason),
    ),
    result.evidence?.length > 0 && card("Habits, per 1,000 words", habits(result.evidence)),
    card("Dendrogram", tree),
  ];
}

async function dendrogram(body, labels, ask) {
  const [{ reasons }, drawn] = await Promise.all([
    ask("authorship/cluster", body),
    ask("authorship/cluster", { ...body, labels, format: "svg" }),
  ]);
  return [
    picture(drawn, "The texts, grouped by author", "dendrogram.svg"),
    reasons.map((reason, index) => reason && note(`${labels[index]}: ${reason}`)),
  ];
}

function habits(evidence) {
  const most = Math.max(...evidence.flatMap((habit) => [habit.known_rate, habit.questioned_rate]));
  const rate = (value, side) => bar(value / most, { text: value.toFixed(1), kind: colour(side) });
  return Object.entries(KINDS).map(([kind, label]) => {
    const rows = evidence
      .filter((habit) => habit.kind === kind)
      .map((habit) => [
        h("code", {}, habit.habit),
        rate(habit.known_rate, 0),
        rate(habit.questioned_rate, 1),
      ]);
    return (
      rows.length > 0 &&
      h("div", { class: "habits" }, table(label, [label, "Known text", "Questioned text"], rows))
    );
  });
}

// A control whose value is a list of {name, text}.
function namedTexts() {
  const chips = h("div", { class: "chips" });
  let texts = [];
  const show = (chosen) => {
    texts = chosen;
    const chip = (item) => {
      const onclick = () => {
        show(texts.filter((other) => other !== item));
        zone.querySelector("input").focus();
      };
      return h(
        "button",
        { type: "button", "aria-label": `Remove ${item.name}`, onclick },
        `${item.name} ×`,
      );
    };
    fill(chips, texts.map(chip));
  };
  const failure = h("div", {});
  const add = (files) =>
    Promise.all(files.map(async (file) => ({ name: file.name, text: await readText(file) }))).then(
      (added) => {
        fill(failure);
        show([...texts, ...added]);
      },
      (error) => fill(failure, problem(error)),
    );
  const zone = dropZone("Add text files", add, true);
  return {
    node: group("Other texts for the dendrogram", chips, zone, failure),
    get value() {
      return texts;
    },
    set value(chosen) {
      show(chosen);
    },
  };
}
