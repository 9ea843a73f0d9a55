// The frame around the pages: routes, refreshing, and the state of the connection.

import { follow, get, hasToken, Refusal, session, signOut } from "./api.js";
import { datasetPage, datasetsPage } from "./datasets.js";
import { h, update } from "./dom.js";
import { feedPage, feedsPage } from "./feeds.js";
import { clock } from "./format.js";
import { signInPage, submitPage } from "./forms.js";
import { jobPage } from "./job.js";
import { jobsPage } from "./jobs.js";
import { overviewPage } from "./overview.js";
import { sourcePage, sourcesPage } from "./sources.js";
import { callout, heading } from "./widgets.js";
import { workersPage } from "./workers.js";

/**
 * By the route's first part: its name in the menu, its page, and the page of one of its items.
 * @type {Map<string, [string | null, Draw, Draw?]>}
 */
const SECTIONS = new Map([
  ["", ["Overview", overviewPage]],
  ["jobs", ["Jobs", jobsPage, jobPage]],
  ["workers", ["Workers", workersPage]],
  ["sources", ["Sources", sourcesPage, sourcePage]],
  ["datasets", ["Datasets", datasetsPage, datasetPage]],
  ["feeds", ["Feeds", feedsPage, feedPage]],
  ["submit", [null, submitPage]],
]);
/** Ages and progress move with no event. */
const BEAT = 2000;
const LEAST_PAUSE = 300;

const [bar, notices, page] = ["bar", "notices", "page"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
/** @type {number | null} */
let lostAt = null;
/** @type {string | null} */
let shown = null;
/** @type {AbortController | null} */
let stream = null;
let due = true;
let leaving = false;
let wake = () => {};

function route() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, item = ""] = path.split("/");
  return { section, item, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {ReturnType<typeof route>} route */
async function content({ section, item, query }) {
  // Only between two refreshes, or one that is under way would go on without its token.
  if (leaving) {
    leaving = false;
    signOut();
    stream?.abort();
  }
  session.role = (await get("access")).role;
  if (session.role === "NONE") return signInPage();
  listen();
  const draw = SECTIONS.get(section)?.[item ? 2 : 1];
  if (!draw || !/^\w?[\w.:-]*$/.test(item) || item.startsWith(".")) return [heading("No such page")];
  return draw(query, item);
}

function listen() {
  if (stream) return;
  stream = new AbortController();
  // The next refresh finds out what an ended stream means.
  follow(refresh, stream.signal)
    .catch(() => {})
    .finally(() => {
      stream = null;
    });
}

async function render() {
  const hash = location.hash;
  let nodes;
  try {
    nodes = await content(route());
    lostAt = null;
  } catch (error) {
    if (error instanceof Refusal) {
      lostAt = null;
      nodes = [
        heading(error.problem.code === "NOT_FOUND" ? "Not found" : "No answer"),
        callout("bad", error.message),
      ];
    } else lostAt ??= Date.now();
  }
  if (nodes && hash === location.hash) {
    if (shown !== hash) page.replaceChildren();
    update(page, nodes);
    if (shown !== null && shown !== hash) {
      page.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    shown = hash;
  }
  renderFrame();
}

function renderFrame() {
  page.classList.toggle("stale", lostAt !== null);
  const open = session.role !== "NONE";
  update(
    bar,
    h("a.brand", { href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "Tenon"),
    h(
      "nav",
      { "aria-label": "Sections" },
      [...SECTIONS]
        .filter(([, [name]]) => name && open)
        .map(([section, [name]]) =>
          h("a", { href: `#/${section}`, "aria-current": section === route().section ? "page" : null }, name),
        ),
    ),
    h(
      "div.tools",
      h(
        lostAt ? "span.live.lost" : "span.live",
        lostAt ? "Offline" : session.role === "READER" ? "Live, read-only" : "Live",
      ),
      h("button.quiet", { type: "button", onclick: switchTheme }, "Theme"),
      open && hasToken() && h("button.quiet", { type: "button", onclick: leave }, "Sign out"),
    ),
  );
  update(
    notices,
    lostAt &&
      callout(
        "bad",
        "The connection to the master is lost.",
        ` What you see is from ${clock(lostAt)}. Trying again.`,
      ),
    session.problem && callout("bad", session.problem),
  );
}

function leave() {
  leaving = true;
  refresh();
}

function switchTheme() {
  const dark =
    (localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) ===
    "dark";
  localStorage.theme = dark ? "light" : "dark";
  document.documentElement.style.colorScheme = localStorage.theme;
}

function refresh() {
  due = true;
  wake();
}

session.changed = refresh;
document.documentElement.style.colorScheme = localStorage.theme ?? "";
addEventListener("hashchange", () => {
  session.problem = null;
  refresh();
});
// A browser allows few connections to one master, so a tab in the background gives its stream up.
document.addEventListener("visibilitychange", () => (document.hidden ? stream?.abort() : refresh()));

for (;;) {
  due = false;
  if (!document.hidden || shown === null) await render();
  await new Promise((resolve) => {
    wake = () => resolve(null);
    setTimeout(resolve, due ? LEAST_PAUSE : BEAT);
  });
}
