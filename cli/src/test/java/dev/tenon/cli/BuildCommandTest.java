package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuildCommandTest {
  private static final Path HOME = Path.of(System.getProperty("tenon.home"));
  private static final Path EXAMPLE = HOME.resolve("examples/tables/build.yaml");

  @TempDir Path dir;

  private Path copy() throws IOException {
    for (Path file : Logs.files(EXAMPLE.getParent())) {
      Files.copy(file, dir.resolve(file.getFileName()));
    }
    return dir.resolve("build.yaml");
  }

  @Test
  void theManualsExampleGivesItsRowsHereAndOnACluster() throws Exception {
    Path file = copy();
    assertThat(Cli.tenon("build", file, "--dry-run").ok().out())
        .containsPattern("dwell +int64 +yes");
    assertThat(dir.resolve("out")).doesNotExist();
    assertThat(Cli.tenon("build", file).ok().out())
        .contains("Built 3 rows of 7 columns")
        .containsPattern("homes +latest +2 +66.6% +1d +90d");
    assertThat(Files.readString(HOME.resolve("docs/build.md")))
        .contains(
            Files.readString(EXAMPLE),
            "$ tenon cat out\n" + Cli.tenon("cat", dir.resolve("out")).ok().out() + "```");
    assertThat(Cli.tenon("explain", dir.resolve("out"), "i1").ok().out())
        .contains(
            "homes.csv, row 3, at 2024-03-02T00:00:00Z: not taken: in the leader row's future");

    try (LocalCluster cluster = new LocalCluster(dir, 8 << 20)) {
      Cli.tenon("build", file, "--out", dir.resolve("there"), cluster.server()).ok();
    }
    Cli.assertSameBytes(dir.resolve("there"), dir.resolve("out"));
    Cli.join(
            dir.resolve("shown.csv"),
            dir.resolve("clicks.csv"),
            dir.resolve("out"),
            "--key",
            "id",
            "--overwrite")
        .refused("holds a build");
  }

  @Test
  void aMistakeIsNamedByItsLineAndAnUnmetConditionEndsWithStatusOne() throws IOException {
    Path file = copy();
    String text = Files.readString(file);
    Cli.tenon("build", Logs.write(file, text.replace("window: 7d", "widow: 7d")))
        .refused("build.yaml, line 9:", "did you mean 'window'?");
    Cli.tenon("build", Logs.write(file, text.replace("      key: user", "      key: usr")))
        .refused("build.yaml, line 7:", "the nearest is 'user'");

    Cli unmet =
        Cli.tenon(
            "build",
            Logs.write(file, text + "require: rows = 3\n"),
            "--require",
            "steps.homes.found / rows > 0.7");
    assertThat(unmet.status()).isOne();
    assertThat(unmet.err()).contains("steps.homes.found is 2, rows is 3");
    assertThat(Logs.files(dir.resolve("out"))).isEmpty();
  }

  @Test
  void aFlagReplacesAnySpellingOfItsFieldAndRequireAddsToIt() throws IOException {
    Path file =
        Files.writeString(dir.resolve("b.yaml"), "out_format: csv\nrequire: rows > 0\nseed: 1\n");
    assertThat(
            Cli.tenon(
                    "build", file, "--print-spec", "--out-format", "jsonl", "--require", "rows < 9")
                .out())
        .contains(
            "\"require\":[\"rows > 0\",\"rows < 9\"]", "\"seed\":1", "\"out-format\":\"jsonl\"")
        .doesNotContain("csv");
  }

  @Test
  void aValueMeansWhatWasTyped() throws IOException {
    Logs.write(dir.resolve("a.csv"), "id,no\n1,010\n2,8\n3,off\n");
    Cli.tenon(
            "build",
            Logs.write(
                dir.resolve("b.yaml"),
                """
                leader: {input: a.csv, select: id}
                add: [lookup: {input: a.csv, key: id, select: [no], null: [010, off]}]
                out: out
                """))
        .ok();
    assertThat(Cli.column(dir.resolve("out"), "no")).containsExactly("null", "8", "null");
  }

  private JsonNode train(String input, Object... options) {
    return Json.parse(
        Cli.tenon(
                "train",
                "--json",
                "--input",
                dir.resolve(input),
                "--label",
                "joined",
                "--out",
                dir.resolve("model"),
                "--overwrite",
                List.of(options))
            .ok()
            .out(),
        JsonNode.class);
  }

  @Test
  void aModelPredictsTheTrueRateThroughAnyChainOfJobs() throws IOException {
    Path shown =
        Logs.write(
            dir.resolve("shown.csv"),
            IntStream.range(0, 4000)
                .mapToObj(row -> "i" + row + "," + row + ",u" + row % 1900 + "," + row % 7 + "\n")
                .collect(Collectors.joining("", "id,ts,user,x\n", "")));
    Path clicks =
        Logs.write(
            dir.resolve("clicks.csv"),
            IntStream.range(0, 400)
                .mapToObj(row -> "i" + row * 10 + "," + row * 10 + ",5\n")
                .collect(Collectors.joining("", "id,ts,dwell\n", "")));
    Path ages =
        Logs.write(
            dir.resolve("ages.csv"),
            IntStream.range(0, 7)
                .mapToObj(row -> row + "," + row % 2 + "\n")
                .collect(Collectors.joining("", "x,age\n", "")));
    Cli.join(
            shown,
            clicks,
            dir.resolve("sampled"),
            "--key",
            "id",
            "--time",
            "ts",
            "--merge",
            "--negative-rate",
            0.25)
        .ok();
    Cli.join(dir.resolve("sampled"), ages, dir.resolve("chained"), "--key", "x", "--merge").ok();
    Cli.tenon(
            "partition",
            "--input",
            dir.resolve("chained"),
            "--key",
            "id",
            "--partitions",
            2,
            "--out",
            dir.resolve("parts"))
        .ok();
    Cli.tenon(
            "build",
            Logs.write(
                dir.resolve("b.yaml"),
                """
                leader: {input: shown.csv, time: ts}
                add: [label: {input: clicks.csv, key: id, window: 1s, observed: ..2000-01-01}]
                negative-rate: 0.25
                each: 1d
                out: built
                """))
        .ok();

    for (List<String> run :
        List.of(
            List.of("chained"),
            List.of("parts"),
            List.of("built"),
            List.of("built", "--weight", "weight"))) {
      JsonNode report = train(run.get(0), "--exclude", "user", run.subList(1, run.size()));
      assertThat(report.path("features").has("dwell")).isFalse();
      assertThat(report.path("warnings")).isEmpty();
      double intercept =
          Json.parse(Files.readString(dir.resolve("model/model.json")), JsonNode.class)
              .path("intercept")
              .asDouble();
      assertThat(1 / (1 + Math.exp(-intercept))).as("%s", run).isBetween(0.085, 0.115);
    }
    assertThat(train("chained", "--features", "user").path("warnings").toString())
        .contains("'user' is nearly an id");
  }

  @Test
  void aListThatIsTooLongIsRefusedByItsLineWithAWayOut() throws IOException {
    String where = "id in (" + "12345, ".repeat(50_000) + "1)";
    String steps = "add:\n  - lookup:\n      input: f.csv\n      key: id\n      where: ";
    Path file = dir.resolve("long.yaml");
    Files.writeString(file, "leader: {input: l.csv}\n" + steps + where + "\nout: out\n");
    Cli.tenon("build", file).refused("long.yaml, line 6", "'exclude-keys'");
  }
}
