// Numbers and times for people.

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** @param {number} number */
export const count = (number) => WHOLE.format(number);
/** @param {number} number */
export const short = (number) => SHORT.format(number);
/**
 * @param {number} number
 * @param {string} noun
 */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @param {string} constant */
export const word = (constant) => constant.toLowerCase().replaceAll("_", " ");
/** @param {number} millis */
export const clock = (millis) => new Date(millis).toLocaleTimeString("en-GB");
/** @param {number} millis */
export const fineClock = (millis) => `${clock(millis)}.${Math.floor((millis % 1000) / 100)}`;
/** @param {number} millis */
export const moment = (millis) => new Date(millis).toLocaleString("sv");
/** @param {unknown} path */
export const fileName = (path) => String(path).split("/").at(-1);

/**
 * Rounded down, so that 100% means all.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return whole === 0 ? "–" : `${Math.floor((part * 1000) / whole) / 10}%`;
}

/** @param {number} number */
export function bytes(number) {
  const step = Math.min(4, Math.floor(Math.log2(Math.max(1, number)) / 10));
  return `${(number / 1024 ** step).toFixed(step < 3 ? 0 : 1)} ${["B", "KiB", "MiB", "GiB", "TiB"][step]}`;
}

/** @param {number} millis */
export function span(millis) {
  const seconds = Math.max(0, millis) / 1000;
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return minutes < 2880
    ? `${Math.floor(minutes / 60)} h ${minutes % 60} min`
    : `${Math.floor(minutes / 1440)} d`;
}

/** @type {Record<string, Record<string, number>>} */
const UNITS = {
  SPAN: { d: 864e5, h: 36e5, m: 6e4, s: 1e3, ms: 1 },
  SIZE: { t: 2 ** 40, g: 2 ** 30, m: 2 ** 20, k: 2 ** 10, "": 1 },
};

/**
 * Milliseconds or bytes as the command takes them, such as 7d, in the largest unit that is exact.
 * @param {"SPAN" | "SIZE"} kind
 * @param {number} amount
 */
export function quantity(kind, amount) {
  const [unit, size] = Object.entries(UNITS[kind]).find(([, size]) => amount % size === 0) ?? ["", 1];
  return amount === 0 ? "0" : `${amount / size}${unit}`;
}

/**
 * The reverse, or NaN.
 * @param {"SPAN" | "SIZE"} kind
 * @param {string} text
 */
export function amountOf(kind, text) {
  const [, number, unit] = /^(\d+(?:\.\d+)?) ?([a-z]*?)(?:i?b)?$/.exec(text.toLowerCase()) ?? [];
  // Many programs write months so.
  if (kind === "SPAN" && /MS?$/.test(text)) return NaN;
  if (kind === "SPAN" && unit === "w") return Math.round(Number(number) * 7 * UNITS.SPAN.d);
  return text === "0" ? 0 : Math.round(Number(number) * UNITS[kind][unit]);
}

/**
 * A block's time is a number as the input wrote it. This reads it as Tenon does, in epoch milliseconds.
 * @param {number} stamp
 */
export function eventMillis(stamp) {
  const date = /^((?:19|20|21)\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d))?$/.exec(String(stamp));
  if (date) {
    const [year, month, ...rest] = date.slice(1).map((part) => Number(part ?? 0));
    return Date.UTC(year, month - 1, ...rest);
  }
  const size = Math.abs(stamp);
  return size < 1e11 ? stamp * 1000 : size < 1e14 ? stamp : stamp / (size < 1e17 ? 1e3 : 1e6);
}

/** @param {number} millis */
export function utc(millis) {
  return new Date(millis).toLocaleString("sv", { timeZone: "UTC" }).slice(0, -3);
}
