// The parts that pages are made of.

import { act, session } from "./api.js";
import { h } from "./dom.js";
import { percent, word } from "./format.js";

/** @param {string} state */
export const badge = (state) => h(`span.badge.${state.toLowerCase()}`, word(state));
/** @param {...Child} text */
export const note = (...text) => h("p.note", text);

/**
 * @param {string | [string, ...Child[]]} title
 * @param {...Child} aside
 */
export function heading(title, ...aside) {
  document.title = `${typeof title === "string" ? title : title[0]} · Tenon`;
  return h("div.heading", h("h1", title), h("div.actions", aside));
}

/**
 * @param {string} title
 * @param {...Child} content
 */
export function card(title, ...content) {
  return h("section.card", { "data-key": title }, h("h2", title), content);
}

/** @param {...Tile} all */
export function tiles(...all) {
  return h(
    "div.tiles",
    all.map(([label, value, detail, href]) =>
      h(
        href ? "a.tile" : "div.tile",
        { href },
        h("span.label", label),
        h("strong", value),
        h("span.note", detail),
      ),
    ),
  );
}

/**
 * @param {"bad" | "warn"} kind
 * @param {string} title
 * @param {...Child} content
 */
export function callout(kind, title, ...content) {
  return h(`div.callout.${kind}`, h("strong", title), content);
}

/**
 * @param {string} sentence
 * @param {string} command
 */
export function empty(sentence, command) {
  return h("div.empty", h("p", sentence), h("pre", { tabindex: 0 }, command));
}

/**
 * A column of the class `number` aligns right. At phone width, each row lists its cells under their headings.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string | number | null} keyOf
 */
export function table(columns, rows, keyOf = () => null) {
  /** @type {(tag: string, kind?: string) => string} */
  const cell = (tag, kind) => (kind ? `${tag}.${kind}` : tag);
  return h(
    "div.scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map(([name, , kind]) => h(cell("th", kind), { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            { "data-key": keyOf(row) },
            columns.map(([name, value, kind]) =>
              h(cell("td", kind), { "data-label": name }, h("div", value(row))),
            ),
          ),
        ),
      ),
    ),
  );
}

/**
 * @param {number} fraction
 * @param {string} label
 */
export function meter(fraction, label = percent(fraction, 1)) {
  return h(
    "span.meter",
    h("span.track", h("span.fill", { style: `width:${Math.min(1, fraction) * 100}%` })),
    h("span", label),
  );
}

/**
 * Parts of a whole, each a name that is also its class, and an amount.
 * @param {[string, number][]} parts
 */
export function stack(parts) {
  return h(
    "div.stack",
    { role: "img", "aria-label": parts.map((part) => part.join(" ")).join(", ") },
    parts
      .filter(([, amount]) => amount > 0)
      .map(([name, amount]) => h(`span.${name}`, { style: `flex-grow:${amount}`, title: name })),
  );
}

/** @param {string[]} names */
export function legend(names) {
  return h(
    "ul.legend",
    names.map((name) => h("li", h(`span.swatch.${name}`), word(name))),
  );
}

/** @param {[Child, Child][]} entries */
export function facts(entries) {
  return h(
    "dl",
    entries.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/**
 * With a question, it asks first. With a link, it goes there once it has worked.
 * @param {string} label
 * @param {string} method
 * @param {string} path
 * @param {string} [question]
 * @param {string} [then]
 */
export function action(label, method, path, question, then) {
  const allowed = session.role === "ADMIN";
  const onclick = async () => {
    if (question && !confirm(question)) return;
    await act(method, path);
    if (then && !session.problem) location.hash = then;
  };
  return h(
    "button",
    {
      type: "button",
      "data-key": label,
      disabled: !allowed,
      title: allowed ? null : "This token can only read.",
      onclick,
    },
    label,
  );
}

/**
 * @param {string} path
 * @param {Query} query
 */
export function link(path, query = {}) {
  const given = new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  return `#/${path}${given.size > 0 ? `?${given}` : ""}`;
}

/**
 * The API pages only forwards, so the link keeps the cursors of the pages before as `trail`.
 * @param {string} path
 * @param {Query} query
 * @param {string | null} next
 */
export function pager(path, query, next) {
  const trail = query.trail?.split(",") ?? [];
  /** @type {(label: string, cursors: string[]) => Child} */
  const to = (label, cursors) =>
    h(
      "a.button",
      {
        "data-key": label,
        href: link(path, { ...query, after: cursors.at(-1), trail: cursors.slice(0, -1).join(",") }),
      },
      label,
    );
  return (
    (query.after || next) &&
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      query.after && [to("First page", []), to("Previous page", trail)],
      next && to("Next page", [...trail, ...(query.after ? [query.after] : []), next]),
    )
  );
}

/**
 * Says of a job or a dataset that its files are no longer there, if so.
 * @param {{ replacedBy?: number | null }} view
 */
export function replaced({ replacedBy }) {
  if (!replacedBy) return null;
  const job = h("a", { href: `#/jobs/${replacedBy}` }, `job ${replacedBy}`);
  return callout("warn", "Replaced", h("p", "Its files have been deleted or written over by ", job, "."));
}
