// The questions about authorship, a tab for each.

import { trial } from "../trial.js";
import { attribution } from "./attribution.js";
import { grouping } from "./grouping.js";
import { hands } from "./hands.js";
import { verification } from "./verification.js";

export function authorshipPage(place) {
  return trial(place, "Authorship", verification(), attribution(), hands(), grouping());
}
