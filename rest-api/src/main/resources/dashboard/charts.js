// Charts that stretch to any width: shapes in SVG or percentages, and labels in HTML.

import { h } from "./dom.js";

/**
 * @param {number} from
 * @param {number} to
 * @param {Label} label
 */
function axis(from, to, label) {
  return h(
    "div.axis",
    [from, (from + to) / 2, to].map((at) => h("span", label(at))),
  );
}

/**
 * Each series is a class and its points as [x, y]. With `fromZero` the first one is filled.
 * @param {string} title
 * @param {[string, Point[]][]} series
 * @param {{x: Label, y: Label, fromZero?: boolean}} options
 */
export function lines(title, series, { x, y, fromZero }) {
  const points = series.flatMap(([, some]) => some);
  const [xs, ys] = [0, 1].map((side) => points.map((point) => point[side]));
  const [left, right, low] = [Math.min(...xs), Math.max(...xs), fromZero ? 0 : Math.min(...ys)];
  const high = Math.max(...ys) > low ? Math.max(...ys) : low + (fromZero ? 10 : 0.01);
  /** @param {Point[]} some */
  const path = (some) =>
    some
      .map(
        ([px, py]) => `${((px - left) / (right - left || 1)) * 100} ${99 - ((py - low) / (high - low)) * 98}`,
      )
      .join("L");
  return h(
    "div.chart",
    h(
      "div.scale",
      [high, (high + low) / 2, low].map((at) => h("span", y(at))),
    ),
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": title },
      [1, 50, 99].map((at) => h("line", { x1: 0, x2: 100, y1: at, y2: at })),
      fromZero && h("path.area", { d: `M0 99L${path(series[0][1])}V99Z` }),
      series
        .filter(([, some]) => some.length > 0)
        .map(([kind, some]) => h(`path.stroke.${kind}`, { d: `M${path(some)}h0` })),
    ),
    axis(left, right, x),
  );
}

/**
 * Rows of bars along one axis. Bars that overlap get rows of their own if asked.
 * @param {[name: string, bars: Bar[]][]} all
 * @param {Label} label
 * @param {{apart: boolean}} options
 */
export function lanes(all, label, { apart }) {
  const bars = all.flatMap(([, some]) => some);
  const from = bars.reduce((least, bar) => Math.min(least, bar.from), Infinity);
  const to = bars.reduce((most, bar) => Math.max(most, bar.to), -Infinity);
  /** @param {number} length */
  const share = (length) => (length / (to - from || 1)) * 100;
  return h(
    "div.lanes",
    all.map(([name, some]) => [
      h("span.name", { title: name }, name),
      h(
        "div",
        (apart ? spread(some) : [some]).map((row) =>
          h(
            "div.lane",
            row.map((bar) =>
              h(`span.${bar.kind}`, {
                title: bar.title,
                style: `left:${share(bar.from - from)}%;width:${share(bar.to - bar.from)}%`,
              }),
            ),
          ),
        ),
      ),
    ]),
    axis(from, to, label),
  );
}

/** @param {Bar[]} bars */
function spread(bars) {
  /** @type {Bar[][]} */
  const rows = [];
  for (const bar of bars.toSorted((one, other) => one.from - other.from)) {
    const free = rows.find((row) => row[row.length - 1].to <= bar.from);
    if (free) free.push(bar);
    else rows.push([bar]);
  }
  return rows;
}
