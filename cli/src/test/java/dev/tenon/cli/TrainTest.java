package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.WorkerView;
import dev.tenon.api.train.TrainReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainTest {
  @TempDir Path dir;
  private int outputs;

  private static double sigmoid(double margin) {
    return 1 / (1 + Math.exp(-margin));
  }

  /** The true log-odds are 0.02 (x - 500) + the colour's + 1 for the tag "hot" + the offset. */
  private Path blocks(int rows) throws IOException {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder("example_id,event_time,x,colour,tags,base,y\n");
    for (int row = 0; row < rows; row++) {
      double x = 500 + 50 * random.nextGaussian();
      int colour = random.nextInt(20) == 0 ? 2 : random.nextInt(2);
      boolean hot = random.nextBoolean();
      double base = random.nextGaussian();
      boolean label =
          random.nextDouble()
              < sigmoid(0.02 * (x - 500) + new double[] {0, -1, 2}[colour] + (hot ? 1 : 0) + base);
      text.append(
          String.format(
              Locale.ROOT,
              "k%d,%d,%.2f,%s,%s t%d:0.5,%.3f,%d\n",
              row,
              1_700_000_000 + row,
              x,
              List.of("red", "green", "rare").get(colour),
              hot ? "hot" : "",
              random.nextInt(5),
              base,
              label ? 1 : 0));
    }
    Path log = Cli.write(dir.resolve("log.csv"), text.toString());
    Cli.join(log, log, dir.resolve("out"), "--block-rows", 1000).ok();
    return dir.resolve("out/leader");
  }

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

  private List<Double> margins(String model, String csv) throws IOException {
    Path scores = dir.resolve("scores" + outputs++);
    Cli.tenon(
            "score",
            "--input",
            Cli.write(dir.resolve("new.csv"), csv),
            "--model",
            dir.resolve(model),
            "--out",
            scores)
        .ok();
    assertThat(Cli.column(scores, "example_id"))
        .isEqualTo(Cli.column(dir.resolve("new.csv"), "example_id"));
    return Cli.column(scores, "score").stream()
        .map(Double::valueOf)
        .map(score -> Math.log(score / (1 - score)))
        .toList();
  }

  @Test
  void findsTheTrueModelAndFixesWhatBlankAndUnseenValuesMean() throws IOException {
    TrainReport report =
        report(
            train(
                blocks(20_000),
                "m",
                "--label",
                "y",
                "--sparse",
                "tags",
                "--offset",
                "base",
                "--holdout",
                0.2));
    assertThat(report.features())
        .isEqualTo(
            Map.of("x", "numeric", "colour", "categorical, 3 values", "tags", "sparse, 6 values"));
    assertThat(report.holdout().rows()).isBetween(3800L, 4200L).isEqualTo(20_000 - report.rows());
    assertThat(report.holdout().auc()).isCloseTo(report.auc(), within(0.03));
    List<Double> found =
        margins(
            "m",
            """
            example_id,X,colour,tags,base
            a,500,red,t0:0.5,0
            b,550,red,t0:0.5,0
            c,500,green,t0:0.5,0
            d,500,rare,t0:0.5,0
            e,500,red,t0:0.5 hot,3
            f,NA,red,t0:0.5 new,
            g,500,,,0
            h,500,blue,,0
            """);
    List<Double> truth = List.of(0.0, 1.0, -1.0, 2.0, 4.0, 0.0);
    IntStream.range(0, truth.size())
        .forEach(
            row ->
                assertThat(found.get(row))
                    .as("row %d", row)
                    .isCloseTo(truth.get(row), within(0.2)));
    assertThat(found.get(6)).isEqualTo(found.get(7));
    assertThat(allFiles("m")).containsExactly("model.json", "report.json");
  }

  @Test
  void theCreditDataGivesTheSameGoodModelOnAClusterWhoseWorkerKeepsDying() throws IOException {
    Cli.join(
            Cli.shared("fate/default_credit_hetero_guest.csv"),
            Cli.shared("fate/default_credit_hetero_host.csv"),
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
  void sampledNegativesAreWeighedAndTheFollowersColumnsLeftOut() throws IOException {
    Path shown =
        Cli.write(
            dir.resolve("a.csv"),
            IntStream.range(0, 20_000)
                .mapToObj(row -> "k" + row + "," + row % 2 + "\n")
                .collect(Collectors.joining("", "example_id,odd\n", "")));
    Cli.join(
            shown,
            Cli.writeLog(dir.resolve("b.csv"), 4000, 5),
            dir.resolve("out"),
            "--merge",
            "--negative-rate",
            0.25,
            "--out-format",
            "tfrecord")
        .ok();
    Path link = Files.createSymbolicLink(dir.resolve("latest"), dir.resolve("out/merged"));
    train(link, "m", "--label", "joined", "--weight", "ODD").refused("another case");
    TrainReport report = report(train(link, "m", "--label", "joined"));
    Cli.tenon(
            "score",
            "--input",
            Cli.writeExamples(dir.resolve("other"), List.of(Map.of("example_id", "a", "even", 1))),
            "--model",
            dir.resolve("m"),
            "--out",
            dir.resolve("s"))
        .refused("any of the model's features");
    assertThat(report.features()).containsOnlyKeys("odd");
    assertThat(report.leftOut().get("n")).contains("follower");
    assertThat(margins("m", "example_id,odd\na,0\nb,1\n"))
        .allSatisfy(margin -> assertThat(sigmoid(margin)).isCloseTo(0.2, within(0.015)));
  }

  @Test
  void holdsOutTheLatestRowsGoesOnFromAnEarlierModelAndCanDoWithoutAnIntercept()
      throws IOException {
    Path blocks = blocks(2000);
    List<Object> options =
        List.of(
            "--label",
            "y",
            "--features",
            "x,base",
            "--no-intercept",
            "--holdout",
            0.25,
            "--holdout-by",
            "time");
    TrainReport first = report(train(blocks, "m", options));
    assertThat(first.holdout().rows()).isEqualTo(500);
    assertThat(margins("m", "example_id,x,base\na,0,0\n")).containsExactly(0.0);
    assertThat(report(train(blocks, "m", options)))
        .as("the same command finds itself done")
        .isEqualTo(first);
    train(blocks, "m", options, "--l2", 2).refused("other options or input", "--overwrite");
    assertThat(
            report(
                train(
                    blocks,
                    "m",
                    options,
                    "--init",
                    dir.resolve("m"),
                    "--overwrite",
                    "--rounds",
                    0)))
        .extracting(TrainReport::loss, TrainReport::rounds)
        .containsExactly(first.loss(), 0);
    List<Object> plain =
        List.of("--label", "y", "--features", "x,base", "--init", dir.resolve("m"));
    assertThat(report(train(blocks, "shrunk", plain, "--l2", 1e5)).loss())
        .isGreaterThan(report(train(blocks, "free", plain)).loss() + 0.05);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "example_id,x,y/a,1,0/b,2,1|z|no column 'z'",
        "example_id,x,y/a,1,1/b,2,1|y|1 in every row",
        "example_id,x,y/a,1,0/b,2,|y|row 3 has no value as its label",
        "example_id,x,y/a,1,0/b,2,2|y|a label is 0 or 1",
        "example_id;x;y/a;1,5;0/b;2;1|y|row 2 has '1,5'"
      })
  void refusesWhatItCannotLearnFrom(String csv, String label, String message) throws IOException {
    train(Cli.write(dir.resolve("a.csv"), csv.replace('/', '\n')), "m", "--label", label)
        .refused(message);
  }

  @Test
  void perEntityModelsAgreeWithPlainGradientDescentAndAWarmStartKeepsTheOthers()
      throws IOException {
    Random random = new Random(2);
    int users = 12;
    // User, x, whether the genre is jazz, weight, label.
    double[][] rows =
        IntStream.range(0, 600)
            .mapToObj(
                row -> {
                  double x = Math.round(random.nextGaussian() * 100) / 100.0;
                  return new double[] {
                    row % users,
                    x,
                    row % users == 0 ? 0 : random.nextInt(2),
                    1 + random.nextInt(3),
                    random.nextDouble() < sigmoid((row % users - 6) * x / 3) ? 1 : 0
                  };
                })
            .toArray(double[][]::new);
    Function<Stream<double[]>, String> csv =
        some ->
            some.map(
                    row ->
                        "k,u"
                            + (int) row[0]
                            + ","
                            + row[1]
                            + ","
                            + (row[2] == 1 ? "jazz" : "")
                            + ","
                            + row[3]
                            + ","
                            + (int) row[4]
                            + "\n")
                .collect(Collectors.joining("", "example_id,user,x,genre,w,y\n", ""));
    List<Object> options =
        List.of(
            "--label",
            "y",
            "--weight",
            "w",
            "--per-entity",
            "user",
            "--entity-features",
            "x,genre",
            "--entity-l2",
            2);
    TrainReport report =
        report(train(Cli.write(dir.resolve("a.csv"), csv.apply(Stream.of(rows))), "m", options));
    assertThat(report.entities().training().auc()).isGreaterThan(report.auc() + 0.1);
    List<Double> offsets =
        margins("m", csv.apply(Stream.of(rows)).replaceAll(",u\\d+", ",stranger"));
    List<Double> scored = margins("m", csv.apply(Stream.of(rows)));
    Map<String, JsonNode> models = entities("m");
    for (int user = 0; user < users; user++) {
      double[] theta = new double[3];
      for (int step = 0; step < 5000; step++) {
        double[] gradient = {2 * theta[0], 2 * theta[1], 2 * theta[2]};
        for (int row = user; row < rows.length; row += users) {
          double error =
              rows[row][3]
                  * (sigmoid(
                          offsets.get(row)
                              + theta[0]
                              + theta[1] * rows[row][1]
                              + theta[2] * rows[row][2])
                      - rows[row][4]);
          for (int at = 0; at < 3; at++) {
            gradient[at] += error * (at == 0 ? 1 : rows[row][at]);
          }
        }
        Arrays.setAll(theta, at -> theta[at] - gradient[at] / 50);
      }
      JsonNode model = models.get("u" + user);
      assertThat(
              new double[] {
                model.get("intercept").asDouble(),
                model.at("/weights/x").asDouble(),
                model.at("/weights/genre=jazz").asDouble()
              })
          .containsExactly(theta, within(1e-5));
      assertThat(model.get("weights").has("genre=jazz")).isEqualTo(user != 0);
      assertThat(scored.get(user))
          .isCloseTo(
              offsets.get(user) + theta[0] + theta[1] * rows[user][1] + theta[2] * rows[user][2],
              within(1e-4));
    }
    Path later =
        Cli.write(
            dir.resolve("b.csv"),
            csv.apply(Stream.of(rows).filter(row -> row[0] == 3 && row[2] == 0)));
    assertThat(
            report(train(later, "n", options, "--init", dir.resolve("m"), "--rounds", 0))
                .entities())
        .extracting(TrainReport.Entities::fitted, TrainReport.Entities::kept)
        .containsExactly(1L, 11L);
    assertThat(entities("n").get("u4")).isEqualTo(models.get("u4"));
    assertThat(entities("n").get("u3").get("weights").fieldNames())
        .toIterable()
        .containsExactly("x");
  }

  private Map<String, JsonNode> entities(String model) throws IOException {
    Map<String, JsonNode> all = new HashMap<>();
    for (Path file : Cli.files(dir.resolve(model).resolve("entities"))) {
      Files.readAllLines(file).stream()
          .map(line -> Json.parse(line, JsonNode.class))
          .forEach(line -> all.put(line.get("entity").asText(), line));
    }
    return all;
  }

  @Test
  void aRunIsWatchedSteeredAndFinishedOverRestAndItsLargeModelsCleanedUp() throws IOException {
    Path log =
        Cli.write(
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

  @Test
  void aModelOfVersion1StillScores() throws IOException {
    Cli.write(
        dir.resolve("m/entities/a.jsonl"),
        "{\"entity\":\"u1\",\"intercept\":0.25,\"weights\":{\"colour=red\":1}}\n");
    Cli.write(
        dir.resolve("m/model.json"),
        """
        {"version": 1, "label": "y", "key": ["example_id"], "offset": "base", "intercept": -1, "features": [
          {"column": "x", "type": "NUMERIC", "numeric": {"blank": 12, "center": 10, "scale": 2, "weight": 3}},
          {"column": "colour", "type": "CATEGORICAL", "weights": {"red": 0.5}}],
         "entities": {"column": "user", "features": {"colour": "CATEGORICAL"}, "files": ["entities/a.jsonl"]}}\
        """);
    assertThat(
            margins("m", "example_id,x,colour,user,base\na,8,red,u1,2\nb,,blue,u2,\n").stream()
                .mapToDouble(margin -> margin)
                .toArray())
        .containsExactly(new double[] {-0.25, 2}, within(1e-9));
  }
}
