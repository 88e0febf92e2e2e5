// What was entered on each page, kept until the tab is closed.

const PREFIX = "lexigraph-draft:";
// The tab's storage takes about five million characters, and this takes what does not fit there.
const drafts = new Map();

export function draft(name) {
  return drafts.get(name) ?? JSON.parse(sessionStorage.getItem(PREFIX + name));
}

/** Says whether it will also outlast a reload. */
export function keepDraft(name, value) {
  drafts.set(name, value);
  sessionStorage.removeItem(PREFIX + name);
  try {
    sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function forgetDrafts() {
  drafts.clear();
  for (const name of Object.keys(sessionStorage)) {
    if (name.startsWith(PREFIX)) sessionStorage.removeItem(name);
  }
}
