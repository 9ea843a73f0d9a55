package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizeTest {
  @TempDir Path dir;

  private Path repeated(String name, int rows) throws IOException {
    return Logs.write(
        dir.resolve(name),
        "example_id,event_time\na,1700000000\n"
            + IntStream.range(0, rows)
                .mapToObj(row -> "hot," + (1_700_000_000 + row) + "\n")
                .collect(Collectors.joining()));
  }

  @ParameterizedTest
  @CsvSource({"exact,1g", "exact,1m", "sort-run,1g", "stream,1g"})
  void aKeyThatWouldExplodeIsRefusedBeforeAnyBlock(String joiner, String memory)
      throws IOException {
    Cli.join(
            repeated("a.csv", 2000),
            repeated("b.csv", 20_000),
            dir.resolve("out"),
            "--joiner",
            joiner,
            "--memory",
            memory,
            joiner.equals("stream") ? List.of("--window", "1d") : List.of())
        .refused("'hot'", "10,000,000", "--max-key-pairs");
    assertThat(Logs.files(dir.resolve("out"))).isEmpty();
  }

  @Test
  void theLimitCountsTruePairsAndCanBeRaised() throws IOException {
    Path log = repeated("a.csv", 100);
    Cli.join(log, log, dir.resolve("out"), "--max-key-pairs", 9999).refused("10,000 pairs");
    assertThat(Cli.join(log, log, dir.resolve("out"), "--max-key-pairs", 10_000).report().pairs())
        .isEqualTo(10_001);
    assertThat(
            Cli.join(
                    log,
                    log,
                    dir.resolve("near"),
                    "--max-key-pairs",
                    300,
                    "--joiner",
                    "stream",
                    "--window",
                    "1s")
                .report()
                .pairs())
        .isEqualTo(299);
    assertThat(
            Cli.join(repeated("one.csv", 1), log, dir.resolve("one"), "--max-key-pairs", 5)
                .report()
                .pairs())
        .isEqualTo(101);
  }

  @Tag("heavy")
  @ParameterizedTest
  @ValueSource(strings = {"exact", "sort-run", "stream", "attribution"})
  void oneKeyWithMillionsOfRowsFitsASmallHeap(String joiner) throws Exception {
    try (Processes processes = new Processes(dir)) {
      processes.environment.put("_JAVA_OPTIONS", "-Xmx96m");
      Process join =
          processes.start(
              "join",
              "--leader",
              repeated("a.csv", 1),
              "--follower",
              repeated("b.csv", 3_000_000),
              "--out",
              "out",
              "--joiner",
              joiner,
              List.of("stream", "attribution").contains(joiner)
                  ? List.of("--window", "90d")
                  : List.of());
      assertThat(processes.exit(join)).as(processes.log(join)).isZero();
      assertThat(processes.log(join)).contains("3,000,001 pairs");
    }
  }

  @Tag("heavy")
  @ParameterizedTest
  @CsvSource({"wide.jsonl,narrow.csv", "narrow.csv,wide.jsonl"})
  void shortRowsOfThousandsOfColumnsAreBuiltInASmallHeap(String leader, String step)
      throws Exception {
    Logs.write(
        dir.resolve("wide.jsonl"),
        IntStream.range(0, 6000)
            .mapToObj(row -> "{\"id\":" + row + ",\"c" + row % 4000 + "\":1}\n")
            .collect(Collectors.joining()));
    Logs.write(
        dir.resolve("narrow.csv"),
        IntStream.range(0, 6000)
            .mapToObj(row -> row + ",5\n")
            .collect(Collectors.joining("", "id,v\n", "")));
    Path file =
        Logs.write(
            dir.resolve("build.yaml"),
            "{leader: {input: %s}, add: [{lookup: {input: %s, key: id}}], out: out}"
                .formatted(leader, step));
    try (Processes processes = new Processes(dir)) {
      processes.environment.put("_JAVA_OPTIONS", "-Xmx176m");
      Process build = processes.start("build", file);
      assertThat(processes.exit(build)).as(processes.log(build)).isZero();
      assertThat(processes.log(build)).contains("6,000 rows of 4,002 columns");
    }
  }

  @Tag("heavy")
  @Test
  void aFullDiskLeavesWholeBlocksAndNoLitterAndTheSameCommandResumes() throws Exception {
    Path log =
        Logs.write(
            dir.resolve("a.csv"),
            IntStream.range(0, 40_000)
                .mapToObj(row -> "k" + row + "," + "x".repeat(200) + "\n")
                .collect(Collectors.joining("", "example_id,text\n", "")));
    List<Object> options = List.of("--partitions", 8, "--block-rows", 500);
    Path small = Files.createDirectory(dir.resolve("small"));
    run("mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", small);
    try {
      Cli full = Cli.join(log, log, small.resolve("out"), options);
      assertThat(full.status()).isEqualTo(1);
      assertThat(full.err()).contains("The disk is full", "same command");
      Cli.join(log, log, dir.resolve("out"), options).ok();
      assertThat(Logs.files(small.resolve("out")))
          .isNotEmpty()
          .allSatisfy(
              file -> assertThat(file).hasSameBinaryContentAs(dir.resolve(small.relativize(file))));
      try (Stream<Path> all = Files.walk(small)) {
        assertThat(all.map(Path::toString))
            .noneMatch(name -> name.contains("attempt-") || name.endsWith(".tmp"));
      }
      run("mount", "-o", "remount,size=64m", small);
      Cli.join(log, log, small.resolve("out"), options).ok();
      Cli.assertSameBytes(small.resolve("out"), dir.resolve("out"));
    } finally {
      run("umount", "-l", small);
    }
  }

  @Test
  @Tag("heavy")
  void anOutputIsDeletedOnAFullDisk() throws Exception {
    Path log = Logs.writeLog(dir.resolve("a.csv"), 1000, 1);
    Path build =
        Logs.write(
            dir.resolve("build.yaml"),
            "{leader: {input: a.csv}, add: [{latest: {input: a.csv, key: example_id, prefix:"
                + " last_}}]}");
    Path small = Files.createDirectory(dir.resolve("small"));
    run("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", small);
    try {
      Cli.join(log, log, small.resolve("join")).ok();
      Cli.tenon("build", build, "--each", "1d", "--out", small.resolve("days")).ok();
      for (String out : List.of("join", "days")) {
        assertThatThrownBy(() -> Files.write(small.resolve(out + ".filler"), new byte[4 << 20]))
            .hasMessageContaining("No space left");
        Cli.tenon("delete", small.resolve(out)).ok();
        assertThat(small.resolve(out)).doesNotExist();
      }
    } finally {
      run("umount", "-l", small);
    }
  }

  private static void run(Object... command) throws Exception {
    assertThat(new ProcessBuilder(Cli.flat(command)).start().waitFor()).isZero();
  }
}
