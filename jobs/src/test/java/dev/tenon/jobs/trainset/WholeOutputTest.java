package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.jobs.join.WatchedDisk;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A reader looks before every change to the disk, and the job dies at seeded ones. */
class WholeOutputTest {
  private static final int KILLS = Integer.getInteger("tenon.seeds", 3);
  private static final String BUILD =
      "'leader': {'input': 'l.csv', 'time': 'ts'}, 'add': [{'lookup': {'input': 'f.csv', 'key':"
          + " 'id'}}], 'out': 'out', 'block-rows': 2";

  @TempDir Path dir;
  private final WatchedDisk disk = new WatchedDisk();
  private final Storage storage = Storage.anywhere();

  private enum Kind {
    PARQUET_JOIN,
    CSV_JOIN,
    BUILD,
    DAYS
  }

  private void writeInput(String version, int rowsInDay) throws IOException {
    StringBuilder leader = new StringBuilder("id,ts,version\n");
    StringBuilder follower = new StringBuilder("id,x\n");
    for (int row = 0; row < 2 * rowsInDay; row++) {
      leader.append("i" + row + ",2024-03-0" + (1 + row / rowsInDay) + " 10:00," + version + "\n");
      follower.append("i" + row + "," + row + "\n");
    }
    Logs.write(dir.resolve("l.csv"), leader.toString());
    Logs.write(dir.resolve("f.csv"), follower.toString());
  }

  private JobView run(Kind kind, boolean overwrite) {
    if (kind == Kind.BUILD || kind == Kind.DAYS) {
      try (Builds builds = new Builds(dir, new BuildJob(Movement.USUAL, disk::storage), 64 << 20)) {
        return builds.run(
            BUILD
                + (kind == Kind.DAYS
                    ? ", 'each': '1d', 'to': '2024-03-03'"
                    : ", 'overwrite': " + overwrite));
      }
    }
    try (JobRunner runner = new JobRunner(disk.job(Movement.USUAL), dir, 2, 64 << 20)) {
      return runner.run(
          JoinSpec.from(
                  Json.of(
                      Map.of(
                          "leader",
                          dir + "/l.csv",
                          "follower",
                          dir + "/f.csv",
                          "out",
                          dir + "/out",
                          "key",
                          List.of("id"),
                          "merge",
                          true,
                          "blockRows",
                          2,
                          "outFormat",
                          kind == Kind.CSV_JOIN ? "csv" : "parquet",
                          "overwrite",
                          overwrite)))
              .request());
    }
  }

  private Path table(Kind kind) {
    return dir.resolve(kind == Kind.DAYS ? "out" : "out/merged");
  }

  /** As in "6 old"; "error" where the reader is refused or fails. */
  private String read(IOSupplier<List<Path>> files) {
    Map<String, Integer> rows = new TreeMap<>();
    try {
      for (Path file : files.get()) {
        try (Rows read = RowFiles.open(storage, file, Reading.of(InputSpec.USUAL, List.of()))) {
          while (read.next()) {
            rows.merge(Values.text(read.fields().get("version")), 1, Integer::sum);
          }
        }
      }
    } catch (IOException | UncheckedIOException | TenonException e) {
      return "error";
    }
    return rows.entrySet().stream()
        .map(count -> count.getValue() + " " + count.getKey())
        .collect(Collectors.joining(", "));
  }

  private String asTenon(Kind kind) {
    return read(
        () ->
            Listing.of(storage, table(kind).toString()).files().stream()
                .map(InputFile::toPath)
                .toList());
  }

  /** Like pandas, it takes every file whose path has no hidden name, and knows nothing of Tenon. */
  private String asAnyone(Kind kind) {
    return read(
        () -> {
          try (Stream<Path> all = Files.walk(table(kind))) {
            List<Path> files =
                all.filter(
                        file ->
                            Files.isRegularFile(file)
                                && !("/" + table(kind).relativize(file)).contains("/_"))
                    .toList();
            if (!files.stream().allMatch(file -> file.toString().endsWith(".parquet"))) {
              throw new IOException("It is no Parquet file.");
            }
            if (files.isEmpty() && disk.remote) {
              throw new IOException("A bucket has no empty folders.");
            }
            return files;
          }
        });
  }

