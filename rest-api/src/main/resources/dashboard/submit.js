// The form for a new job, or for one like an earlier job.

import { call, get, messageOf } from "./api.js";
import { h, isObject } from "./dom.js";
import { BadFields, field, form } from "./forms.js";
import { fieldsOf, fromText, toText } from "./options.js";
import { card, heading } from "./widgets.js";

const LINES = new Set(["LINES", "LINES_OF_NAMES", "PAIRS"]);

/**
 * The same request has the same key until another form is opened, so that a second click makes no second job.
 * @type {Map<string, string>}
 */
const keys = new Map();

addEventListener("hashchange", () => location.hash.startsWith("#/submit") && keys.clear());

/** @param {Partial<JobRequest>} request */
async function submit(request) {
  const content = JSON.stringify(request);
  const key = keys.get(content) ?? `form-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
  keys.set(content, key);
  const job = /** @type {JobView} */ (await call("POST", "jobs", { ...request, key }));
  location.hash = `#/jobs/${job.id}`;
}

/**
 * @param {SpecField} option
 * @param {string} text
 */
function control({ name, flag, description, kind, choices, required }, text) {
  const label = flag.slice(2).replaceAll("-", " ");
  if (kind === "SWITCH")
    return field(name, label, description, "input", { type: "checkbox", checked: text !== "" });
  if (LINES.has(kind))
    return field(name, label, `${description} One on each line.`, "textarea", { rows: 2 }, text);
  if (kind !== "CHOICE") return field(name, label, description, "input", { value: text, required });
  const offered = ["", ...choices.map((choice) => choice.toLowerCase().replaceAll("_", "-"))];
  return field(
    name,
    label,
    description,
    "select",
    {},
    offered.map((value) => h("option", { value, selected: value === text }, value || "default")),
  );
}

/**
 * @param {SpecField[]} options
 * @param {Record<string, unknown>} before
 * @param {Record<string, string>} typed
 */
function specOf(options, before, typed) {
  const spec = { ...before };
  /** @type {Record<string, string>} */
  const wrong = {};
  for (const option of options) {
    const text = (typed[option.name] ?? "").replaceAll("\r", "");
    // What is left alone stays exactly as it was, even where its text would read otherwise.
    if (text === toText(option, before[option.name])) continue;
    delete spec[option.name];
    try {
      if (text !== "") spec[option.name] = fromText(option, option.name === "separator" ? text : text.trim());
    } catch (error) {
      wrong[option.name] = messageOf(error);
    }
  }
  if (Object.keys(wrong).length > 0) throw new BadFields(wrong);
  return spec;
}

/**
 * @param {Partial<JobRequest>} request
 * @param {SpecField[]} options
 */
function optionsForm(request, options) {
  const before = isObject(request.spec) ? request.spec : {};
  const { shown = [], folded = [] } = Object.groupBy(options, (option) =>
    option.common || toText(option, before[option.name]) !== "" ? "shown" : "folded",
  );
  /** @param {SpecField[]} some */
  const controls = (some) => some.map((option) => control(option, toText(option, before[option.name])));
  return form(
    async (typed) => submit({ ...request, spec: specOf(options, before, typed) }),
    "Submit",
    controls(shown),
    h("details.more", h("summary", "More options"), h("div.fields", controls(folded))),
  );
}

/** @param {Partial<JobRequest>} request */
function jsonForm(request) {
  /** @param {Record<string, string>} typed */
  const send = async (typed) => {
    let spec;
    try {
      spec = JSON.parse(typed.spec);
    } catch (error) {
      throw new BadFields({ spec: `This is not JSON: ${messageOf(error)}` });
    }
    await submit({ ...request, spec });
  };
  return form(
    send,
    "Submit",
    field(
      "spec",
      "Spec",
      "As REST takes it.",
      "textarea",
      { rows: 20 },
      JSON.stringify(request.spec, null, 2),
    ),
  );
}

/** @param {Query} query */
export async function submitPage(query) {
  /** @type {Partial<JobRequest> & {type: string}} */
  const request = query.like ? await get(`jobs/${Number(query.like)}/request`) : { type: "join" };
  const options = await fieldsOf(request.type);
  return [
    heading(query.like ? `A ${request.type} like job ${query.like}` : "New join"),
    card(
      "Paths are absolute or s3://, on the workers, inside their --root",
      options.length > 0 ? optionsForm(request, options) : jsonForm(request),
    ),
  ];
}
