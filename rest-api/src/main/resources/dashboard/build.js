// What a build has made.

import { h } from "./dom.js";
import { count, plural, word } from "./format.js";
import { callout, card, facts, meter, table, tiles } from "./widgets.js";

/** @param {BuildReport} report */
export function buildCards(report) {
  const { rows, written, skipped, ...leftOut } = report.leader;
  return [
    tiles(
      ["Rows", count(written), `of the leader's ${count(rows)}`],
      [
        "Columns",
        count(report.columns.length),
        plural(report.columns.filter((column) => column.label).length, "label"),
      ],
      ["Blocks", count(report.blocks), skipped.files > 0 && `${plural(skipped.files, "file")} left unread`],
    ),
    report.warnings.map((warning) => callout("warn", "Warning", ` ${warning}`)),
    card(
      "Steps",
      table(
        [
          ["Step", (step) => step.name],
          ["Kind", (step) => step.kind],
          ["Found a value", (step) => meter(step.share)],
          ["Its rows used", (step) => `${count(step.input.matched)} of ${count(step.input.rows)}`, "number"],
        ],
        report.steps,
      ),
    ),
    h(
      "div.columns",
      card(
        "Columns",
        table(
          [
            ["Column", (column) => column.name, "roomy"],
            ["Type", (column) => column.type],
            ["From", (column) => `${column.origin}${column.label ? ", known only afterwards" : ""}`],
          ],
          report.columns,
        ),
      ),
      card("Leader rows left out", facts(Object.entries(leftOut).map(([why, many]) => [why, count(many)]))),
    ),
    report.days &&
      card(
        "Days",
        table(
          [
            ["Day", (day) => day.date],
            ["Outcome", (day) => word(day.outcome)],
            ["Rows", (day) => count(day.rows), "number"],
          ],
          report.days,
        ),
        (report.remarks ?? []).map((remark) => h("p", remark)),
      ),
  ];
}
