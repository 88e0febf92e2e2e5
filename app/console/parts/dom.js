// Builds elements. A string always becomes a text node, never markup.

/** An element. `on…` attributes are handlers; false and null attributes and children are left out. */
export function h(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) element.append(child);
  return element;
}

export function heading(title, summary) {
  return h("hgroup", {}, h("h1", { tabindex: -1 }, title), summary && h("p", {}, summary));
}

export function card(title, ...children) {
  return h("section", { class: "card" }, title && h("h2", {}, title), children);
}

export function link(path, text) {
  return h("a", { href: `#/${path}` }, text);
}

export function note(...text) {
  return h("p", { class: "note" }, text);
}

export function badge(text, kind = "") {
  return h("span", { class: `badge ${kind}` }, text);
}

/** A job that the message names becomes a link. */
export function problem({ message }) {
  const parts = message
    .split(/(?<=^Job )(\w+)/)
    .map((part, index) => (index % 2 ? link(`jobs/${part}`, part) : part));
  return h("p", { class: "problem", role: "alert" }, parts);
}

export function warning(...text) {
  return h("p", { class: "warning" }, text);
}

/** `content()` is called when it is first opened. */
export function disclosure(summary, content) {
  const details = h("details", {}, h("summary", {}, summary));
  const open = () => details.append(h("div", { class: "stack" }, content()));
  details.addEventListener("toggle", open, { once: true });
  return details;
}

/** Content that may be wider than the screen, and that the keyboard can scroll. */
export function scroller(label, content) {
  const attributes = { class: "scroller", tabindex: 0, role: "group", "aria-label": label };
  return h("div", attributes, content);
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy allows styles to be set only this way.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
