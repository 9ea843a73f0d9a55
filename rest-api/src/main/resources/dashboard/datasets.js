import { get, getAll, messageOf, Refusal, session } from "./api.js";
import { lanes } from "./charts.js";
import { h } from "./dom.js";
import { bytes, count, eventMillis, plural, utc } from "./format.js";
import { noJobs } from "./jobs.js";
import { badge, card, facts, heading, note, pager, replaced, table, tiles } from "./widgets.js";

const CHARTED_PAGES = 3;

/**
 * Blocks never change, so what a dataset starts with is read once.
 * @type {{key: string, sides: Preview[]} | null}
 */
let previewed = null;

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
              ],
              ["Event time (UTC)", ({ extent }) => range(extent)],
              ["Blocks", ({ extent }) => count(extent.blocks), "number"],
              ["Rows", ({ extent }) => count(extent.rows), "number"],
              ["Size", ({ extent }) => bytes(extent.bytes), "number"],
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
  const [dataset, partitions, listed] = await Promise.all([
    get(path),
    get(`${path}/partitions`),
    get(`${path}/blocks`, { after: query.after, limit: 25 }),
  ]);
  const { extent } = dataset;
  const each = extent.blocks <= 1000 * CHARTED_PAGES;
  const charted = each
    ? (await getAll((page) => get(`${path}/blocks`, page), CHARTED_PAGES)).items.map((block) => ({
        ...block,
        name: `Block ${block.number}`,
      }))
    : Object.entries(partitions).map(([partition, all]) => ({
        ...all,
        partition: Number(partition),
        name: plural(all.blocks, "block"),
      }));
  return [
    heading(
      [`Dataset ${id}`, badge(dataset.replacedBy ? "REPLACED" : dataset.state)],
      h("a.button", { href: `#/jobs/${id}` }, "Job"),
    ),
    h("p.lead", dataset.path),
    replaced(dataset),
    tiles(
      ["Rows", count(extent.rows)],
      ["Blocks", count(extent.blocks), extent.blocks > 0 && `in ${plural(dataset.partitions, "partition")}`],
      ["Size", bytes(extent.bytes)],
    ),
    extent.blocks > 0 && !dataset.replacedBy && (await preview(dataset)),
    !untimed(extent) &&
      card(
        "Blocks along event time (UTC)",
        alongTime(charted.filter((block) => !untimed(block))),
        !each && note("There are too many blocks to draw each, so a bar is all of a partition's."),
      ),
    card(
      "Block index",
      extent.blocks === 0
        ? note("No block has been committed.")
        : table(
            [
              ["Block", (block) => block.id],
              ["Event time (UTC)", range],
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

/** @param {DatasetView} dataset */
async function preview({ job, path }) {
  const key = `${job} ${path} ${session.role}`;
  try {
    previewed =
      previewed?.key === key ? previewed : { key, sides: (await get(`datasets/${job}/preview`)).items };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return card("Columns", note(messageOf(error)));
  }
  /** @type {(at: number) => (row: (string | null)[]) => Child} */
  const cell = (at) => (row) => row[at] ?? h("span.note", "null");
  return previewed.sides.map(({ side, columns, rows }) =>
    card(
      `Columns of ${side}`,
      facts(columns.map(({ name, type }) => [name, type])),
      rows.length > 0
        ? h(
            "div.rows",
            table(
              columns.map(({ name }, at) => [name, cell(at)]),
              rows,
            ),
          )
        : note("Only the admin token is shown the first rows."),
    ),
  );
}

/** @param {(Timed & {name: string, partition: number, rows: number})[]} blocks */
function alongTime(blocks) {
  if (blocks.length === 0) return note("These blocks carry no times.");
  /** @param {(typeof blocks)[number]} block */
  const bar = (block) => ({
    from: eventMillis(block.startTime),
    to: eventMillis(block.endTime),
    kind: "block",
    title: `${block.name}: ${plural(block.rows, "row")}, ${range(block)}`,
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
