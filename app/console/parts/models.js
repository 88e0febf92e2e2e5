// A menu of models' versions.

import { select } from "./forms.js";

/** `chosen` is offered even if it is gone, so that asking it gives the reason, not a starter. */
export function modelPicker(models, tasks, chosen, unset = "Starter") {
  const choices = models
    .filter((model) => tasks.includes(model.task))
    .flatMap(({ name, versions, aliases }) =>
      versions.map(({ version }) => {
        const served = versions.length > 1 && version === aliases.default;
        return [`${name}@${version}`, `${name}@${version}${served ? " (default)" : ""}`];
      }),
    );
  if (chosen && !choices.some(([reference]) => reference === chosen)) choices.push(chosen);
  return select([["", unset], ...choices], chosen);
}
