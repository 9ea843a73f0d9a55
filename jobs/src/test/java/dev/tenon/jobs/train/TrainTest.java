package dev.tenon.jobs.train;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.column;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.rows;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeExamples;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainReport;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.jobs.delete.DeleteJob;
import dev.tenon.testing.JobRun;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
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
    Path log = write(dir.resolve("log.csv"), text.toString());
    join(log, log, dir.resolve("out"), "blockRows", 1000).ok();
    return dir.resolve("out/leader");
  }

  private JobRun train(Object input, String out, Object... options) {
    return JobRun.of(
        new TrainJob(),
        spec -> JobRequest.of(TrainSpec.TYPE, TrainSpec.from(spec)),
        "input",
        input,
        "out",
        dir.resolve(out),
        List.of(options));
  }

  private JobRun score(Path input, String model, Path out, Object... options) {
    return JobRun.of(
        new ScoreJob(),
        spec -> JobRequest.of(ScoreSpec.TYPE, ScoreSpec.from(spec)),
        "input",
        input,
        "model",
        dir.resolve(model),
        "out",
        out,
        List.of(options));
  }

  /** One row in five is clicked, and a quarter of the others are kept. */
  private Path sampled(String out, Object... options) throws IOException {
    StringBuilder shown = new StringBuilder("example_id,x,land\n");
    StringBuilder clicks = new StringBuilder("example_id,dwell,bought\n");
    for (int row = 0; row < 2000; row++) {
      shown.append("k" + row + "," + row % 7 + "," + (row % 3 == 0 ? "NA" : "DE") + "\n");
      clicks.append(row % 5 == 0 ? "k" + row + "," + row % 11 + "," + row % 2 + "\n" : "");
    }
    join(
            write(dir.resolve("shown.csv"), shown.toString()),
            write(dir.resolve("clicks.csv"), clicks.toString()),
            dir.resolve(out),
            List.of("merge", true, "negativeRate", 0.25, "outFormat", "PARQUET"),
            List.of(options))
        .ok();
    return dir.resolve(out + "/merged");
  }

  @Test
  void aSamplingThatCannotBeUndoneIsRefused() throws IOException {
    Path first = sampled("first");
    Path second = dir.resolve("second");
    Path lands = write(dir.resolve("lands.csv"), "land\nDE\n");
    join(first, lands, second, "key", List.of("land"), "merge", true, "drop", List.of("joined"))
        .ok();
    train(second, "lost", "label", "bought").refused("sampled at 0.25", "--weight-column");
    train(first, "lost", "label", "bought", "drop", List.of("joined")).refused("sampled at 0.25");

    Path weighed = sampled("weighed", "weightColumn", "weight");
    Path copy = Files.createDirectory(dir.resolve("copy"));
    for (Path file : Logs.files(weighed)) {
      if (file.toString().endsWith(".parquet")) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
    }
    List<Object> options = List.of("label", "joined", "features", List.of("x"));
    train(copy, "copied", options).refused("--weight weight");
    train(copy, "copied", options, "weight", "weight").ok();
    assertThat(sigmoid(margins("copied", "example_id,x\nk,3\n").get(0))).isBetween(0.17, 0.23);
  }

  @Test
  void aFeatureThatCameWithTheLabelIsRefusedExceptAmongTheMatchedRows() throws IOException {
    Path rows = sampled("rows");
    List<Object> dwell = List.of("features", List.of("x", "dwell"));
    train(rows, "model", "label", "joined", dwell).refused("'dwell'", "gives the label");
    train(rows, "model", "label", "bought", dwell).refused("--where 'joined = 1'");
    assertThat(report(train(rows, "model", "label", "bought", dwell, "where", "joined = 1")).rows())
        .isEqualTo(400);
  }

  @Test
  void aValueThatIsNoNullIsACategoryAndAFeatureCannotBeDroppedInScoring() throws IOException {
    Path rows = sampled("rows");
    assertThat(
            report(train(rows, "model", "label", "joined", "notNulls", List.of("NA"))).features())
        .containsEntry("land", "categorical, 2 values");
    score(rows, "model", dir.resolve("scores"), "drop", List.of("x")).refused("uses 'x'");
  }

  @Test
  void theLatestRowsAreHeldOutByTheInputsTimeFormat() throws IOException {
    Path log =
        write(
            dir.resolve("days.csv"),
            """
            example_id,event_time,x,y
            a,31012024,1,0
            b,30012024,2,1
            c,29012024,1,1
            d,01022024,2,0
            e,01022024,1,1
            f,01022024,1,1
            g,28012024,1,0
            """);
    List<Object> byTime = List.of("holdout", 0.45, "holdoutBy", "TIME", "timeFormat", "ddMMyyyy");
    assertThat(report(train(log, "model", "label", "y", byTime)).holdout().rows()).isEqualTo(3);
  }

  private static TrainReport report(JobRun run) {
    return run.ok().result().as(TrainReport.class);
  }

  private List<Double> margins(String model, String csv) throws IOException {
    Path scores = dir.resolve("scores" + outputs++);
    score(write(dir.resolve("new.csv"), csv), model, scores).ok();
    assertThat(column(scores, "example_id"))
        .isEqualTo(column(dir.resolve("new.csv"), "example_id"));
    return column(scores, "score").stream()
        .map(Double::valueOf)
        .map(score -> Math.log(score / (1 - score)))
        .toList();
  }

  @Test
  void aLargeFileIsSharedOutWithEachRowOnceAndUnderItsTrueNumber() throws IOException {
    // Every cut falls into a quoted cell whose lines look like rows.
    String note = '"' + "k,1,0,\n".repeat(20_000) + '"';
    StringBuilder text = new StringBuilder("example_id,x,y,note\n");
    for (int row = 0; row < 500; row++) {
      // The first share has no feature, and a row that is left out has a number in doubt.
      String x = row == 3 ? "\"1,5\"" : row < 200 ? "" : "" + row % 7;
      text.append(
          "k" + row + "," + x + "," + ((row % 7 > 2) ^ (row % 5 == 0) ? 1 : 0) + "," + note + "\n");
    }
    Path log = write(dir.resolve("large.csv"), text.toString());
    List<Object> reading =
        List.of("reading", Map.of("where", "example_id <> 'k3'", "types", Map.of("x", "double")));
    List<Object> options = List.of("label", "y", "features", List.of("x"), "rounds", 1, reading);
    assertThat(report(train(log, "model", options)).rows()).isEqualTo(499);
    Path scores = dir.resolve("scores");
    Json result = score(log, "model", scores, reading).ok().result();
    assertThat(result.as(JsonNode.class).get("files").asInt()).isEqualTo(3);
    assertThat(column(scores, "example_id"))
        .isEqualTo(
            IntStream.range(0, 500).filter(row -> row != 3).mapToObj(row -> "k" + row).toList());
    assertThat(score(log, "model", scores, reading).ok().result()).isEqualTo(result);

    Files.writeString(log, "k500,1,maybe,\n", StandardOpenOption.APPEND);
    train(log, "other", options).refused("large.csv, row 502 has 'maybe'");
  }

  @Test
  void columnsOfParquetGiveTheModelThatTheirCellsGiveAsText() throws IOException {
    Random random = new Random(5);
    StringBuilder text = new StringBuilder("example_id,count,price,land,y\n");
    for (int row = 0; row < 3000; row++) {
      text.append(
          String.join(
              ",",
              "k" + row,
              random.nextInt(9) == 0 ? "" : "" + random.nextInt(-50, 50),
              random.nextInt(9) == 0 ? "" : "" + random.nextInt(4000) / 8.0,
              List.of("DE", "FR", "NA", " DE ").get(random.nextInt(4)),
              random.nextInt(2) + "\n"));
    }
    Path csv = write(dir.resolve("log.csv"), text.toString());
    join(csv, csv, dir.resolve("typed"), "outFormat", "PARQUET", "partitions", 1).ok();
    for (Map<String, Object> reading :
        List.<Map<String, Object>>of(
            Map.of(),
            Map.of("where", "count > -20"),
            Map.of("nulls", List.of("FR")),
            Map.of("drop", List.of("price")))) {
      List<Object> options =
          List.of("label", "y", "rounds", 2, "overwrite", true, "reading", reading);
      train(csv, "text", options).ok();
      train(dir.resolve("typed/leader"), "columns", options).ok();
      assertThat(dir.resolve("columns/model.json"))
          .as("%s", reading)
          .hasSameTextualContentAs(dir.resolve("text/model.json"));
    }
  }

  @Test
  void aWholeNumberIsOneCategoryOrEntityWithOrWithoutAPoint() throws IOException {
    for (String point : List.of("", ".0")) {
      StringBuilder rows = new StringBuilder("example_id,shop,user,y\n");
      for (int row = 0; row < 600; row++) {
        int label = row % 3 == 0 || row % 4 == 0 ? 1 : 0;
        rows.append(
            String.format("k%d,%d%s,%d%s,%d\n", row, row % 3, point, row % 2, point, label));
      }
      Path log = write(dir.resolve("log" + point), rows.toString());
      train(
              log,
              "m" + point,
              "label",
              "y",
              "features",
              List.of("shop"),
              "categorical",
              List.of("shop"),
              "perEntity",
              "user",
              "entityFeatures",
              List.of("shop"))
          .ok();
      List<Double> margins =
          margins("m" + point, "example_id,shop,user\na,1,0\nb,1.0,0.0\nc,01,0\nd,1,9\n");
      assertThat(margins.get(1)).isEqualTo(margins.get(0)).isNotIn(margins.subList(2, 4));
      assertThat(
              score(dir.resolve("new.csv"), "m" + point, dir.resolve("s" + point))
                  .ok()
                  .result()
                  .toString())
          .contains("1 row(s) have a value in 'shop' that the model has not seen, such as '01'");
    }
  }

  @Test
  void findsTheTrueModelAndFixesWhatBlankAndUnseenValuesMean() throws IOException {
    TrainReport report =
        report(
            train(
                blocks(20_000),
                "m",
                "label",
                "y",
                "sparse",
                List.of("tags"),
                "offset",
                "base",
                "holdout",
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
    assertThat(Logs.names(dir.resolve("m")))
        .filteredOn(name -> !name.startsWith("_tenon-state"))
        .containsExactly("model.json", "report.json");
  }

  @Test
  void sampledNegativesAreWeighedAndTheFollowersColumnsLeftOut() throws IOException {
    Path shown =
        write(
            dir.resolve("a.csv"),
            IntStream.range(0, 20_000)
                .mapToObj(row -> "k" + row + "," + row % 2 + "\n")
                .collect(Collectors.joining("", "example_id,odd\n", "")));
    join(
            shown,
            writeLog(dir.resolve("b.csv"), 4000, 5),
            dir.resolve("out"),
            "merge",
            true,
            "negativeRate",
            0.25,
            "outFormat",
            "TFRECORD")
        .ok();
    Path link = Files.createSymbolicLink(dir.resolve("latest"), dir.resolve("out/merged"));
    train(link, "m", "label", "joined", "weight", "ODD").refused("another case");
    TrainReport report = report(train(link, "m", "label", "joined"));
    score(
            writeExamples(dir.resolve("other"), List.of(Map.of("example_id", "a", "even", 1))),
            "m",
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
            "label",
            "y",
            "features",
            List.of("x", "base"),
            "noIntercept",
            true,
            "holdout",
            0.25,
            "holdoutBy",
            "TIME");
    TrainReport first = report(train(blocks, "m", options));
    assertThat(first.holdout().rows()).isEqualTo(500);
    assertThat(margins("m", "example_id,x,base\na,0,0\n")).containsExactly(0.0);
    assertThat(report(train(blocks, "m", options)))
        .as("the same command finds itself done")
        .isEqualTo(first);
    train(blocks, "m", options, "l2", 2).refused("other options or input", "--overwrite");
    assertThat(
            report(
                train(
                    blocks,
                    "m",
                    options,
                    "init",
                    dir.resolve("m"),
                    "overwrite",
                    true,
                    "rounds",
                    0)))
        .extracting(TrainReport::loss, TrainReport::rounds)
        .containsExactly(first.loss(), 0);
    List<Object> plain =
        List.of("label", "y", "features", List.of("x", "base"), "init", dir.resolve("m"));
    assertThat(report(train(blocks, "shrunk", plain, "l2", 1e5)).loss())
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
    train(write(dir.resolve("a.csv"), csv.replace('/', '\n')), "m", "label", label)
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
            "label",
            "y",
            "weight",
            "w",
            "perEntity",
            "user",
            "entityFeatures",
            List.of("x", "genre"),
            "entityL2",
            2);
    TrainReport report =
        report(train(write(dir.resolve("a.csv"), csv.apply(Stream.of(rows))), "m", options));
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
        write(
            dir.resolve("b.csv"),
            csv.apply(Stream.of(rows).filter(row -> row[0] == 3 && row[2] == 0)));
    assertThat(report(train(later, "n", options, "init", dir.resolve("m"), "rounds", 0)).entities())
        .extracting(TrainReport.Entities::fitted, TrainReport.Entities::kept)
        .containsExactly(1L, 11L);
    assertThat(entities("n").get("u4")).isEqualTo(models.get("u4"));
    assertThat(entities("n").get("u3").get("weights").fieldNames())
        .toIterable()
        .containsExactly("x");
  }

  private Map<String, JsonNode> entities(String model) throws IOException {
    Map<String, JsonNode> all = new HashMap<>();
    for (Path file : files(dir.resolve(model).resolve("entities"))) {
      Files.readAllLines(file).stream()
          .map(line -> Json.parse(line, JsonNode.class))
          .forEach(line -> all.put(line.get("entity").asText(), line));
    }
    return all;
  }

  @Test
  void aModelOfVersion1StillScores() throws IOException {
    write(
        dir.resolve("m/entities/a.jsonl"),
        "{\"entity\":\"u1\",\"intercept\":0.25,\"weights\":{\"colour=red\":1}}\n");
    write(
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

  private Path labelled(String name, int rows) throws IOException {
    return write(
        dir.resolve(name),
        IntStream.range(0, rows)
            .mapToObj(row -> "k" + row + "," + row % 7 + "," + row % 2 + "\n")
            .collect(Collectors.joining("", "example_id,x,y\n", "")));
  }

  @Test
  void scoresAreFoundDoneOutlastBadInputAndAreReplacedWhole() throws IOException {
    Path out = dir.resolve("out");
    train(labelled("good.csv", 50), "model", "label", "y", "rounds", 2).ok();
    for (int file = 0; file < 4; file++) {
      labelled("four/" + file + ".csv", 10);
    }
    Path broken = write(dir.resolve("broken.csv"), "example_id,x\na,1\nb,many\n");
    score(broken, "model", out).refused("must be a number");
    assertThat(files(out)).isEmpty();
    String first = score(dir.resolve("four"), "model", out).ok().result().toString();
    FileTime written = Files.getLastModifiedTime(files(out).get(0));
    assertThat(score(dir.resolve("four"), "model", out).ok().result().toString())
        .isEqualTo(first)
        .contains("\"rows\":40");

    score(dir.resolve("good.csv"), "model", out)
        .refused("another model, key or input", "--overwrite");
    score(broken, "model", out, "overwrite", true).refused("must be a number");
    score(out.resolve("*.csv"), "model", out, "overwrite", true).refused("is part of the output");
    assertThat(files(out)).hasSize(4);
    assertThat(Files.getLastModifiedTime(files(out).get(0))).isEqualTo(written);

    Files.delete(files(out).get(2));
    score(dir.resolve("four"), "model", out).ok();
    assertThat(rows(out)).hasSize(40);
    score(dir.resolve("good.csv"), "model", out, "overwrite", true).ok();
    assertThat(rows(out)).hasSize(50);
  }

  @Test
  void aLaterJobThatHasNotSeenThisOneStillKeepsItFromReplacingTheModel() throws IOException {
    Path log = labelled("good.csv", 50);
    train(log, "model", "label", "y", "rounds", 1).ok();
    String first = Files.readString(dir.resolve("model/model.json"));
    JobType overtaken =
        new JobType() {
          private final TrainJob job = new TrainJob();

          @Override
          public String name() {
            return job.name();
          }

          @Override
          public Plan plan(PlanContext context) throws IOException {
            if (context.stages().size() == 1) {
              write(
                  dir.resolve("model/_tenon-state/claim-later.json"),
                  "{\"version\": 1, \"jobAgeMillis\": -60000}");
            }
            return job.plan(context);
          }

          @Override
          public Outcome run(TaskContext context) throws IOException {
            return job.run(context);
          }
        };

    JobRun.of(
            overtaken,
            spec -> JobRequest.of(TrainSpec.TYPE, TrainSpec.from(spec)),
            "input",
            log,
            "out",
            dir.resolve("model"),
            "label",
            "y",
            "rounds",
            3,
            "overwrite",
            true)
        .refused("submitted after this one");

    assertThat(dir.resolve("model/model.json")).hasContent(first);
  }

  @Test
  void aFailedTrainingLeavesItsFolderFreeAndAnUnfinishedScoringDoesNot() throws IOException {
    Path log = labelled("good.csv", 50);
    train(log, "model", "label", "x").refused("a label is 0 or 1");
    train(log, "model", "label", "y", "rounds", 1).ok();

    write(dir.resolve("scores/TENON_UNFINISHED"), "{}");
    train(log, "scores", "label", "y").refused("another job's output");
  }

  @Test
  void aModelInAWorkersRootIsDeleted() throws IOException {
    train(labelled("good.csv", 50), "model", "label", "y", "rounds", 1).ok();
    Path out = dir.resolve("model");

    try (JobRunner runner = new JobRunner(new DeleteJob(), out, 1, 64 << 20)) {
      assertThat(
              runner
                  .run(JobRequest.of(DeleteSpec.TYPE, new DeleteSpec(out.toString(), false)))
                  .failure())
          .isNull();
    }

    assertThat(out).isEmptyDirectory();
  }
}
