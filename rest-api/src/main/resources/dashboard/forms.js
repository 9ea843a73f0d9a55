import { call, get, messageOf, Refusal, session, signIn, signOut } from "./api.js";
import { h } from "./dom.js";
import { callout, card, heading } from "./widgets.js";

/** @type {Record<string, number>} */
const UNITS = { s: 1e3, m: 6e4, h: 36e5, d: 864e5 };
/**
 * What was wrong at the last try, by field; the empty name is for the whole form.
 * @type {Record<string, string>}
 */
let wrong = {};
/**
 * Stays the same until an answer comes, so that a second click makes no second job.
 * @type {{spec: string, text: string} | null}
 */
let key = null;

addEventListener("hashchange", () => {
  wrong = {};
});

/**
 * @param {string} name
 * @param {string} label
 * @param {string} hint
 * @param {Attributes} attributes
 * @param {string[] | null} choices
 */
function field(name, label, hint, attributes = {}, choices = null) {
  const shared = {
    name,
    id: name,
    "aria-invalid": name in wrong ? "true" : null,
    "aria-describedby": `${name}-hint`,
    ...attributes,
  };
  return h(
    "div.field",
    h("label", { for: name }, label),
    choices
      ? h(
          "select",
          shared,
          choices.map((choice) => h("option", choice)),
        )
      : h("input", { autocomplete: "off", spellcheck: "false", ...shared }),
    h(name in wrong ? "span.error" : "span.note", { id: `${name}-hint` }, wrong[name] ?? hint),
  );
}

/**
 * @param {(values: Record<string, string>) => Promise<void>} send
 * @param {string} button
 * @param {...Child} fields
 */
function form(send, button, ...fields) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    wrong = {};
    try {
      await send(
        Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, String(value)])),
      );
    } catch (error) {
      const named = (error instanceof Refusal ? error.problem.errors : []).map(({ field: name, detail }) => [
        name.replace("spec.", ""),
        detail,
      ]);
      wrong =
        named.length > 0 && named.every(([name]) => name in event.target.elements)
          ? Object.fromEntries(named)
          : { "": messageOf(error) };
    }
    session.changed();
  };
  return h(
    "form",
    { onsubmit },
    fields,
    h(
      "div.end",
      h("div", { role: "alert" }, "" in wrong && callout("bad", wrong[""])),
      h("button.primary", { type: "submit" }, button),
    ),
  );
}

export function signInPage() {
  /** @param {Record<string, string>} values */
  const send = async ({ token }) => {
    signIn(token);
    if ((await get("access")).role !== "NONE") return;
    signOut();
    throw new Error("This master does not know that token.");
  };
  return [
    heading("Sign in"),
    h(
      "div.narrow",
      card(
        "This master needs a token",
        form(
          send,
          "Sign in",
          field(
            "token",
            "Token",
            "The admin token, or the read-only one. It is kept until this tab closes.",
            { type: "password", required: true, pattern: "[!-~]+", autocomplete: "current-password" },
          ),
        ),
      ),
    ),
  ];
}

/** @param {Record<string, string>} values */
async function submitJoin(values) {
  /** @type {Query} */
  const given = Object.fromEntries(
    Object.entries(values)
      .map(([name, value]) => [name, value.trim()])
      .filter(([, value]) => value !== ""),
  );
  /** @param {string | undefined} text */
  const columns = (text) => text?.split(",").map((column) => column.trim());
  const spec = {
    ...given,
    key: columns(given.key),
    followerKey: columns(given.followerKey),
    joiner: values.joiner.toUpperCase().replace("-", "_"),
    window: given.window && Math.round(Number.parseFloat(given.window) * UNITS[given.window.slice(-1)]),
    partitions: given.partitions && Number(given.partitions),
    negativeRate: given.negativeRate && Number(given.negativeRate),
    ...Object.fromEntries(["merge", "skipInvalid", "overwrite"].map((flag) => [flag, flag in given])),
  };
  key =
    key?.spec === JSON.stringify(spec)
      ? key
      : { spec: JSON.stringify(spec), text: `form-${crypto.getRandomValues(new Uint32Array(3)).join("-")}` };
  const job = /** @type {JobView} */ (await call("POST", "jobs", { type: "join", key: key.text, spec }));
  key = null;
  location.hash = `#/jobs/${job.id}`;
}

export function submitPage() {
  /**
   * @param {string} name
   * @param {string} label
   */
  const check = (name, label) => h("label.check", h("input", { type: "checkbox", name }), label);
  return [
    heading("New join"),
    card(
      "Paths are absolute, on the workers, inside their --root",
      form(
        submitJoin,
        "Submit",
        field("leader", "Leader", "A file, folder, glob or source:NAME. Output follows its order.", {
          required: true,
        }),
        field("follower", "Follower", "The side that is matched to it.", { required: true }),
        field("out", "Output folder", "Where the blocks and the report go.", { required: true }),
        field("key", "Key", "Columns, with commas between them.", { placeholder: "example_id" }),
        field("followerKey", "Follower's key", "Where its name differs."),
        field("time", "Time column", "", { placeholder: "event_time" }),
        field("joiner", "Joiner", "", {}, ["exact", "sort-run", "stream", "attribution"]),
        field("window", "Window", "For stream (1h) and attribution (7d).", {
          pattern: "[0-9]+([.][0-9]+)?[smhd]",
          title: "Such as 90s, 15m, 1h or 7d",
        }),
        field("duplicates", "Duplicates", "Which follower rows of a key pair.", {}, [
          "all",
          "first",
          "last",
          "error",
        ]),
        field("partitions", "Partitions", "By default from the input.", { type: "number" }),
        field("negativeRate", "Negative rate", "The share of unmatched leader rows to keep.", {
          type: "number",
          step: "any",
          placeholder: "0",
        }),
        h(
          "div.field",
          check("merge", "Merge both sides into one record"),
          check("skipInvalid", "Skip invalid rows"),
          check("overwrite", "Replace what the folder holds"),
        ),
      ),
    ),
  ];
}
