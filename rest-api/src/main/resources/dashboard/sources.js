import { get } from "./api.js";
import { h } from "./dom.js";
import { count, utc } from "./format.js";
import { action, badge, card, empty, heading, pager, table, tiles } from "./widgets.js";

const SHOWN_FILES = 20;

/** @param {SourceView} source */
const finished = (source) => source.partitions.every((partition) => partition.finished);
/** @param {SourceView} source */
const stateOf = (source) => badge(finished(source) ? "FINISHED" : source.closing ? "CLOSING" : "OPEN");
/** @param {number | null} micros */
const watermark = (micros) => (micros == null ? "–" : utc(micros / 1000));

/**
 * @param {Track} track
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
              ["Watches", ({ spec }) => spec.watch ?? "–", "wide"],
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
 * @param {Query} _query
 * @param {string} name
 */
export async function sourcePage(_query, name) {
  const source = await get(`sources/${name}`);
  const latest = await get(`sources/${name}/publications`, {
    after: Math.max(0, source.publications - SHOWN_FILES) - 1,
  });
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
    ),
    tiles(
      ["Partitions", count(source.spec.partitions), `by ${source.spec.key.join(", ")}`],
      ["Published", count(source.publications), source.spec.watch ?? "files and watermarks"],
    ),
    card(
      "Manifests",
      table(
        [
          ["Partition", (part) => part.partition],
          ["Raw data", (part) => badge(part.finished ? "FINISHED" : "OPEN"), "wide"],
          ["Sync", (part) => track(part.sync, "sync")],
          ["Join", (part) => track(part.join, "join")],
          ["Complete through (UTC)", (part) => watermark(part.completeThrough), "number.wide"],
          ["Files", (part) => count(part.files), "number"],
        ],
        source.partitions,
      ),
    ),
    card(
      "Latest publications",
      latest.items.length === 0
        ? empty("Nothing is published yet.", `tenon source publish ${name} FILE --server ${location.origin}`)
        : table(
            [
              ["File", (file) => file.path ?? `complete through ${watermark(file.completeThrough)} UTC`],
              ["Partition", (file) => file.partition ?? "all", "number"],
            ],
            latest.items.toReversed(),
          ),
    ),
  ];
}
