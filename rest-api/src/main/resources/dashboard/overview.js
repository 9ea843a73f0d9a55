import { get } from "./api.js";
import { lines } from "./charts.js";
import { h } from "./dom.js";
import { clock, count, plural, short, word } from "./format.js";
import { jobTable, newJoin, noJobs } from "./jobs.js";
import { badge, callout, card, facts, heading, link, stack, tiles } from "./widgets.js";
import { noWorkers } from "./workers.js";

const LISTED_JOBS = 20;

export async function overviewPage() {
  const cluster = await get("cluster");
  if (cluster.notReady)
    return [
      heading("Overview"),
      callout("bad", "This master is not ready.", ` ${cluster.notReady}`),
      members(cluster),
    ];
  const [workers, samples, counts, running, lost, latest] = await Promise.all([
    get("workers"),
    get("cluster/throughput"),
    get("jobs/counts"),
    get("jobs", { state: "running", limit: 1000 }),
    get("workers/lost"),
    get("jobs", { limit: 8 }),
  ]);
  const busy = workers.items.reduce((total, worker) => total + worker.running, 0);
  const free = workers.items
    .filter((worker) => worker.mode === "ENABLED")
    .reduce((total, worker) => total + Math.max(0, worker.slots - worker.running), 0);
  const recent = samples.items.slice(-3);
  const whole = cluster.masters.length >= cluster.expectedMasters;
  const ended = latest.items.filter((job) => job.state !== "RUNNING");
  return [
    heading("Overview", newJoin()),
    ...exposure(cluster),
    tiles(
      [
        "Health",
        whole ? "Ready" : "Degraded",
        `${cluster.masters.length} of ${plural(cluster.expectedMasters, "master")}`,
      ],
      [
        "Workers",
        count(workers.items.length),
        `${plural(busy, "slot")} busy, ${count(free)} free${lost.items.length > 0 ? `; ${lost.items.length} lost` : ""}`,
        "#/workers",
      ],
      [
        "Running jobs",
        count(counts.RUNNING),
        `${running.items.filter((job) => job.waitingFor).length} waiting`,
        "#/jobs?state=running",
      ],
      [
        "Rows per second",
        short(recent.reduce((total, sample) => total + sample.rowsPerSecond, 0) / (recent.length || 1)),
        "all workers",
      ],
    ),
    workers.items.length === 0 &&
      card("Workers", noWorkers("No worker is connected, so no job can run.", cluster)),
    h(
      "div.columns",
      card(
        "Rows per second",
        samples.items.length > 0 &&
          lines(
            "Rows per second",
            [["first", samples.items.map((sample) => [sample.at, sample.rowsPerSecond])]],
            { x: clock, y: short, fromZero: true },
          ),
      ),
      card(
        "Jobs by state",
        stack(Object.entries(counts).map(([state, jobs]) => [word(state), jobs])),
        h(
          "div.counts",
          Object.entries(counts).map(([state, jobs]) =>
            h("a", { href: link("jobs", { state: word(state) }) }, badge(state), h("strong", count(jobs))),
          ),
        ),
      ),
    ),
    card(
      "Latest jobs",
      latest.items.length === 0 ? noJobs() : jobTable([...running.items.slice(0, LISTED_JOBS), ...ended]),
    ),
    members(cluster),
  ];
}

/** @param {ClusterView} cluster */
function members(cluster) {
  return card(
    "Cluster",
    facts([
      ["Name", cluster.name],
      ["Masters", cluster.masters.join(", ") || "in process"],
      ["Store", cluster.store],
    ]),
  );
}

/** @param {ClusterView} cluster */
function exposure({ insecure }) {
  if (!insecure) return [];
  return [
    callout(
      "warn",
      "The cluster port asks for no secret.",
      " Whoever reaches it can read data, run jobs and change state. Set TENON_CLUSTER_SECRET on every node.",
    ),
  ];
}
