import { get } from "./api.js";
import { h } from "./dom.js";
import { bytes, percent, span } from "./format.js";
import { action, badge, card, empty, heading, meter, table } from "./widgets.js";

const SHOWN_TASKS = 4;

/** @param {WorkerView} worker */
function actions({ name, mode }) {
  /** @type {(label: string, question?: string) => Child} */
  const post = (label, question) => action(label, "POST", `workers/${name}/${label.toLowerCase()}`, question);
  return (
    mode !== "DRAINING" &&
    h(
      "div.actions",
      post(mode === "ENABLED" ? "Disable" : "Enable"),
      post("Drain", `Let ${name} end its tasks and exit?`),
    )
  );
}

/** @param {WorkerView} worker */
function tasks(worker) {
  return [
    worker.tasks
      .slice(0, SHOWN_TASKS)
      .map((task) =>
        h(
          "a.line",
          { href: `#/jobs/${task.job}` },
          `job ${task.job}, ${task.stage < 0 ? "planning" : `task ${task.index}, ${percent(task.progress, 1)}`}`,
        ),
      ),
    worker.tasks.length > SHOWN_TASKS && h("span.note", `and ${worker.tasks.length - SHOWN_TASKS} more`),
  ];
}

export async function workersPage() {
  const [workers, cluster] = await Promise.all([get("workers"), get("cluster")]);
  /** @param {WorkerView} worker */
  const address = (worker) => cluster.members.find((member) => member.worker === worker.name)?.address;
  return [
    heading("Workers"),
    card(
      "Connected",
      workers.items.length === 0
        ? empty(
            "No worker is connected. Start one in the folder that holds your data:",
            `tenon worker --join ${cluster.masters[0] ?? "HOST:PORT"}`,
          )
        : table(
            [
              [
                "Worker",
                (worker) => [
                  h("strong.line", worker.name),
                  h("span.note.line.wide", [address(worker), ...worker.labels].filter(Boolean).join(" · ")),
                ],
              ],
              ["Mode", (worker) => badge(worker.mode)],
              [
                "Slots",
                (worker) => meter(worker.running / worker.slots, `${worker.running} of ${worker.slots}`),
              ],
              ["Tasks", tasks, "wide"],
              [
                "Heap",
                ({ usage }) =>
                  meter(
                    usage.heapUsed / usage.heapMax,
                    `${bytes(usage.heapUsed)} of ${bytes(usage.heapMax)}`,
                  ),
                "wide",
              ],
              ["Heard", (worker) => `${span(worker.heartbeatAgeMillis)} ago`, "number.wide"],
              ["Actions", actions, "number"],
            ],
            workers.items,
            (worker) => worker.name,
          ),
    ),
  ];
}
