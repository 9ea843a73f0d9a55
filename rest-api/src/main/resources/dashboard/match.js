// How well a join's data matched.

import { h } from "./dom.js";
import { bytes, count, percent, plural, span } from "./format.js";
import { callout, card, meter, note, stack, table, tiles } from "./widgets.js";

/** @type {Fate[]} */
const FATES = ["matched", "unmatched", "duplicate", "late", "invalid", "censored", "filtered"];

/**
 * @param {JoinSpec} spec
 * @param {JoinReport} report
 */
export function matchCards(spec, report) {
  // A leader learns nothing of the other party's rows.
  /** @type {Side[]} */
  const sides = spec.follower.startsWith("peer:") ? ["leader"] : ["leader", "follower"];
  /** @type {(side: Side) => Tile} */
  const rate = (side) => [
    `Match rate, ${side}`,
    percent(report[side].matched, report[side].rows),
    `${count(report[side].matched)} of ${plural(report[side].rows, "row")}`,
  ];
  return [
    tiles(["Pairs", count(report.pairs), plural(report.negatives, "negative")], ...sides.map(rate), [
      "Blocks",
      count(report.blocks),
      `in ${plural(report.partitions, "partition")}`,
    ]),
    report.warnings.map((warning) => callout("warn", "Warning", ` ${warning}`)),
    h(
      "div.columns.even",
      card(
        "What became of the rows",
        sides.map((side) => fates(side, report[side])),
      ),
      report.windows.length > 0 && windows(report),
      report.stages && report.stages.length > 0 && stages(report.stages),
    ),
    Object.entries(report.stats).map(([column, values]) =>
      card(
        `By ${column}`,
        table(
          [
            ["Value", ([value]) => value],
            ["Match rate", ([, split]) => meter(split.matched / (split.matched + split.unmatched))],
            ["Matched", ([, split]) => count(split.matched), "number"],
            ["Unmatched", ([, split]) => count(split.unmatched), "number"],
          ],
          Object.entries(values),
        ),
      ),
    ),
  ];
}

/**
 * @param {Side} side
 * @param {Counts} counts
 */
function fates(side, counts) {
  return h(
    "div.fates",
    h("h3", side),
    stack(FATES.map((fate) => [fate, counts[fate] ?? 0])),
    h(
      "ul.legend",
      FATES.filter((fate) => counts[fate] > 0).map((fate) =>
        h("li", h(`span.swatch.${fate}`), `${fate} `, h("strong", count(counts[fate]))),
      ),
    ),
  );
}

/** @param {JoinReport} report */
function windows(report) {
  return card(
    "Matches by window",
    h(
      "div.bars",
      report.windows.map(({ window, matched }) => [
        h("span", window),
        meter(matched / (report.follower.rows || 1), count(matched)),
      ]),
    ),
    note("Follower rows that would have a partner with each window."),
  );
}

/** @param {JoinStage[]} all */
function stages(all) {
  return card(
    "Where the time went",
    table(
      [
        ["Stage", (stage) => stage.name],
        ["Time", (stage) => span(stage.millis), "number"],
        ["Read", (stage) => bytes(stage.bytesRead), "number"],
        ["Written", (stage) => bytes(stage.bytesWritten), "number"],
      ],
      all,
    ),
  );
}
