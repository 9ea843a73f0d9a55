// The parts that pages are made of.

import { act, session } from "./api.js";
import { h } from "./dom.js";
import { percent, word } from "./format.js";

export const badge = (state) => h(`span.badge.${state.toLowerCase()}`, word(state));
export const note = (...text) => h("p.note", text);

export function heading(title, ...aside) {
  document.title = `${[title].flat()[0]} · Tenon`;
  return h("div.heading", h("h1", title), h("div.actions", aside));
}

export function card(title, ...content) {
  return h("section.card", { "data-key": title }, h("h2", title), content);
}

export function tiles(...all) {
  return h(
    "div.tiles",
    all
      .filter(Boolean)
      .map(([label, value, detail, href]) =>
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

export function callout(kind, title, ...content) {
  return h(`div.callout.${kind}`, h("strong", title), content);
}

export function empty(sentence, command) {
  return h("div.empty", h("p", sentence), h("pre", { tabindex: 0 }, command));
}

/** A column is its heading, a function of the row, and classes: `number` aligns right, `wide` hides at phone width. */
export function table(columns, rows, keyOf = () => null) {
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
            columns.map(([, value, kind]) => h(cell("td", kind), value(row))),
          ),
        ),
      ),
    ),
  );
}

export function meter(fraction, label = percent(fraction, 1)) {
  return h(
    "span.meter",
    h("span.track", h("span.fill", { style: `width:${Math.min(1, fraction) * 100}%` })),
    h("span", label),
  );
}

/** Parts of a whole, each a name that is also its class, and an amount. */
export function stack(parts) {
  return h(
    "div.stack",
    { role: "img", "aria-label": parts.map((part) => part.join(" ")).join(", ") },
    parts
      .filter(([, amount]) => amount > 0)
      .map(([name, amount]) => h(`span.${name}`, { style: `flex-grow:${amount}`, title: name })),
  );
}

export function legend(names) {
  return h(
    "ul.legend",
    names.map((name) => h("li", h(`span.swatch.${name}`), word(name))),
  );
}

export function facts(entries) {
  return h(
    "dl",
    entries.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** With a question, it asks first. */
export function action(label, method, path, question) {
  const allowed = session.role === "ADMIN";
  const onclick = () => (!question || confirm(question)) && act(method, path);
  return h(
    "button",
    { type: "button", disabled: !allowed, title: allowed ? null : "This token can only read.", onclick },
    label,
  );
}

export function link(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return `#/${path}${given.size > 0 ? `?${given}` : ""}`;
}

export function pager(path, query, next) {
  return (
    (query.after || next) &&
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      query.after && h("a.button", { href: link(path, { ...query, after: null }) }, "First page"),
      next && h("a.button", { href: link(path, { ...query, after: next }) }, "Next page"),
    )
  );
}
