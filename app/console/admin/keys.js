// Making and revoking keys.

import { list, request } from "../api.js";
import { card, fill, h, heading, warning } from "../parts/dom.js";
import { time } from "../parts/format.js";
import { button, checkboxes, field, form, row, select, textInput } from "../parts/forms.js";
import { listing } from "../parts/tables.js";

const SCOPES = { inference: "Ask models", admin: "Do everything" };

export async function keysPage({ query }) {
  const known = h("div", { class: "stack" });
  const made = h("div", { class: "stack" });

  async function showKeys() {
    const headers = ["Name", "", "May", "Models", "Requests a minute", "Made"];
    fill(known, await listing("admin/keys", query, headers, keyRow));
  }

  function keyRow({ id, name, scope, models, requests_per_minute: rate, created }) {
    const revoke = async () => {
      await request("DELETE", `admin/keys/${id}`);
      if (made.dataset.key === id) fill(made);
      await showKeys();
    };
    return [
      name,
      button("Revoke", revoke, `Revoke "${name}"? Whatever uses it stops working.`),
      SCOPES[scope],
      models?.join(", ") ?? "all",
      rate ?? "no limit",
      time(created),
    ];
  }

  async function make(body) {
    const { id, name, key } = await request("POST", "admin/keys", body);
    const secret = textInput({ readonly: true, value: key });
    made.dataset.key = id;
    fill(
      made,
      card(name, warning("Copy it now. It is not shown again."), field("New key", secret)),
    );
    secret.focus();
    secret.select();
    await showKeys();
  }

  await showKeys();
  return [
    heading("Keys", "Give each person or program a key of its own, which you can revoke."),
    keyForm(await list("models"), make),
    made,
    card("In use", known),
  ];
}

function keyForm(models, make) {
  const name = textInput({ required: true, maxlength: 200 });
  const scope = select(Object.entries(SCOPES));
  const rate = h("input", { type: "number", min: 1, placeholder: "No limit" });
  const names = models.map((model) => model.name);
  const only = checkboxes("Only these models", names, [], "With none ticked, it may ask them all.");
  scope.onchange = () => (only.node.hidden = scope.value === "admin");
  const fields = row(
    field("Name", name, "Who or what will use it."),
    field("It may", scope),
    field("Requests a minute", rate),
  );
  return form("Make a key", [fields, only.node], () =>
    make({
      name: name.value.trim(),
      scope: scope.value,
      requests_per_minute: Number(rate.value) || null,
      models: !only.node.hidden && only.chosen().length ? only.chosen() : null,
    }),
  );
}