  static Stream<Arguments> kinds() {
    return Stream.of(Kind.values())
        .flatMap(kind -> Stream.of(Arguments.of(kind, false), Arguments.of(kind, true)));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void readersSeeTheOldRowsTheNewRowsOrAnError(Kind kind, boolean remote) throws IOException {
    disk.remote = remote;
    Set<String> seen = ConcurrentHashMap.newKeySet();
    disk.beforeChange =
        () -> {
          seen.add(asTenon(kind));
          seen.add(kind == Kind.CSV_JOIN ? "error" : asAnyone(kind));
          if (kind != Kind.CSV_JOIN && Files.exists(table(kind).resolve(Output.SUCCESS))) {
            seen.add(asAnyone(kind).replace("error", "an error beside _SUCCESS"));
          }
        };
    writeInput("old", 3);
    assertThat(run(kind, false).failure()).isNull();
    assertThat(seen)
        .contains("error")
        .isSubsetOf(kind == Kind.DAYS ? List.of("error", "", "6 old") : List.of("error", "6 old"));

    seen.clear();
    writeInput("new", 5);
    disk.changesLeft.set(Long.MAX_VALUE);
    assertThat(run(kind, true).failure()).isNull();
    long changes = Long.MAX_VALUE - disk.changesLeft.get();

    assertThat(seen).containsExactlyInAnyOrder("error", "6 old", "10 new");

    disk.beforeChange = null;
    Random random = new Random(kind.name().hashCode());
    for (int kill = 0; kill < KILLS; kill++) {
      String before = asTenon(kind);
      writeInput("v" + kill, 5);
      // The swap is in the last third.
      disk.changesLeft.set(changes - 1 - random.nextInt((int) changes / 3));
      run(kind, true);
      assertThat(List.of(asTenon(kind), kind == Kind.CSV_JOIN ? "error" : asAnyone(kind)))
          .isSubsetOf("error", before, "10 v" + kill);
      disk.changesLeft.set(Long.MAX_VALUE);
      assertThat(run(kind, true).failure()).isNull();
      assertThat(asTenon(kind)).isEqualTo("10 v" + kill);
      assertThat(table(kind).resolve(Output.SUCCESS)).isEmptyFile();
      Logs.assertVerified(dir.resolve("out"));
    }
  }

  @Test
  void anUnfinishedOutputIsRefusedByItsJob() throws IOException {
    writeInput("old", 3);
    disk.beforeChange =
        () -> {
          if (!asAnyone(Kind.CSV_JOIN).isEmpty()
              && Files.exists(dir.resolve("out/merged/columns.json"))) {
            disk.changesLeft.set(0);
          }
        };
    assertThat(run(Kind.CSV_JOIN, false).failure()).isNotNull();
    for (String path :
        List.of(
            "out", "out/merged", "out/merged/data_block/partition_0000", "out/merged/*/*/*.data")) {
      assertThatThrownBy(() -> Listing.of(storage, dir + "/" + path))
          .hasMessageContaining("the join that writes it (job key");
    }
  }

  @Test
  void aSwapOfDaysThatWasCutShortIsCompletedEvenIfItsInputIsGone() throws IOException {
    writeInput("old", 3);
    run(Kind.DAYS, false);
    writeInput("new", 5);
    disk.beforeChange =
        () -> {
          if (!Files.exists(dir.resolve("out/dt=2024-03-01"))) {
            disk.changesLeft.set(0);
            throw new TenonException(ErrorCode.CONFLICT, "The disk is dead.");
          }
        };
    assertThat(run(Kind.DAYS, false).failure()).isNotNull();
    assertThat(Verification.of(storage, List.of(dir.resolve("out")), List.of()).ok()).isFalse();
    disk.beforeChange = null;
    disk.changesLeft.set(Long.MAX_VALUE);
    Logs.write(
        dir.resolve("l.csv"), Files.readString(dir.resolve("l.csv")).replaceAll(".*03-01.*\n", ""));
    assertThat(run(Kind.DAYS, false).failure()).isNull();
    assertThat(asTenon(Kind.DAYS)).isEqualTo("10 new");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET_JOIN", "DAYS"})
  void theFilesOfOthersOutliveASwap(Kind kind) throws IOException {
    writeInput("old", 3);
    run(kind, false);
    Path notes = dir.resolve(kind == Kind.DAYS ? "out/dt=2024-03-01/_notes" : "out/merged/_notes");
    Logs.write(notes, "mine");
    writeInput("new", 5);
    assertThat(run(kind, true).failure()).isNull();
    assertThat(notes).hasContent("mine");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET_JOIN", "CSV_JOIN", "BUILD"})
  void ofTwoEqualJobsTheSlowerTakesTheOthersResult(Kind kind) throws IOException {
    writeInput("old", 3);
    AtomicBoolean overtaken = new AtomicBoolean();
    WholeOutputTest other = new WholeOutputTest();
    other.dir = dir;
    disk.beforeChange =
        () -> {
          // Its first scan is about to stage a file.
          if (hasAttempt() && !overtaken.getAndSet(true)) {
            assertThat(other.run(kind, false).failure()).isNull();
          }
        };
    JobView slower = run(kind, false);
    assertThat(overtaken).isTrue();
    assertThat(slower.failure()).isNull();
    assertThat(asTenon(kind)).isEqualTo("6 old");
  }

  private boolean hasAttempt() {
    try (Stream<Path> all = Files.walk(dir)) {
      return all.anyMatch(path -> path.getFileName().toString().startsWith("attempt-"));
    } catch (IOException | UncheckedIOException changing) {
      return false;
    }
  }
}
