package dev.tenon.cli;

import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Processes.until;
import static dev.tenon.testing.Logs.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Tokens;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.remote.Keyring;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that take mistakes back, against a tracker in this JVM. */
class UndoCommandsTest {
  @TempDir Path dir;
  private LocalCluster cluster;
  private Path out;

  @BeforeEach
  void start() {
    cluster = new LocalCluster(dir, 64 << 20);
    out = dir.resolve("out");
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private Cli on(Object... arguments) {
    return tenon(List.of(arguments), cluster.server());
  }

  private Path log(String name, String rows) throws IOException {
    return write(dir.resolve(name + ".csv"), "example_id,event_time\n" + rows);
  }

  private Path examples(String last) throws IOException {
    return write(
        dir.resolve("examples.csv"),
        "example_id,event_time,x,y\n"
            + IntStream.range(0, 60)
                .mapToObj(
                    at ->
                        "k"
                            + at
                            + ","
                            + (1_700_000_000 + at * 3600)
                            + ","
                            + at % 7
                            + ","
                            + at % 2
                            + "\n")
                .collect(Collectors.joining())
            + last);
  }

  private List<Object> command(String kind) throws IOException {
    Path rows = dir.resolve("examples.csv");
    Path recipe =
        write(
            dir.resolve("build.yaml"),
            """
            leader: {input: examples.csv, time: event_time, select: [example_id, event_time]}
            add:
              - lookup: {input: examples.csv, key: example_id, select: [x]}
            """);
    return switch (kind) {
      case "join" -> List.of("join", "--leader", rows, "--follower", rows, "--out", out);
      case "parquet" ->
          List.of(
              "join",
              "--leader",
              rows,
              "--follower",
              rows,
              "--merge",
              "--out-format",
              "parquet",
              "--out",
              out);
      case "build" -> List.of("build", recipe, "--out", out);
      case "days" -> List.of("build", recipe, "--each", "1d", "--out", out);
      case "train" ->
          List.of("train", "--input", rows, "--label", "y", "--rounds", 2, "--out", out);
      default -> List.of("aggregate", "--input", rows, "--sum", "x");
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"join", "parquet", "build", "days", "train", "aggregate"})
  void anyJobIsRetriedOnMendedInputAndItsOutputDeleted(String kind) throws IOException {
    examples("k,1700000000,1,1,too,many\n");
    assertThat(on(command(kind)).err()).contains("row 62");
    examples("k,1700000000,1,1\n");
    on("retry", 1).ok();
    assertThat(on("jobs", 1, "--wait", "--json").ok().out())
        .contains(kind.equals("days") ? "\"WRITTEN\"" : "\"rows\":61");
    if (!kind.equals("aggregate")) {
      on("delete", out).ok();
      assertThat(out).doesNotExist();
      assertThat(cluster.services.datasets().list(null, 10).items()).isEmpty();
      assertThat(cluster.services.tracker().blocks(1, null, 10).items()).isEmpty();
      on(command(kind)).ok();
      tenon("delete", out).ok();
      assertThat(out).doesNotExist();
    }
  }

  @Test
  void deleteSparesWhatOthersWroteAndWhatIsInUse() throws IOException {
    examples("");
    on(command("join")).ok();
    Path note = write(out.resolve("leader/notes.txt"), "mine");
    on("delete", dir).failedOnCluster("holds nothing that Tenon has a record of");
    on("feed", "create", "epochs", "--dataset", out.resolve("leader")).ok();
    long reader =
        cluster
            .services
            .tracker()
            .submit(JobRequest.of("unknown", List.of(out + "/follower")))
            .id();
    on("delete", out).failedOnCluster("job " + reader, "the feed epochs", "--force");
    tenon("verify", out).ok();

    assertThat(on("delete", out, "--force").ok().out()).contains("It still holds leader");
    assertThat(Logs.files(out)).containsExactly(note);
    assertThat(out.resolve("_tenon")).doesNotExist();
    assertThat(cluster.services.tracker().job(reader).failure().message()).contains("has deleted");
    assertThat(cluster.services.feeds().show("epochs").state()).isEqualTo(FeedView.State.FAILED);
  }

  @Test
  void publishingLooksAtFormatKeyAndWatermark() throws IOException {
    Stream.of("l", "f").forEach(name -> on("source", "create", name).ok());
    Path first = log("first", "a,100\nb,500\n");
    Path keyless = write(dir.resolve("keyless.csv"), "id,event_time\na,1\n");
    on("source", "publish", "l", first, keyless)
        .refused("lacks the key example_id", "Nothing was published");
    on("source", "publish", "l", first).ok();
    on("source", "publish", "l", write(dir.resolve("a.jsonl"), "{\"example_id\":1}\n"))
        .refused("JSONL", "CSV");
    on("source", "publish", "f", log("clicks", "a,101\nc,500\n")).ok();
    long job =
        cluster.submit(
            JoinSpec.of("source:l", "source:f", out.toString())
                .with("joiner", "STREAM")
                .with("window", 10_000)
                .with("lateness", 0));
    until(() -> assertThat(on("jobs").out()).contains("1 pair, 100.0% matched"));
    tenon("delete", out).refused("unfinished");

    assertThat(on("source", "publish", "l", log("old", "d,50\n")).ok().err())
        .contains("old.csv starts before job 1's watermark", "backfill");
    until(
        () ->
            assertThat(on("jobs", job).out())
                .contains("1 late", "1970-01-01T00:08:20", "To backfill"));
    try (InputStream metrics =
        URI.create(cluster.server().get(1) + "/metrics").toURL().openStream()) {
      assertThat(new String(metrics.readAllBytes(), UTF_8))
          .contains(
              "tenon_join_late_rows{id=\"1\",side=\"leader\"} 1.0",
              "tenon_join_watermark_seconds{id=\"1\",side=\"leader\"} 500.0",
              "tenon_source_publications{source=\"l\"} 2.0");
    }

    on("source", "publish", "l", keyless, "--no-check").ok();
    assertThat(cluster.awaitJob(job, JobView::ended).failure().message()).contains("keyless.csv");
    assertThat(on("source", "withdraw", "l", keyless).ok().out()).contains("Withdrawn: " + keyless);
    on("retry", job).ok();
    Stream.of("l", "f").forEach(name -> on("source", "finish", name).ok());
    assertThat(cluster.report(job).pairs()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "join,'',true",
    "join,leader,false",
    "parquet,'',false",
    "parquet,merged,true",
    "parquet,merged,false"
  })
  void aFeedThatFollowsWaitsForItsJob(String kind, String side, boolean submitted)
      throws IOException {
    examples("");
    if (submitted) {
      on(command(kind)).ok();
      examples("k,1700000000,1,1\n");
      on("workers", "disable", "w").ok();
      on(command(kind), "--overwrite", "--detach").ok();
    }
    on("feed", "create", "early", "--follow", "--dataset", out.resolve(side)).ok();
    if (submitted) {
      on("workers", "enable", "w").ok();
    } else {
      until(() -> assertThat(on("feed", "show", "early").out()).contains("the first blocks in"));
      examples("k,1700000000,1,1\n");
      on(command(kind)).ok();
    }
    until(
        () ->
            assertThat(cluster.services.feeds().show("early"))
                .extracting(FeedView::state, FeedView::rows, FeedView::growing)
                .containsExactly(FeedView.State.OPEN, 61L, false));
  }

  @Test
  void onlyAWholeBackupIsRestoredAndOnlyTheAdminTakesOne() throws IOException {
    examples("");
    on(command("join")).ok();
    Path backup = dir.resolve("backup");
    on("backup", "--out", backup).ok();
    byte[] bytes = Files.readAllBytes(backup);
    Path store = dir.resolve("store");
    tenon(
            "restore",
            Files.write(dir.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 4)),
            "--data-dir",
            store)
        .refused("no whole backup");
    tenon("restore", backup, "--data-dir", store).ok();
    tenon("restore", backup, "--data-dir", store).refused("not empty");
    cluster.keyring = Keyring.of(new Tokens("admin-token-of-some-length", null));
    on("backup", "--out", backup).refused("token");
    assertThat(backup).hasBinaryContent(bytes);
  }
}
