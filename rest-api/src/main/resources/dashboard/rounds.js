// A job that runs in rounds: where it stands, and its loss and AUC so far.

import { get } from "./api.js";
import { lines } from "./charts.js";
import { h } from "./dom.js";
import { count, word } from "./format.js";
import { action, card, facts, legend, table, tiles } from "./widgets.js";

export const inRounds = (job) => job.stages.some((stage) => stage.name.startsWith("round-"));

export function roundActions(job) {
  const download = async () => {
    const url = URL.createObjectURL(new Blob([JSON.stringify(await get(`jobs/${job.id}/model`), null, 2)]));
    h("a", { href: url, download: "model.json" }).click();
    URL.revokeObjectURL(url);
  };
  return [
    h("button", { type: "button", onclick: download }, "Model"),
    job.state === "RUNNING" &&
      action("Finish", "POST", `jobs/${job.id}/finish`, "End after this round, and keep the best model?"),
  ];
}

function plot(title, history, metric, fallback = () => null) {
  const points = (value) =>
    history.map((measured) => [measured.version, value(measured)]).filter(([, y]) => y != null);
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

export function trainedCards(report) {
  const measured = [
    ["training", report],
    ["held out", report.holdout],
    ["training, with entities", report.entities?.training],
    ["held out, with entities", report.entities?.holdout],
  ];
  return [
    card(
      "The best model",
      table(
        [
          ["Rows", ([name]) => name],
          ["Count", ([, quality]) => count(quality.rows), "number"],
          ["Log loss", ([, quality]) => quality.loss.toFixed(4), "number"],
          ["AUC", ([, quality]) => quality.auc?.toFixed(4), "number"],
        ],
        measured.filter(([, quality]) => quality),
      ),
    ),
    h(
      "div.columns.even",
      card("Features", facts(Object.entries(report.features))),
      card("Left out", facts(Object.entries(report.leftOut))),
    ),
  ];
}

export async function roundCards(job) {
  const rounds = await get(`jobs/${job.id}/rounds`);
  return [
    tiles(
      [
        "Round",
        count(rounds.round),
        `${word(rounds.phase)}, ${Object.keys(rounds.reported).length} of ${rounds.tasks} reported`,
      ],
      [
        "Best loss",
        rounds.bestLoss?.toFixed(4) ?? "–",
        rounds.bestVersion != null && `version ${rounds.bestVersion}`,
      ],
      ["Batches", count(rounds.batches), `of ${count(rounds.batchSize)} rows`],
    ),
    h(
      "div.columns.even",
      plot("Loss by round", rounds.history, "loss", (measured) => measured.loss),
      plot("AUC by round", rounds.history, "auc"),
    ),
    job.state === "RUNNING" && card("Model version by worker", facts(Object.entries(rounds.holders))),
  ];
}
