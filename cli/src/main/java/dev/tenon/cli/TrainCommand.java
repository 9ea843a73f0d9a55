package dev.tenon.cli;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.train.TrainReport;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.jobs.train.TrainJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "train",
    description =
        "Fit a logistic regression to blocks, and one small model per entity on top if asked to.",
    footer = {
      "",
      "Example:",
      "  tenon train --input out/merged --label clicked --holdout 0.2 --out model"
    })
final class TrainCommand extends Subcommand {
  @Mixin private SpecFlags flags = new SpecFlags(TrainSpec.class);

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws InterruptedException {
    Json spec = Specs.checked(TrainSpec.TYPE, Json.of(flags.given(path -> input(path, job))));
    job.type = new TrainJob();
    return job.run(
        this, JobRequest.of(TrainSpec.TYPE, spec), 0, result -> text(result.as(TrainReport.class)));
  }

  private String text(TrainReport report) {
    List<List<String>> figures = new ArrayList<>();
    add(figures, "training", new TrainReport.Quality(report.rows(), report.loss(), report.auc()));
    add(figures, "held out", report.holdout());
    TrainReport.Entities entities = report.entities();
    if (entities != null) {
      add(figures, "training, with entities", entities.training());
      add(figures, "held out, with entities", entities.holdout());
    }
    return grouped("Features", report.features())
        + grouped("Left out", report.leftOut())
        + "Trained "
        + Terminal.count(report.rounds(), "round")
        + ", and kept the model of round "
        + report.bestRound()
        + "."
        + (entities == null
            ? ""
            : " Entities: "
                + Terminal.count(entities.fitted())
                + " fitted, "
                + Terminal.count(entities.kept())
                + " kept as they were.")
        + "\n\n"
        + ClusterText.table(List.of("", "rows", "log loss", "AUC"), figures.stream())
        + report.warnings().stream()
            .map(warning -> "\n\nWarning: " + Terminal.safe(warning))
            .collect(Collectors.joining())
        + "\n\nModel: "
        + flags.typed("out")
        + "/model.json";
  }

  private static String grouped(String title, Map<String, String> columns) {
    return title
        + ":\n"
        + new TreeMap<>(columns)
            .entrySet().stream()
                .collect(
                    Collectors.groupingBy(
                        Map.Entry::getValue,
                        TreeMap::new,
                        Collectors.mapping(Map.Entry::getKey, Collectors.joining(", "))))
                .entrySet()
                .stream()
                .map(
                    group ->
                        "  " + Terminal.safe(group.getValue() + " (" + group.getKey() + ")") + "\n")
                .collect(Collectors.joining())
        + "\n";
  }

  private static void add(
      List<List<String>> figures, String name, TrainReport.@Nullable Quality quality) {
    if (quality != null) {
      figures.add(
          List.of(
              name,
              Terminal.count(quality.rows()),
              String.format(Locale.ROOT, "%.4f", quality.loss()),
              quality.auc() == null ? "" : String.format(Locale.ROOT, "%.4f", quality.auc())));
    }
  }
}
