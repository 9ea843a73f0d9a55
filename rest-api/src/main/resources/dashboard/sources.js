import { get } from "./api.js";
import { h } from "./dom.js";
import { count, utc } from "./format.js";
import { stateOf as jobState } from "./jobs.js";
import { action, badge, callout, card, empty, heading, pager, table, tiles } from "./widgets.js";

const SHOWN_FILES = 20;

/** @param {SourceView} source */
const finished = (source) => source.partitions.every((partition) => partition.finished);
/** @param {SourceView} source */
const stateOf = (source) => badge(finished(source) ? "FINISHED" : source.closing ? "CLOSING" : "OPEN");
/** @param {number | null | undefined} micros */
const watermark = (micros) => (micros == null ? "–" : utc(micros / 1000));

/**
 * @param {SourceViewTrack} track
 * @param {string} verb
 */
function track({ step, holder }, verb) {
  if (step !== "HELD") return step === "DONE" ? `${verb}ed` : `un${verb}ed`;
  return [
    `${verb}ing, `,
    holder?.startsWith("job:")
      ? h("a", { href: `#/jobs/${holder.slice(4)}` }, `job\u00a0${holder.slice(4)}`)
      : holder,
  ];
}

/** @param {Query} query */
export async function sourcesPage(query) {
  const sources = await get("sources", { after: query.after, limit: 50 });
  return [
    heading("Sources"),
    card(
      "Inputs that grow",
      sources.items.length === 0
        ? empty(
            "No sources. A source is a log that you join while files still arrive:",
            `tenon source create clicks --partitions 4 --watch logs/clicks --server ${location.origin}`,
          )
        : table(
            [
              ["Source", ({ spec }) => h("a", { href: `#/sources/${spec.name}` }, spec.name)],
              ["State", stateOf],
              ["Watches", ({ spec }) => spec.watch ?? "–"],
              ["Partitions", ({ spec }) => count(spec.partitions), "number"],
              ["Published", (source) => count(source.publications), "number"],
            ],
            sources.items,
            ({ id }) => id,
          ),
      pager("sources", query, sources.next),
    ),
  ];
}

/**
 * A page of the publications before a number, newest first. The API gives up to 64 at a time, oldest first.
 * @param {string} name
 * @param {number} end
 */
async function publicationsBefore(name, end) {
  const first = Math.max(0, end - SHOWN_FILES);
  /** @type {Publication[]} */
  const all = [];
  for (let more = true; more && first + all.length < end; ) {
    const { items } = await get(`sources/${name}/publications`, { after: first + all.length - 1 });
    all.push(...items);
    more = items.length > 0;
  }
  return { items: all.slice(0, end - first).toReversed(), next: first > 0 ? String(first) : null };
}

/** @param {SourceView} source */
async function watcher(source) {
  const [job] = (await get("jobs", { type: "watch", text: `watch-${source.id}`, limit: 1 })).items;
  if (!job)
    return (
      !finished(source) &&
      callout("bad", "Nothing watches the folder.", " Create the source again, with the same settings.")
    );
  const stopped = job.state === "FAILED" || job.state === "CANCELLED";
  return card(
    "Watcher",
    h(
      "p",
      h("a", { href: `#/jobs/${job.id}` }, `Job ${job.id}`),
      " ",
      jobState(job),
      " ",
      job.failure?.message ?? (job.waitingFor && `Waits for ${job.waitingFor}`),
      stopped && " No file is published until it is retried.",
    ),
    stopped && h("div", action("Retry", "POST", `jobs/${job.id}/retry`)),
  );
}

/**
 * @param {SourceView} source
 * @param {Publication} file
 */
function describe(source, file) {
  const withdrawn = source.withdrawn?.find(({ request }) => request === file.request);
  if (withdrawn) return [withdrawn.path, " ", badge("WITHDRAWN")];
  return file.path ?? `complete through ${watermark(file.completeThrough)} UTC`;
}

/**
 * @param {Query} query
 * @param {string} name
 */
export async function sourcePage(query, name) {
  const source = await get(`sources/${name}`);
  const latest = await publicationsBefore(
    name,
    Math.min(source.publications, Number(query.after) || Infinity),
  );
  return [
    heading(
      [name, stateOf(source)],
      !finished(source) &&
        !source.closing &&
        action(
          "Finish",
          "POST",
          `sources/${name}/finish`,
          `Say that ${name} gets no more files? This cannot be undone.`,
        ),
      action(
        "Delete",
        "DELETE",
        `sources/${name}`,
        `Delete ${name}? Its files stay, and joins over it fail.`,
        "#/sources",
      ),
    ),
    tiles(
      ["Partitions", count(source.spec.partitions), `by ${source.spec.key.join(", ")}`],
      ["Published", count(source.publications), source.spec.watch ?? "files and watermarks"],
    ),
    source.spec.watch && (await watcher(source)),
    card(
      "Manifests",
      table(
        [
          ["Partition", (part) => part.partition],
          ["Raw data", (part) => badge(part.finished ? "FINISHED" : "OPEN")],
          ["Sync", (part) => track(part.sync, "sync")],
          ["Join", (part) => track(part.join, "join")],
          ["Complete through (UTC)", (part) => watermark(part.completeThrough), "number"],
          ["Files", (part) => count(part.files), "number"],
        ],
        source.partitions,
      ),
    ),
    card(
      "Publications, newest first",
      latest.items.length === 0
        ? empty("Nothing is published yet.", `tenon source publish ${name} FILE --server ${location.origin}`)
        : table(
            [
              ["File", (file) => describe(source, file)],
              ["Partition", (file) => file.partition ?? "all", "number"],
            ],
            latest.items,
            (file) => file.request,
          ),
      pager(`sources/${name}`, query, latest.next),
    ),
  ];
}
