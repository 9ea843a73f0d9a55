package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.WorkerView;
import dev.tenon.api.train.TrainReport;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterTrainingTest {
  @TempDir Path dir;

  private Cli train(Object input, String out, Object... options) {
    return Cli.tenon(
        "train", "--json", "--input", input, "--out", dir.resolve(out), List.of(options));
  }

  private List<String> allFiles(String out) throws IOException {
    try (Stream<Path> all = Files.walk(dir.resolve(out))) {
      return all.filter(Files::isRegularFile)
          .filter(file -> !file.getParent().endsWith("_tenon-state"))
          .map(file -> file.getFileName().toString())
          .sorted()
          .toList();
    }
  }

  private static TrainReport report(Cli run) {
    return Json.parse(run.ok().out(), TrainReport.class);
  }

  @Test
  void theCreditDataGivesTheSameGoodModelOnAClusterWhoseWorkerKeepsDying() throws IOException {
    Cli.join(
            Logs.shared("fate/default_credit_hetero_guest.csv"),
            Logs.shared("fate/default_credit_hetero_host.csv"),
            dir.resolve("out"),
            "--key",
            "id",
            "--merge")
        .ok();
    assertThat(report(train(dir.resolve("out/merged"), "alone", "--label", "y")).auc())
        .isBetween(0.72, 0.725);
    try (LocalCluster cluster = new LocalCluster(dir, 64 << 20)) {
      long job =
          Json.parse(
                  train(dir.resolve("out"), "m", "--label", "y", "--detach", cluster.server())
                      .ok()
                      .out(),
                  JobView.class)
              .id();
      for (int stages : List.of(4, 7)) {
        cluster.awaitJob(job, view -> view.stages().size() >= stages);
        cluster.replaceWorker();
      }
      assertThat(cluster.awaitJob(job, view -> false).failure()).isNull();
    }
    assertThat(dir.resolve("m/model.json")).hasSameBinaryContentAs(dir.resolve("alone/model.json"));
  }

  @Test
  void aRunIsWatchedSteeredAndFinishedOverRestAndItsLargeModelsCleanedUp() throws IOException {
    Path log =
        Logs.write(
            dir.resolve("a.csv"),
            IntStream.range(0, 3000)
                .mapToObj(row -> "k" + row + ",category" + row + "," + row % 2 + "\n")
                .collect(Collectors.joining("", "example_id,c,y\n", "")));
    try (LocalCluster cluster = new LocalCluster(dir, 64 << 20)) {
      Servers rest = new Servers(cluster.server().subList(1, 2));
      train(log, "m", "--label", "y").refused("'c' has another value in every row");
      train(
              log,
              "m",
              "--label",
              "y",
              "--categorical",
              "c",
              "--rounds",
              2000,
              "--patience",
              0,
              "--detach",
              cluster.server())
          .ok();
      cluster.awaitJob(1, view -> view.stages().size() > 5);
      cluster.services.tracker().setMode("w", WorkerView.Mode.DISABLED);
      cluster.awaitJob(
          1, view -> view.waitingFor() != null && view.waitingFor().contains("enabled"));
      JsonNode before = rest.get("jobs/1/rounds", JsonNode.class);
      assertThat(before.get("phase").asText()).isEqualTo("MAIN");
      assertThat(before.get("batches").asLong()).isEqualTo(24 * before.get("version").asLong());
      assertThat(before.at("/holders/w").asInt()).isPositive();
      assertThat(rest.get("jobs/1/model", JsonNode.class).at("/features/0/weights").size())
          .isEqualTo(3000);
      assertThat(allFiles("m").stream().filter(name -> name.startsWith("model-")))
          .hasSizeBetween(1, 2);
      rest.call("PUT", "jobs/1/batch-size", Json.of(Map.of("batchSize", 1000)));
      assertThat(rest.get("jobs/1/batch-size", JsonNode.class).get("batchSize").asInt())
          .isEqualTo(1000);
      cluster.services.tracker().setMode("w", WorkerView.Mode.ENABLED);
      Processes.until(
          () ->
              assertThat(rest.get("jobs/1/rounds", JsonNode.class).get("batchSize").asInt())
                  .isEqualTo(1000));
      Cli.tenon("finish", 1, cluster.server()).ok();
      TrainReport report = cluster.awaitJob(1, view -> false).result().as(TrainReport.class);
      assertThat(report.rounds()).isLessThan(2000);
      assertThat(rest.get("topics/models?job=1", JsonNode.class).get("items"))
          .hasSize(report.rounds())
          .allMatch(told -> told.get("version").equals(told.at("/value/version")));
      assertThat(rest.get("jobs/1/model", JsonNode.class))
          .isEqualTo(Json.parse(Files.readString(dir.resolve("m/model.json")), JsonNode.class));
      assertThat(allFiles("m")).hasSize(2);
    }
  }
}
