import { get } from "./api.js";
import { h } from "./dom.js";
import { count, moment, percent, plural, span, word } from "./format.js";
import {
  action,
  badge,
  callout,
  card,
  empty,
  heading,
  legend,
  meter,
  note,
  pager,
  stack,
  table,
  tiles,
} from "./widgets.js";

/** @param {FeedView} feed */
const live = (feed) => feed.readers.filter((reader) => reader.alive);
/** @param {FeedView} feed */
const starved = (feed) => live(feed).filter((reader) => reader.waitingMillis > 0);

/** @param {FeedView} feed */
function currentEpoch(feed) {
  const epoch = feed.epochs.find((each) => each.acknowledged < each.blocks) ?? feed.epochs.at(-1);
  if (!epoch || feed.blocks === 0) return h("span.note", "no blocks");
  return meter(
    epoch.acknowledged / epoch.blocks,
    `epoch ${epoch.epoch + 1} of ${count(feed.spec.epochs ?? 1)}`,
  );
}

/** @param {Query} query */
export async function feedsPage(query) {
  const feeds = await get("feeds", { after: query.after, limit: 50 });
  return [
    heading("Feeds"),
    card(
      "Passes over datasets",
      feeds.items.length === 0
        ? empty(
            "No feeds. A feed hands a dataset's blocks to trainers:",
            `tenon feed create train --dataset out/merged --epochs 3 --server ${location.origin}`,
          )
        : table(
            [
              [
                "Feed",
                ({ spec }) => [
                  h("a", { href: `#/feeds/${spec.name}` }, spec.name),
                  h("span.note.line", spec.dataset),
                ],
              ],
              ["State", (feed) => badge(feed.state)],
              ["Mode", ({ spec }) => word(spec.mode)],
              ["Progress", currentEpoch],
              [
                "Readers",
                (feed) =>
                  `${live(feed).length}${starved(feed).length > 0 ? `, ${starved(feed).length} waiting` : ""}`,
                "number",
              ],
            ],
            feeds.items,
            ({ id }) => id,
          ),
      pager("feeds", query, feeds.next),
    ),
  ];
}

/**
 * @param {Query} _query
 * @param {string} name
 */
export async function feedPage(_query, name) {
  const feed = await get(`feeds/${name}`);
  const { spec } = feed;
  /** @type {Column<FeedViewReader>[]} */
  const evened =
    spec.mode === "LOCKSTEP"
      ? [
          ["Padded", (reader) => count(reader.padded), "number"],
          ["Dropped", (reader) => count(reader.dropped), "number"],
        ]
      : [];
  return [
    heading(
      [name, badge(feed.state)],
      feed.growing &&
        action("Stop following", "POST", `feeds/${name}/close`, `Add no more blocks to ${name}?`),
      action("Delete", "DELETE", `feeds/${name}`, `Delete ${name} and end its readers?`, "#/feeds"),
    ),
    h(
      "p.lead",
      [
        spec.dataset,
        word(spec.mode),
        plural(spec.epochs ?? 1, "epoch"),
        spec.seed === 0
          ? "not shuffled"
          : `seed\u00a0${spec.seed}${spec.keepRowOrder ? ", blocks only" : ""}`,
      ].join(" · "),
    ),
    feed.waitingFor &&
      (feed.state === "FAILED"
        ? callout("bad", feed.waitingFor)
        : callout("warn", "Waits for", ` ${feed.waitingFor}`)),
    feed.missingRanks &&
      callout(
        "warn",
        `No reader has rank ${feed.missingRanks.join(", ")}.`,
        " The others cannot take its blocks.",
      ),
    tiles(
      ["Blocks", count(feed.blocks), plural(feed.rows, "row")],
      ["Readers", count(live(feed).length), `${starved(feed).length} waiting for data`],
    ),
    feed.blocks > 0 &&
      card(
        "Coverage by epoch",
        h(
          "div.bars.coverage",
          feed.epochs.map(({ epoch, blocks, acknowledged, leased }) => [
            h("span", `Epoch ${epoch + 1}`),
            stack([
              ["acknowledged", acknowledged],
              ["leased", leased],
              ["left", blocks - acknowledged - leased],
            ]),
            h("span.number", percent(acknowledged, blocks)),
          ]),
        ),
        legend(["acknowledged", "leased", "left"]),
        feed.epochs.length < (spec.epochs ?? 1) &&
          note(`The ${count(feed.epochs.length)} epochs around the current one.`),
      ),
    card(
      "Readers",
      feed.readers.length > 0
        ? table(
            [
              ["Reader", (reader) => reader.name],
              [
                "State",
                (reader) => [
                  badge(!reader.alive ? "GONE" : reader.waitingMillis > 0 ? "WAITING" : "READING"),
                  reader.waitingMillis > 0 && ` ${span(reader.waitingMillis)}`,
                ],
              ],
              ["Holds", (reader) => count(reader.leased), "number"],
              ["Done", (reader) => count(reader.acknowledged), "number"],
              ...evened,
            ],
            feed.readers,
          )
        : note("No reader is open."),
    ),
    feed.lost &&
      card(
        "Lost readers",
        table(
          [
            ["Reader", (reader) => [reader.name, " ", badge("LOST")]],
            ["Last heard", (reader) => moment(reader.heardAt)],
            ["Handed on", (reader) => plural(reader.blocks, "block"), "number"],
          ],
          feed.lost,
        ),
      ),
  ];
}
