// Numbers, names and times, written for people.

const NOTHING = "–";
const WHOLE = new Intl.NumberFormat("en");
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function figure(value) {
  if (value === null || value === undefined) return NOTHING;
  if (typeof value !== "number") return String(value);
  if (Number.isInteger(value)) return WHOLE.format(value);
  return Math.abs(value) < 1e-4 ? value.toExponential(1) : ROUNDED.format(value);
}

/** Never rounds a doubt away to 0% or 100%. */
export function percent(share) {
  if (share === null) return NOTHING;
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  return `${(100 * share).toFixed(1)}%`;
}

export function signed(value) {
  return `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
}

export function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** "notes.old.txt" as "notes.old". */
export function stem(filename) {
  return filename.replace(/(?<=.)\.\w+(\.gz)?$/, "");
}

export function count(number, noun) {
  return `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function size(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function time(seconds) {
  return seconds ? TIME.format(1000 * seconds) : NOTHING;
}

/** "max_seconds" as "Max seconds". */
export function title(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}
