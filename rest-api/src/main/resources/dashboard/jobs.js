import { get, masterTime, session } from "./api.js";
import { h, isObject } from "./dom.js";
import { count, fileName, moment, percent, plural, span } from "./format.js";
import { field, form } from "./forms.js";
import { badge, card, empty, heading, link, meter, note, pager, table } from "./widgets.js";

const TYPES = ["join", "build", "aggregate", "train", "score", "exec", "index", "watch", "delete"];

export const newJoin = () =>
  session.role === "ADMIN" && h("a.button.primary", { href: "#/submit" }, "New join");
/** @param {JobView} job */
export const took = (job) => span((job.endedAt || masterTime()) - job.submittedAt);
/** @param {JobView} job */
export const stateOf = (job) => badge(job.replacedBy ? "REPLACED" : job.waitingFor ? "WAITING" : job.state);

/**
 * @param {JobView} job
 * @returns {job is JoinJob}
 */
export const isJoin = (job) => job.type === "join";

/**
 * @param {JobView} job
 * @returns {job is BuildJob}
 */
export const isBuild = (job) => job.type === "build";

/**
 * Whether more input may come, so that no share of it can be called done.
 * @param {JobView} job
 */
export const isOpenEnded = (job) =>
  job.type === "watch" ||
  (isJoin(job) && [job.spec.leader, job.spec.follower].some((side) => side.startsWith("source:")));

export function noJobs() {
  return empty(
    "No jobs yet. Submit one here, or from a terminal:",
    `tenon join --leader a.csv --follower b.csv --key id --out out --server ${location.origin}`,
  );
}

/** @param {JobView} job */
export function waiting(job) {
  return `${job.waitingFor}${job.waitingSince ? ` (for ${span(masterTime() - job.waitingSince)})` : ""}`;
}

/** @param {JobView} job */
export function subject(job) {
  if (isJoin(job))
    return `${fileName(job.spec.leader)} + ${fileName(job.spec.follower)}${job.spec.private ? ", private" : ""}`;
  if (isObject(job.spec)) return fileName(job.spec.input ?? job.spec.command ?? job.spec.out ?? "");
  return typeof job.spec === "string" ? job.spec : "";
}

/** @param {JobView} job */
function detail(job) {
  const stage = job.stages.at(-1);
  if (job.failure) return h("span.error", job.failure.message);
  if (job.state === "RUNNING") {
    const leader = job.progress?.leader;
    return [
      leader &&
        h(
          "span.line",
          `${plural(leader.read, "row")} so far`,
          leader.matchRate != null && `, ${percent(leader.matchRate, 1)} matched`,
          job.progress?.warnings.length ? ", some late" : null,
        ),
      job.waitingFor
        ? h("span", `Waits for ${waiting(job)}`)
        : !stage
          ? "Planning"
          : isOpenEnded(job)
            ? stage.name
            : meter(stage.progress, `${stage.name} ${percent(stage.progress, 1)}`),
    ];
  }
  if (isBuild(job) && job.result)
    return `${plural(job.result.rows, "row")} of ${count(job.result.columns.length)} columns`;
  if (!isJoin(job) || !job.result) return "";
  return `${plural(job.result.pairs, "pair")}, ${percent(job.result.leader.matched, job.result.leader.rows)} of the leader`;
}

/** @param {JobView[]} jobs */
export function jobTable(jobs) {
  return table(
    [
      [
        "Job",
        (job) => [
          h("a", { href: `#/jobs/${job.id}` }, `${job.id}\u00a0${job.type}`),
          h("span.note.line", subject(job)),
        ],
      ],
      ["State", stateOf],
      ["Detail", detail],
      ["Submitted", (job) => moment(job.submittedAt), "number"],
      ["Took", took, "number"],
    ],
    jobs,
    (job) => job.id,
  );
}

/** @param {Query} query */
export async function jobsPage(query) {
  const filter = { state: query.state, type: query.type, text: query.text };
  const jobs = await get("jobs", { ...filter, after: query.after, limit: 50 });
  const filtered = query.state || query.type || query.text || query.after;
  const types = new Set(["", ...TYPES, query.type ?? "", ...jobs.items.map((job) => job.type)]);
  /** @param {Record<string, string>} typed */
  const search = async ({ text, type }) => {
    location.hash = link("jobs", { state: query.state, type, text: text.trim() });
  };
  return [
    heading("Jobs", newJoin()),
    h(
      "nav.tabs",
      { "aria-label": "States" },
      ["", "running", "succeeded", "failed", "cancelled"].map((state) =>
        h(
          "a",
          {
            href: link("jobs", { ...filter, state }),
            "aria-current": state === (query.state ?? "") ? "page" : null,
          },
          state || "all",
        ),
      ),
    ),
    h(
      "div.search",
      form(
        search,
        "Search",
        field("text", "Search", "A number, or a part of a path, a key or a failure.", "input", {
          type: "search",
          value: query.text,
        }),
        field(
          "type",
          "Type",
          "",
          "select",
          {},
          [...types].map((value) =>
            h("option", { value, selected: value === (query.type ?? "") }, value || "any"),
          ),
        ),
      ),
    ),
    card(
      "Newest first",
      jobs.items.length > 0 ? jobTable(jobs.items) : filtered ? note("No job fits this filter.") : noJobs(),
      pager("jobs", query, jobs.next),
    ),
  ];
}
