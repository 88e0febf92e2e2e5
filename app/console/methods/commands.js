// A page's requests, written as curl commands.

import { address, hasKey } from "../api.js";
import { disclosure, h } from "../parts/dom.js";
import { save } from "../parts/files.js";
import { actions, button } from "../parts/forms.js";

const LONGEST_SHOWN_BODY = 20_000;

export function commands(calls) {
  return disclosure("The same with curl", () => calls.map(command));
}

function command({ path, body }, index) {
  const json = JSON.stringify(body);
  const filename = json?.length > LONGEST_SHOWN_BODY && `request-${index + 1}.json`;
  const lines = [
    `curl -s ${quote(address(path).href)}`,
    hasKey() && '-H "Authorization: Bearer $KEY"',
    json && `-H 'Content-Type: application/json' -d ${quote(filename ? `@${filename}` : json)}`,
  ];
  return [
    h("pre", {}, lines.filter(Boolean).join(" \\\n  ")),
    filename &&
      actions(
        button(`Save ${filename}`, () => save(new Blob([json]), filename)),
        h("small", {}, "Run the command in the folder where you save it."),
      ),
  ];
}

function quote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
