// Shows an SVG file, with zoom. As an image, nothing in it can run.

import { h, scroller, svg } from "./dom.js";
import { save } from "./files.js";
import { actions } from "./forms.js";

// Pictures are lettered at 11 px or more.
const LEAST_LEGIBLE_SCALE = 0.9;
const ZOOM_STEP = 1.4;
// XML cannot hold these.
const ILLEGAL = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

/**
 * It shrinks to its frame, but not under the scale `least`. If it is then too large, it opens at
 * `start`: shares of its width and its height.
 */
export function picture(blob, description, filename, view = {}) {
  const { start = [0, 0], least = LEAST_LEGIBLE_SCALE } = view;
  const image = h("img", { src: URL.createObjectURL(blob), alt: description });
  const frame = scroller(description, image);

  function resize(width) {
    const growth = width / image.width;
    const follow = (offset, length) => (offset + length / 2) * growth - length / 2;
    const left = follow(frame.scrollLeft, frame.clientWidth);
    const top = follow(frame.scrollTop, frame.clientHeight);
    image.style.setProperty("width", `${width}px`);
    frame.scrollTo(left, top);
  }

  image.onload = () => {
    URL.revokeObjectURL(image.src);
    image.style.setProperty("--natural", `${image.naturalWidth}px`);
    image.style.setProperty("--least", least);
    // It may load before it is placed on the page.
    requestAnimationFrame(() => scrollTo(frame, ...start));
  };
  const act = (label, onclick) => h("button", { type: "button", onclick }, label);
  const controls = actions(
    act("Zoom in", () => resize(image.width * ZOOM_STEP)),
    act("Zoom out", () => resize(Math.max(image.width / ZOOM_STEP, frame.clientWidth / 2))),
    act("Fit", () => resize(frame.clientWidth)),
    act("Save as SVG", () => save(blob, filename)),
  );
  return h("figure", { class: "picture", "aria-label": filename }, frame, controls);
}

/** An SVG file of these elements, on white as the API's are. */
export function drawing(width, height, title, ...children) {
  const frame = { width, height, viewBox: `0 0 ${width} ${height}` };
  const root = svg(
    "svg",
    { ...frame, "font-family": "sans-serif", "font-size": 13 },
    svg("title", {}, title),
    svg("rect", { width, height, fill: "white" }),
    children,
  );
  const text = new XMLSerializer().serializeToString(root).replace(ILLEGAL, "\ufffd");
  return new Blob([text], { type: "image/svg+xml" });
}

function scrollTo(frame, across, down) {
  const { scrollWidth, clientWidth, scrollHeight, clientHeight } = frame;
  frame.scrollTo((scrollWidth - clientWidth) * across, (scrollHeight - clientHeight) * down);
}
