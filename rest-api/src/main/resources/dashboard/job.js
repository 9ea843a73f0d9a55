import { get, masterTime, session } from "./api.js";
import { buildCards } from "./build.js";
import { h, isObject } from "./dom.js";
import { count, moment, span, word } from "./format.js";
import { isBuild, isJoin, isOpenEnded, stateOf, subject, took, waiting } from "./jobs.js";
import { matchCards, progressCards } from "./match.js";
import { fieldsOf, toText } from "./options.js";
import { inRounds, isTraining, roundActions, roundCards, trainedCards } from "./rounds.js";
import { failures, grid, timeline } from "./tasks.js";
import { action, callout, card, facts, heading, meter, note, replaced, table } from "./widgets.js";

const SHOWN_STAGES = 6;
const SHOWN_TASKS = 1000;

/**
 * @param {Query} _query
 * @param {string} id
 */
export async function jobPage(_query, id) {
  const job = await get(`jobs/${id}`);
  const shown = job.stages.map((stage, index) => ({ ...stage, index })).slice(-SHOWN_STAGES);
  const [planning, ...stages] = await Promise.all([
    get(`jobs/${id}/planning`),
    ...shown.map(async (stage) => ({
      ...stage,
      items: (await get(`jobs/${id}/tasks`, { stage: stage.index, limit: SHOWN_TASKS })).items,
    })),
  ]);
  const partitioned = stages.findLast((stage) => stage.items[0]?.partition >= 0) ?? stages.at(-1);
  const retryable = (job.state === "FAILED" || job.state === "CANCELLED") && !job.replacedBy;
  return [
    heading(
      [`Job ${id}`, stateOf(job)],
      ((isJoin(job) && stages.some((stage) => stage.name === "join")) ||
        (isBuild(job) && job.result != null)) &&
        h("a.button", { "data-key": "blocks", href: `#/datasets/${id}` }, "Blocks"),
      inRounds(job) && roundActions(job),
      job.state === "RUNNING" && action("Cancel", "POST", `jobs/${id}/cancel`, `Cancel job ${id}?`),
      session.role === "ADMIN" &&
        h("a.button", { "data-key": "edit", href: `#/submit?like=${id}` }, "Edit and run again"),
      retryable && action("Retry", "POST", `jobs/${id}/retry`),
    ),
    h(
      "p.lead",
      [
        job.type,
        subject(job),
        `submitted ${moment(job.submittedAt)}`,
        job.endedAt ? `took ${took(job)}` : `${word(job.phase)}, ${took(job)} so far`,
      ]
        .filter(Boolean)
        .join(" · "),
    ),
    replaced(job),
    job.failure && callout("bad", `Failed: ${word(job.failure.code)}`, h("p", job.failure.message)),
    job.waitingFor && callout("warn", "Waits for", ` ${waiting(job)}`),
    inRounds(job) && (await roundCards(job)),
    job.progress && progressCards(job.progress),
    result(job),
    stages.length > 0 &&
      card(
        "Stages",
        stageTable(job, stages),
        job.stages.length > SHOWN_STAGES &&
          note(`The latest ${SHOWN_STAGES} of ${count(job.stages.length)}.`),
      ),
    partitioned && partitioned.items.length > 0 && grid(partitioned),
    timeline(stages),
    failures([{ name: "planning", items: [{ attempts: planning.items }] }, ...stages]),
    card("Settings", await settings(job)),
  ];
}

/**
 * The options that are not at their defaults, as the command takes them.
 * @param {JobView} job
 */
async function settings(job) {
  const fields = await fieldsOf(job.type);
  if (fields.length === 0) return listed(job.spec);
  const given = isObject(job.spec) ? job.spec : {};
  return facts(
    fields.flatMap((field) => {
      const text = toText(field, given[field.name]);
      return text === "" ? [] : [/** @type {[Child, Child]} */ ([field.flag, text])];
    }),
  );
}

/** @param {JobView} job */
function result(job) {
  if (isTraining(job)) return job.result && trainedCards(job.result);
  if (isJoin(job)) return job.result && matchCards(job.spec, job.result);
  if (isBuild(job)) return job.result && buildCards(job.result);
  return job.result != null && card("Result", listed(job.result));
}

/** @param {unknown} value */
function listed(value) {
  return facts(
    Object.entries(isObject(value) ? value : { value })
      .filter(([name]) => name !== "places")
      .map(([name, field]) => [
        name,
        isObject(field) || Array.isArray(field) ? h("pre", JSON.stringify(field, null, 2)) : String(field),
      ]),
  );
}

/**
 * Blank for a stage that counts none.
 * @param {JobView} job
 * @param {ShownStage} stage
 */
function rowsOf(job, stage) {
  const rows = stage.name === "join" && job.progress?.leader ? job.progress.leader.read : stage.rows;
  return rows > 0 ? count(rows) : "";
}

/**
 * @param {JobView} job
 * @param {ShownStage} stage
 */
function time(job, stage) {
  const attempts = stage.items.flatMap((task) => task.attempts);
  if (attempts.length === 0) return "";
  const start = Math.min(...attempts.map((attempt) => attempt.startedAt));
  if (job.endedAt || stage.done === stage.tasks)
    return span(Math.max(...attempts.map((attempt) => attempt.endedAt)) - start);
  return !isOpenEnded(job) && stage.running > 0 && stage.progress > 0
    ? `${span(((masterTime() - start) * (1 - stage.progress)) / stage.progress)} left`
    : "";
}

/**
 * @param {JobView} job
 * @param {ShownStage[]} stages
 */
function stageTable(job, stages) {
  return table(
    [
      ["Stage", (stage) => stage.name],
      [
        "Progress",
        (stage) => (isOpenEnded(job) && stage.done < stage.tasks ? "open-ended" : meter(stage.progress)),
      ],
      ["Tasks", (stage) => `${count(stage.done)} of ${count(stage.tasks)}`, "number"],
      ["Rows", (stage) => rowsOf(job, stage), "number"],
      ["Time", (stage) => time(job, stage), "number"],
    ],
    stages,
  );
}
