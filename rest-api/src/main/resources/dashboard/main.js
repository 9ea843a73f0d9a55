// The frame around the pages: routes, refreshing, and the state of the connection.

import { follow, get, hasToken, messageOf, Refusal, Silence, session, signOut } from "./api.js";
import { datasetPage, datasetsPage } from "./datasets.js";
import { h, update } from "./dom.js";
import { feedPage, feedsPage } from "./feeds.js";
import { clock } from "./format.js";
import { jobPage } from "./job.js";
import { jobsPage } from "./jobs.js";
import { overviewPage } from "./overview.js";
import { signInPage } from "./sign-in.js";
import { sourcePage, sourcesPage } from "./sources.js";
import { submitPage } from "./submit.js";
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
/**
 * Why the page is not being refreshed, if it is not.
 * @type {string | null}
 */
let lost = null;
/** When what the page shows was fetched. */
let shownAt = 0;
/** Rises with each sign-out, so that an answer to the old token is not shown. */
let signOuts = 0;
/** @type {string | null} */
let shown = null;
/** @type {AbortController | null} */
let stream = null;
let due = true;
let wake = () => {};

function route() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, item = ""] = path.split("/");
  return { section, item, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {ReturnType<typeof route>} route */
async function content({ section, item, query }) {
  const asked = signOuts;
  const { role } = await get("access");
  session.role = asked === signOuts ? role : "NONE";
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
  const [hash, asked] = [location.hash, signOuts];
  let nodes;
  try {
    nodes = await content(route());
    lost = null;
  } catch (error) {
    const code = error instanceof Refusal ? error.problem.code : null;
    // What is on the page, and what has been typed into it, outlasts a master's absence.
    if (error instanceof Silence) lost = "The connection to the master is lost.";
    else if (code === "UNAVAILABLE" && shown === hash)
      lost = `The master does not serve: ${messageOf(error)}`;
    else {
      lost = null;
      nodes = [heading(code === "NOT_FOUND" ? "Not found" : "No answer"), callout("bad", messageOf(error))];
    }
  }
  if (nodes && hash === location.hash && asked === signOuts) show(nodes, hash);
  renderFrame();
}

/**
 * @param {Child} nodes
 * @param {string} hash
 */
function show(nodes, hash) {
  if (shown !== hash) page.replaceChildren();
  update(page, nodes);
  if (shown !== null && shown !== hash) {
    page.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shown = hash;
  shownAt = Date.now();
  page.dispatchEvent(new Event("shown", { bubbles: true }));
}

function renderFrame() {
  page.classList.toggle("stale", lost !== null);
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
        lost ? "span.live.lost" : "span.live",
        lost ? "Offline" : session.role === "READER" ? "Live, read-only" : "Live",
      ),
      h("button.quiet", { type: "button", onclick: switchTheme }, "Theme"),
      open && hasToken() && h("button.quiet", { type: "button", onclick: leave }, "Sign out"),
    ),
  );
  update(
    notices,
    lost && callout("bad", lost, shownAt > 0 && ` What you see is from ${clock(shownAt)}.`, " Trying again."),
    session.problem && callout("bad", session.problem),
  );
}

/** It needs no master. */
function leave() {
  signOuts++;
  signOut();
  stream?.abort();
  session.role = "NONE";
  session.problem = null;
  show(signInPage(), location.hash);
  shownAt = 0;
  renderFrame();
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
