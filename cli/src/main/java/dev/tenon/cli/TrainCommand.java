package dev.tenon.cli;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.train.TrainReport;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.jobs.train.TrainJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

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
  @Option(
      names = "--input",
      required = true,
      paramLabel = "PATH",
      description = "Merged blocks, or one side's.")
  private String input = "";

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "Where model.json and report.json go.")
  private String out = "";

  @Option(names = "--init", paramLabel = "PATH", description = "Start from this earlier model.")
  private @Nullable String init;

  @Mixin private TrainOptions options = new TrainOptions();

  @Mixin private ReadOptions.Filtered reading = new ReadOptions.Filtered();

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws InterruptedException {
    Map<String, String> paths =
        new HashMap<>(Map.of("input", input(input, job), "out", absolute(out)));
    paths.compute("init", (name, none) -> init == null ? null : absolute(init));
    job.type = new TrainJob();
    return job.run(
        this,
        JobRequest.of(
            TrainSpec.TYPE,
            TrainSpec.from(Json.of(options).with(Json.of(reading)).with(Json.of(paths)))),
        0,
        result -> text(result.as(TrainReport.class)));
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
        + out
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
