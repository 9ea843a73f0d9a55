// Forms that are sent once, and that show what is wrong with them.

import { messageOf, Refusal, Silence, session } from "./api.js";
import { h } from "./dom.js";
import { callout } from "./widgets.js";

/** What is wrong with the fields that it names, found before anything is sent. */
export class BadFields extends Error {
  /** @param {Record<string, string>} byName */
  constructor(byName) {
    super(Object.values(byName).join(" "));
    this.byName = byName;
  }
}

/**
 * What was wrong at the last try, by field; the empty name is for the whole form.
 * @type {Record<string, string>}
 */
let wrong = {};
let sending = false;

addEventListener("hashchange", () => {
  wrong = {};
});

/**
 * @param {string} name
 * @param {Child} label
 * @param {string} hint
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Child} content
 */
export function field(name, label, hint, tag, attributes, ...content) {
  const shared = { name, id: name, autocomplete: "off", spellcheck: "false" };
  const described = { "aria-invalid": name in wrong ? "true" : null, "aria-describedby": `${name}-hint` };
  return h(
    "div.field",
    { "data-key": name },
    h("label", { for: name }, label),
    h(tag, { ...shared, ...described, ...attributes }, content),
    h(name in wrong ? "span.error" : "span.note", { id: `${name}-hint` }, wrong[name] ?? hint),
  );
}

/** @param {unknown} error */
function fieldsOf(error) {
  if (error instanceof BadFields) return Object.entries(error.byName);
  return (error instanceof Refusal ? error.problem.errors : []).map(({ field: name, detail }) => [
    name.replace("spec.", ""),
    detail,
  ]);
}

function revealError() {
  const first = document.querySelector("form [aria-invalid], form .callout");
  if (!(first instanceof HTMLElement)) return;
  removeEventListener("shown", revealError);
  first.closest("details")?.setAttribute("open", "");
  first.focus({ preventScroll: true });
  (first.closest(".field") ?? first).scrollIntoView({ block: "center" });
}

/**
 * @param {(values: Record<string, string>) => Promise<unknown>} send
 * @param {string} button
 * @param {...Child} fields
 */
export function form(send, button, ...fields) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    wrong = {};
    session.problem = null;
    try {
      await send(
        Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, String(value)])),
      );
    } catch (error) {
      const named = fieldsOf(error);
      if (named.length > 0 && named.every(([name]) => event.target.elements.namedItem(name))) {
        wrong = Object.fromEntries(named);
      } else if (error instanceof Silence) {
        // No refresh can draw the form meanwhile.
        session.problem = error.message;
      } else wrong = { "": messageOf(error) };
      addEventListener("shown", revealError);
    }
    sending = false;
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
