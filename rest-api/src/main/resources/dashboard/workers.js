import { get } from "./api.js";
import { h } from "./dom.js";
import { bytes, moment, percent, span } from "./format.js";
import { action, badge, card, empty, heading, meter, table } from "./widgets.js";

const SHOWN_TASKS = 4;

/** @param {string} address */
const isLoopback = (address) => /^(127\.|localhost:|\[?::1\]?:)/.test(address);

/** @param {string} text */
const quoted = (text) => (/^[\w.,:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/**
 * @param {string} sentence
 * @param {ClusterView} cluster
 */
export function noWorkers(sentence, cluster) {
  const secret = "If the master has a cluster secret, or else a token, put it in TENON_CLUSTER_SECRET first.";
  return empty(cluster.masters.length === 0 ? sentence : `${sentence} ${secret}`, workerCommand(cluster));
}

/** @param {ClusterView} cluster */
function workerCommand({ name, masters }) {
  if (masters.length === 0) return `tenon worker --server ${location.origin}`;
  // A worker listens on loopback unless told otherwise, and the masters must reach it.
  const network = isLoopback(masters[0]) ? null : /^(\d+\.\d+)\.\d+\.\d+:/.exec(masters[0])?.[1];
  return [
    `tenon worker --join ${quoted(masters.join(","))}`,
    name !== "tenon" && `--cluster ${quoted(name)}`,
    network && `--interface '${network}.*.*'`,
  ]
    .filter(Boolean)
    .join(" ");
}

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

/** @param {WorkerView | WorkerViewLost} worker */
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
  const [workers, lost, cluster] = await Promise.all([get("workers"), get("workers/lost"), get("cluster")]);
  /** @param {WorkerView} worker */
  const address = (worker) => cluster.members.find((member) => member.worker === worker.name)?.address;
  return [
    heading("Workers"),
    card(
      "Connected",
      workers.items.length === 0
        ? noWorkers("No worker is connected. Start one in the folder that holds your data.", cluster)
        : table(
            [
              [
                "Worker",
                (worker) => [
                  h("strong.line", worker.name),
                  h("span.note.line", [address(worker), ...worker.labels].filter(Boolean).join(" · ")),
                ],
              ],
              ["Mode", (worker) => badge(worker.mode)],
              [
                "Slots",
                (worker) => meter(worker.running / worker.slots, `${worker.running} of ${worker.slots}`),
              ],
              ["Tasks", tasks],
              [
                "Heap",
                ({ usage }) =>
                  meter(
                    usage.heapUsed / usage.heapMax,
                    `${bytes(usage.heapUsed)} of ${bytes(usage.heapMax)}`,
                  ),
              ],
              ["Heard", (worker) => `${span(worker.heartbeatAgeMillis)} ago`, "number"],
              ["Actions", actions, "number"],
            ],
            workers.items,
            (worker) => worker.name,
          ),
    ),
    lost.items.length > 0 &&
      card(
        "Lost within a day",
        table(
          [
            ["Worker", (worker) => [h("strong", worker.name), " ", badge("LOST")]],
            ["Last heard", (worker) => moment(worker.heardAt)],
            ["Handed on", (worker) => (worker.tasks.length > 0 ? tasks(worker) : "It held no task.")],
          ],
          lost.items,
        ),
      ),
  ];
}
