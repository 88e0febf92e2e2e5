// Asks for a key in the place of a page, and then shows that page.

import { hasKey, setKey } from "./api.js";
import { h, heading, problem } from "./parts/dom.js";
import { field, form } from "./parts/forms.js";

export function signInPage({ query, refresh }, refusal) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const hint =
    "The admin key is LEXIGRAPH_ADMIN_KEY, or else the file admin.key in the service's home " +
    "(on Linux, ~/.local/share/lexigraph). It is kept until you close this tab.";
  const reason = query.has("model")
    ? `The model ${query.get("model")} needs a key.`
    : "Your own datasets, jobs and models need a key.";
  const wasRefused = refusal !== undefined && hasKey();
  // A key that the service does not know would spoil even the requests that need none.
  if (refusal?.status === 401) setKey(null);
  return [
    heading("Sign in", reason),
    wasRefused && problem(refusal),
    form("Sign in", [field("Key", key, hint)], () => {
      setKey(key.value.trim());
      return refresh();
    }),
  ];
}
