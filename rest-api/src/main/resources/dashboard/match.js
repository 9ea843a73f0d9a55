// How well a join's data matched.

import { h } from "./dom.js";
import { amountOf, bytes, count, percent, plural, quantity, span, utc } from "./format.js";
import { callout, card, facts, meter, stack, table, tiles } from "./widgets.js";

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
      report.windows.length > 0 && windows(spec, report),
      report.keys && keys(report.keys),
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
 * @param {JoinReportCounts} counts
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

/** @param {JoinProgress} progress */
export function progressCards(progress) {
  const sides = /** @type {Side[]} */ (["leader", "follower"]).flatMap((name) => {
    const side = progress[name];
    return side ? [{ ...side, name }] : [];
  });
  return [
    tiles(
      ["Pairs so far", count(progress.pairs)],
      ...sides.map(
        ({ name, matchRate, read }) =>
          /** @type {Tile} */ ([
            `Match rate, ${name}`,
            matchRate == null ? "–" : percent(matchRate, 1),
            `${plural(read, "row")} so far`,
          ]),
      ),
    ),
    progress.warnings.map((warning) => callout("warn", "Warning", ` ${warning}`)),
    card(
      "Rows so far",
      table(
        [
          ["Side", (side) => side.name],
          ["Matched", (side) => count(side.decided.matched), "number"],
          ["Unmatched", (side) => count(side.decided.unmatched), "number"],
          ["Undecided", (side) => count(side.read - side.decided.rows), "number"],
          ["Late", (side) => count(side.decided.late), "number"],
          [
            "Watermark (UTC)",
            (side) => (side.watermark == null ? "–" : utc(side.watermark / 1000)),
            "number",
          ],
        ],
        sides,
      ),
    ),
  ];
}

/** @param {JoinReportKeys} found */
function keys({ distinct, steps = {}, pairs = {} }) {
  return card(
    distinct ? "Keys of this private join" : "Keys",
    facts(
      [
        ...Object.entries(distinct ?? {}).map(([whose, many]) => [
          whose === "shared" ? "Shared" : `Distinct at the ${whose}`,
          count(many),
        ]),
        ...Object.entries(steps).map(([side, own]) => [`The ${side}'s are matched after`, own.join(", ")]),
        ...Object.entries(pairs).map(([key, many]) => [`Pairs by ${key}`, count(many)]),
      ].map(([name, value]) => [name, value]),
    ),
  );
}

/**
 * @param {JoinSpec} spec
 * @param {JoinReport} report
 */
function windows(spec, { windows: all, follower }) {
  const own = spec.window ?? amountOf("SPAN", spec.joiner === "ATTRIBUTION" ? "7d" : "1h");
  // All but these had a partner within the window, even where a rule or a filter has left it out.
  const reached = follower.rows - follower.unmatched - follower.late - follower.invalid - follower.filtered;
  /** @param {string} window */
  const millis = (window) => (window === "any" ? Infinity : amountOf("SPAN", window));
  const now = all.find(({ window }) => millis(window) === own)?.matched ?? reached;
  const rows = [
    ...all.filter(({ window }) => millis(window) !== own),
    { window: quantity("SPAN", own), matched: now },
  ].toSorted((one, other) => millis(one.window) - millis(other.window));
  const gain = Math.max(...all.map(({ matched }) => matched)) - now;
  const enough = rows.find(({ matched }) => matched === now + gain)?.window;
  /** @param {JoinReportWindow} row */
  const change = ({ window, matched }) =>
    millis(window) === own
      ? h("strong", "this join")
      : `${matched < now ? "−" : "+"}${count(Math.abs(matched - now))}`;
  return card(
    "What another window would match",
    h(
      "p",
      gain > 0
        ? `${enough === "any" ? "With no window" : `With a window of ${enough}`}, ${plural(gain, "more follower row")} would match.`
        : `No window wider than ${quantity("SPAN", own)} would match another row.`,
    ),
    table(
      [
        ["Window", (row) => row.window],
        ["Follower rows", (row) => meter(row.matched / (follower.rows || 1), count(row.matched))],
        ["Change", change, "number"],
      ],
      rows,
    ),
  );
}

/** @param {JoinReportStage[]} all */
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
