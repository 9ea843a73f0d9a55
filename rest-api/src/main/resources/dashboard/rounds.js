// A job that runs in rounds: where it stands, and its loss and AUC so far.

import { call, download, get, session } from "./api.js";
import { lines } from "./charts.js";
import { h } from "./dom.js";
import { count, word } from "./format.js";
import { field, form } from "./forms.js";
import { action, card, facts, legend, table, tiles } from "./widgets.js";

/** @param {JobView} job */
export const inRounds = (job) => job.stages.some((stage) => stage.name.startsWith("round-"));

/**
 * @param {JobView} job
 * @returns {job is TrainJob}
 */
export const isTraining = (job) => job.type === "train";

/** @param {JobView} job */
export function roundActions(job) {
  // Per-entity models lie in files of their own.
  const [route, file] =
    isTraining(job) && job.result?.entities ? ["model.zip", "model.zip"] : ["model", "model.json"];
  return [
    session.role === "ADMIN" &&
      h("button", { type: "button", onclick: () => download(`jobs/${job.id}/${route}`, file) }, "Model"),
    job.state === "RUNNING" &&
      action("Finish", "POST", `jobs/${job.id}/finish`, "End after this round, and keep the best model?"),
  ];
}

/**
 * @param {string} title
 * @param {RoundStateMeasured[]} history
 * @param {string} metric
 * @param {(measured: RoundStateMeasured) => number | null} fallback
 */
function plot(title, history, metric, fallback = () => null) {
  /** @type {(value: (measured: RoundStateMeasured) => number | null | undefined) => Point[]} */
  const points = (value) =>
    history.flatMap((measured) => {
      const y = value(measured);
      return y == null ? [] : [[measured.version, y]];
    });
  const training = points((measured) => measured.metrics[metric] ?? fallback(measured));
  const holdout = points((measured) => measured.metrics[`holdout.${metric}`]);
  return (
    training.length > 0 &&
    card(
      title,
      lines(
        title,
        [
          ["training", training],
          ["holdout", holdout],
        ],
        { x: (round) => `round ${Math.round(round)}`, y: (value) => value.toFixed(3) },
      ),
      holdout.length > 0 && legend(["training", "holdout"]),
    )
  );
}

/** @param {Record<string, string>} columns each with its type, or the reason to leave it out */
function grouped(columns) {
  const names = Object.keys(columns).toSorted(new Intl.Collator("en", { numeric: true }).compare);
  return facts([...Map.groupBy(names, (name) => columns[name])].map(([kind, own]) => [kind, own.join(", ")]));
}

/** @param {TrainReport} report */
export function trainedCards(report) {
  const measured = Object.entries({
    training: report,
    "held out": report.holdout,
    "training, with entities": report.entities?.training,
    "held out, with entities": report.entities?.holdout,
  }).flatMap(([name, quality]) => (quality ? [{ ...quality, name }] : []));
  return [
    card(
      "The best model",
      table(
        [
          ["Rows", (quality) => quality.name],
          ["Count", (quality) => count(quality.rows), "number"],
          ["Log loss", (quality) => quality.loss.toFixed(4), "number"],
          ["AUC", (quality) => quality.auc?.toFixed(4), "number"],
        ],
        measured,
      ),
    ),
    h(
      "div.columns.even",
      card("Features", grouped(report.features)),
      card("Left out", grouped(report.leftOut)),
    ),
  ];
}

/** @param {JobView} job */
async function batchSize(job) {
  const path = /** @type {const} */ (`jobs/${job.id}/batch-size`);
  const hint = `The next round takes ${count((await get(path)).batchSize)} rows at a time.`;
  return card(
    "Batch size",
    form(
      (typed) => call("PUT", path, { batchSize: Number(typed.batchSize) }),
      "Change",
      field("batchSize", "Rows in a mini-batch", hint, "input", { type: "number", required: true }),
    ),
  );
}

/** @param {JobView} job */
export async function roundCards(job) {
  const rounds = await get(`jobs/${job.id}/rounds`);
  return [
    tiles(
      // The closing round only measures, so it does not count in the end.
      rounds.phase === "DONE"
        ? ["Rounds", count(rounds.version), "done"]
        : [
            "Round",
            count(rounds.round),
            `${word(rounds.phase)}, ${Object.keys(rounds.reported).length} of ${rounds.tasks} reported`,
          ],
      [
        "Best loss",
        rounds.bestLoss?.toFixed(4) ?? "–",
        rounds.bestVersion != null && `after round ${rounds.bestVersion}`,
      ],
      ["Batches", count(rounds.batches), `of ${count(rounds.batchSize)} rows`],
    ),
    h(
      "div.columns.even",
      plot("Loss by round", rounds.history, "loss", (measured) => measured.loss),
      plot("AUC by round", rounds.history, "auc"),
    ),
    job.state === "RUNNING" && session.role === "ADMIN" && (await batchSize(job)),
    job.state === "RUNNING" && card("Model version by worker", facts(Object.entries(rounds.holders))),
  ];
}
