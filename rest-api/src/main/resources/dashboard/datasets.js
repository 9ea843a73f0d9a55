import { get, getAll } from "./api.js";
import { lanes } from "./charts.js";
import { h } from "./dom.js";
import { bytes, count, eventMillis, plural, utc } from "./format.js";
import { noJobs } from "./jobs.js";
import { badge, card, facts, heading, note, pager, replaced, table, tiles } from "./widgets.js";

const CHARTED_PAGES = 3;

/** @param {Timed} timed */
const untimed = ({ startTime, endTime }) => startTime === 0 && endTime === 0;
/** @param {Timed} timed */
const range = (timed) =>
  untimed(timed) ? "–" : `${utc(eventMillis(timed.startTime))} to ${utc(eventMillis(timed.endTime))}`;

/** @param {Query} query */
export async function datasetsPage(query) {
  const datasets = await get("datasets", { after: query.after, limit: 50 });
  return [
    heading("Datasets"),
    card(
      "Newest first",
      datasets.items.length === 0
        ? noJobs()
        : table(
            [
              ["Dataset", (dataset) => h("a", { href: `#/datasets/${dataset.job}` }, dataset.path)],
              [
                "Job",
                (dataset) => [
                  h("a", { href: `#/jobs/${dataset.job}` }, dataset.job),
                  " ",
                  badge(dataset.replacedBy ? "REPLACED" : dataset.state),
                ],
                "wide",
              ],
              ["Event time (UTC)", ({ extent }) => range(extent), "wide"],
              ["Blocks", ({ extent }) => count(extent.blocks), "number"],
              ["Rows", ({ extent }) => count(extent.rows), "number"],
              ["Size", ({ extent }) => bytes(extent.bytes), "number.wide"],
            ],
            datasets.items,
            ({ job }) => job,
          ),
      pager("datasets", query, datasets.next),
    ),
  ];
}

/**
 * @param {Query} query
 * @param {string} id
 */
export async function datasetPage(query, id) {
  const path = /** @type {const} */ (`datasets/${id}`);
  const [dataset, charted, listed] = await Promise.all([
    get(path),
    getAll((page) => get(`${path}/blocks`, page), CHARTED_PAGES),
    get(`${path}/blocks`, { after: query.after, limit: 25 }),
  ]);
  const { extent } = dataset;
  return [
    heading([`Dataset ${id}`, badge(dataset.state)], h("a.button", { href: `#/jobs/${id}` }, "Job")),
    h("p.lead", dataset.path),
    replaced(dataset),
    tiles(
      ["Rows", count(extent.rows)],
      ["Blocks", count(extent.blocks), extent.blocks > 0 && `in ${plural(dataset.partitions, "partition")}`],
      ["Size", bytes(extent.bytes)],
    ),
    !untimed(extent) &&
      card(
        "Blocks along event time (UTC)",
        alongTime(charted.items.filter((block) => !untimed(block))),
        charted.next && note(`The first ${count(charted.items.length)} blocks.`),
      ),
    card(
      "Block index",
      extent.blocks === 0
        ? note("No block has been committed.")
        : table(
            [
              ["Block", (block) => block.id],
              ["Event time (UTC)", range, "wide"],
              ["Rows", (block) => count(block.rows), "number"],
              [
                "Size",
                (block) => bytes(block.files.reduce((total, file) => total + file.length, 0)),
                "number",
              ],
            ],
            listed.items,
          ),
      pager(path, query, listed.next),
    ),
    card("Folders", facts(dataset.folders.map((folder) => [folder.split("/").at(-2), folder]))),
  ];
}

/** @param {Block[]} blocks */
function alongTime(blocks) {
  if (blocks.length === 0) return note("These blocks carry no times.");
  /** @param {Block} block */
  const bar = (block) => ({
    from: eventMillis(block.startTime),
    to: eventMillis(block.endTime),
    kind: "block",
    title: `Block ${block.number}: ${plural(block.rows, "row")}, ${range(block)}`,
  });
  return [
    lanes(
      [...Map.groupBy(blocks, (block) => block.partition)].map(([partition, own]) => [
        `partition ${partition}`,
        own.map(bar),
      ]),
      utc,
      { apart: false },
    ),
    note("Where blocks overlap in time, the colour is stronger."),
  ];
}
