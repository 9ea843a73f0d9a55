// A job's options, between its spec and the text that people type. The master describes them.

import { get } from "./api.js";
import { amountOf, quantity, word } from "./format.js";

/** @type {Map<string, SpecField[]>} */
const described = new Map();

/**
 * None for a job type that has no form.
 * @param {string} type
 */
export async function fieldsOf(type) {
  const fields = described.get(type) ?? (await get("jobs/options", { type })).items;
  described.set(type, fields);
  return fields;
}

/**
 * Empty for a value that need not be given.
 * @param {SpecField} field
 * @param {unknown} value
 */
export function toText({ kind, usual }, value) {
  if (value == null || value === false || JSON.stringify(value) === JSON.stringify(usual)) return "";
  if (kind === "SPAN" || kind === "SIZE") return quantity(kind, Number(value));
  if (kind === "CHOICE") return word(String(value)).replaceAll(" ", "-");
  if (kind === "PAIRS")
    return Object.entries(value)
      .map((pair) => pair.join("="))
      .join("\n");
  return Array.isArray(value) ? value.join(kind === "NAMES" ? "," : "\n") : String(value);
}

/**
 * Throws a sentence for a text that is not of the field's kind.
 * @param {SpecField} field
 * @param {string} text
 */
export function fromText({ kind }, text) {
  /** @param {string} line */
  const names = (line) => line.split(",").map((name) => name.trim());
  const lines = text.split(/\r?\n/).filter((line) => line !== "");
  switch (kind) {
    case "SWITCH":
      return true;
    case "CHOICE":
      return text.toUpperCase().replaceAll("-", "_");
    case "NAMES":
      return names(text);
    case "LINES":
      return lines;
    case "LINES_OF_NAMES":
      return lines.map(names);
    case "PAIRS":
      return Object.fromEntries(
        lines.map((line) => /^(.+?)=(.*)$/.exec(line)?.slice(1) ?? refuse("COLUMN=TYPE")),
      );
    case "TEXT":
    case "PATH":
      return text;
    case "WHOLE":
    case "NUMBER":
      // A longer whole number would be rounded.
      return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER
        ? Number(text)
        : refuse("a number of up to 15 digits");
    case "SPAN":
    case "SIZE": {
      const amount = amountOf(kind, text);
      return Number.isNaN(amount)
        ? refuse(kind === "SPAN" ? "90s, 15m, 1h, 7d or 2w" : "512m or 2g")
        : amount;
    }
    default:
      throw new Error("This option can be given only as JSON.");
  }
}

/**
 * @param {string} example
 * @returns {never}
 */
function refuse(example) {
  throw new Error(`Write it like ${example}.`);
}
