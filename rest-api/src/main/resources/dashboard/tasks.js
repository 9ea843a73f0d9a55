// A job's tasks: by partition, along time, and where they failed.

import { masterTime } from "./api.js";
import { lanes } from "./charts.js";
import { h } from "./dom.js";
import { clock, count, fineClock, plural, short, span, word } from "./format.js";
import { card, legend, note } from "./widgets.js";

const LABELLED_CELLS = 64;
const SHOWN_FAILURES = 20;
/** On a shorter axis, whole seconds would repeat. */
const BRIEF_MILLIS = 5000;

/** @param {ShownStage} stage */
export function grid(stage) {
  const noun = stage.items[0].partition < 0 ? "Task" : "Partition";
  /** @param {TaskView} task */
  const number = (task) => (task.partition < 0 ? task.index : task.partition);
  const sizes = stage.items.map((task) => task.rows).toSorted((one, other) => one - other);
  const [median, most] = [sizes[Math.floor((sizes.length - 1) / 2)], sizes[sizes.length - 1]];
  const labelled = stage.items.length <= LABELLED_CELLS;
  /** @param {TaskView} task */
  const cell = (task) =>
    h(
      `div.cell.${task.state.toLowerCase()}`,
      {
        title: [
          `${noun} ${number(task)}`,
          word(task.state),
          task.worker,
          plural(task.rows, "row"),
          task.waitingFor && `waits for ${task.waitingFor}`,
        ]
          .filter(Boolean)
          .join(", "),
      },
      labelled && [
        h("strong", number(task)),
        h("span", task.rows > 0 ? `${short(task.rows)} rows` : word(task.state)),
        h("span.note", task.worker ?? "\u00a0"),
      ],
      h("span.size", { style: `--share:${most > 0 ? (task.rows / most) * 100 : 0}%` }),
    );
  const skew = stage.done === stage.tasks && median > 0 && sizes.length > 1;
  return card(
    `${noun}s of the ${stage.name} stage`,
    h(labelled ? "div.grid" : "div.grid.dense", stage.items.map(cell)),
    legend([...new Set(stage.items.map((task) => task.state.toLowerCase()))]),
    note(
      "A cell's bar is its rows against the largest.",
      skew && ` The largest has ${(most / median).toFixed(1)} times the median.`,
      stage.tasks > stage.items.length &&
        ` Only the first ${count(stage.items.length)} of ${count(stage.tasks)} are shown.`,
    ),
  );
}

/** @param {Attempted[]} stages */
function attemptsOf(stages) {
  return stages.flatMap((stage) =>
    stage.items.flatMap((task) =>
      task.attempts.map((attempt) => ({
        ...attempt,
        of: task.index === undefined ? stage.name : `${stage.name} task ${task.index}`,
      })),
    ),
  );
}

/** @param {Attempted[]} stages */
export function timeline(stages) {
  const attempts = attemptsOf(stages);
  if (attempts.length === 0) return null;
  /** @param {TaskViewAttempt & {of: string}} attempt */
  const bar = (attempt) => {
    const to = attempt.endedAt || Math.max(attempt.startedAt, masterTime());
    return {
      from: attempt.startedAt,
      to,
      kind: attempt.ending.toLowerCase(),
      title: `${attempt.of}, attempt ${attempt.token}: ${word(attempt.ending)}, ${span(to - attempt.startedAt)}`,
    };
  };
  const brief = attempts.every((attempt) => Math.abs(bar(attempt).to - attempts[0].startedAt) < BRIEF_MILLIS);
  const byWorker = [...Map.groupBy(attempts, (attempt) => attempt.worker)].toSorted(([one], [other]) =>
    one.localeCompare(other),
  );
  return card(
    "Attempts by worker",
    lanes(
      byWorker.map(([worker, own]) => [worker, own.map(bar)]),
      brief ? fineClock : clock,
      { apart: true },
    ),
    legend([...new Set(attempts.map((attempt) => attempt.ending.toLowerCase()))]),
  );
}

/** @param {Attempted[]} stages */
export function failures(stages) {
  const failed = attemptsOf(stages)
    .filter((attempt) => attempt.failure)
    .toSorted((one, other) => other.endedAt - one.endedAt);
  return (
    failed.length > 0 &&
    card(
      "Failed attempts",
      failed
        .slice(0, SHOWN_FAILURES)
        .map((attempt) =>
          h(
            "div.attempt",
            note(
              `${attempt.of}, attempt ${attempt.token}, on ${attempt.worker} at ${clock(attempt.endedAt)}`,
            ),
            h("p.error", attempt.failure?.message),
            attempt.log && h("details", h("summary", "Log"), h("pre", { tabindex: 0 }, attempt.log)),
          ),
        ),
    )
  );
}
