import { get, masterTime, session } from "./api.js";
import { h, isObject } from "./dom.js";
import { fileName, moment, percent, plural, span } from "./format.js";
import { badge, card, empty, heading, link, meter, note, pager, table } from "./widgets.js";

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
  if (isJoin(job)) return `${fileName(job.spec.leader)} + ${fileName(job.spec.follower)}`;
  if (isObject(job.spec)) return fileName(job.spec.input ?? job.spec.command ?? "");
  return typeof job.spec === "string" ? job.spec : "";
}

/** @param {JobView} job */
function detail(job) {
  const stage = job.stages.at(-1);
  if (job.failure) return h("span.error.clamp", job.failure.message);
  if (job.waitingFor) return h("span.clamp", `Waits for ${waiting(job)}`);
  if (job.state === "RUNNING")
    return stage ? meter(stage.progress, `${stage.name} ${percent(stage.progress, 1)}`) : "Planning";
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
          h("span.note.clamp", subject(job)),
        ],
      ],
      ["State", stateOf],
      ["Detail", detail],
      ["Submitted", (job) => moment(job.submittedAt), "number.wide"],
      ["Took", took, "number.wide"],
    ],
    jobs,
    (job) => job.id,
  );
}

/** @param {Query} query */
export async function jobsPage(query) {
  const jobs = await get("jobs", { state: query.state, type: query.type, after: query.after, limit: 50 });
  const filtered = query.state || query.type || query.after;
  return [
    heading("Jobs", newJoin()),
    h(
      "nav.tabs",
      { "aria-label": "States" },
      ["", "running", "succeeded", "failed", "cancelled"].map((state) =>
        h(
          "a",
          {
            href: link("jobs", { state, type: query.type }),
            "aria-current": state === (query.state ?? "") ? "page" : null,
          },
          state || "all",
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
