package dev.tenon.cli;

import static dev.tenon.cli.Cli.files;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Cli.write;
import static dev.tenon.cli.Cli.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.join.plan.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing good is deleted before what replaces it is known to be good. */
class OverwriteTest {
  @TempDir Path dir;
  private Path log;
  private Path bad;
  private Path out;

  @BeforeEach
  void writeInput() throws IOException {
    log = writeLog(dir.resolve("log.csv"), 100, 1);
    bad = write(dir.resolve("bad.csv"), Files.readString(log) + "k1,1700000000,1,2\n");
    out = dir.resolve("out");
  }

  private void assertHolds(JoinReport report) throws IOException {
    tenon("verify", out).ok();
    assertThat(Json.parse(Files.readString(out.resolve("report.json")), JoinReport.class))
        .isEqualTo(report);
  }

  @Test
  void theOldOutputOutlastsEveryRefusalOfTheNewInput() throws IOException {
    JoinReport first = join(log, log, out, "--block-rows", 50).report();
    Path repeats = write(dir.resolve("repeats.csv"), "example_id\na\nb\nb\n");
    join(log, bad, out, "--overwrite").refused("bad.csv, row 102");
    join(log, log, out, "--overwrite", "--joiner", "sort-run").refused("out of order");
    join(repeats, log, out, "--overwrite", "--duplicates", "error").refused("repeats the key");
    join(repeats, repeats, out, "--overwrite", "--max-key-pairs", 3).refused("--max-key-pairs");
    join(
            log,
            write(dir.resolve("none.csv"), "example_id,x\na\n"),
            out,
            "--overwrite",
            "--skip-invalid")
        .refused("Every row");
    assertHolds(first);
    join(repeats, log, out).refused("pass --overwrite");
    assertThat(join(log, log, out, "--block-rows", 50).report()).isEqualTo(first);

    assertHolds(join(repeats, repeats, out, "--overwrite").report());
    assertThat(out.resolve("_tenon").toFile().list())
        .as("a manifest, a claim and one run")
        .hasSize(3);
  }

  @Test
  void aJoinOverASourceChecksWhatIsPublishedBeforeItDeletes() throws IOException {
    JoinReport first = join(log, log, out).report();
    try (LocalCluster cluster = new LocalCluster(dir, 1 << 24)) {
      for (String name : List.of("bad", "good")) {
        cluster.sources.create(SourceSpec.of(name, 1));
        cluster.sources.publish(name, Publication.of(log, 0), false);
        cluster.sources.publish(
            name,
            Publication.of(name.equals("bad") ? bad : writeLog(dir.resolve("more.csv"), 5, 1), 0),
            false);
        cluster.sources.finish(name, null);
      }
      join("source:bad", log, out, "--overwrite", cluster.server())
          .failedOnCluster("bad.csv, row 102");
      join("source:good", log, out, "--overwrite", "--duplicates", "error", cluster.server())
          .failedOnCluster("repeats the key");
      assertHolds(first);
      assertThat(join("source:good", log, out, "--overwrite", cluster.server()).report().pairs())
          .isEqualTo(105);
      tenon("verify", out).ok();
    }
  }

  @Test
  void neitherPartyDeletesUntilBothHaveCheckedTheirInput() throws Exception {
    Parties parties = new Parties(out);
    Future<Cli> leader = parties.start(Side.LEADER, log, "--block-rows", 10);
    Parties.end(parties.start(Side.FOLLOWER, log, "--block-rows", 10)).ok();
    Parties.end(leader).ok();

    Path fewer = writeLog(dir.resolve("fewer.csv"), 30, 2);
    leader = parties.start(Side.LEADER, fewer, "--overwrite");
    Processes.until(
        () ->
            assertThat(out.resolve("leader/_tenon"))
                .isDirectoryRecursivelyContaining("glob:**/replacing"));
    Parties.end(parties.start(Side.FOLLOWER, bad, "--overwrite")).refused("bad.csv, row 102");
    assertThat(Parties.end(leader).err()).contains("The peer has ended the join");
    assertThat(tenon("verify", out).ok().out()).contains("100 rows");

    leader = parties.start(Side.LEADER, fewer, "--overwrite");
    Parties.end(parties.start(Side.FOLLOWER, log, "--overwrite")).ok();
    Parties.end(leader).ok();
    join(fewer, log, dir.resolve("alone")).ok();
    parties.assertSameAs(dir.resolve("alone"));
  }

  @Test
  void aJoinNeverReadsTheOutputThatItWouldDelete() throws IOException {
    JoinReport first = join(log, log, out).report();
    Path block = files(out.resolve("leader")).get(0);
    Path links = Files.createDirectory(dir.resolve("links"));
    Files.createSymbolicLink(links.resolve("a.csv"), block);
    Path door = Files.createSymbolicLink(dir.resolve("door"), out);
    for (Object input :
        List.of(dir + "/o*/leader/data_block/*/*.data", links, dir + "/d*/leader/**.data")) {
      join(input, log, out, "--overwrite").refused("is part of the output");
      join(log, input, door, "--overwrite").refused("is part of the output");
    }
    assertHolds(first);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCancelledOverwriteIsNotRetriedOverANewerJoin(boolean newerOnCluster) throws IOException {
    join(log, log, out).ok();
    try (LocalCluster cluster = new LocalCluster(dir, 1 << 24)) {
      Tracker tracker = cluster.services.tracker();
      cluster.sources.create(SourceSpec.of("late", 1));
      long waiting =
          cluster.submit(
              JoinSpec.of("source:late", log.toString(), out.toString()).with("overwrite", true));
      cluster.awaitIdle(waiting);
      tracker.cancel(waiting);
      tracker.setMode("w", WorkerView.Mode.DISABLED);
      long unplanned =
          cluster.submit(
              JoinSpec.of(log.toString(), log.toString(), out.toString()).with("overwrite", true));
      long cancelled = tracker.cancel(unplanned).endedAt();
      tracker.setMode("w", WorkerView.Mode.ENABLED);
      // Jobs that were submitted within a tick of a file's time have no order.
      Processes.until(
          () -> assertThat(cluster.services.dispatch().now()).isGreaterThan(cancelled + 200));

      JoinReport newer =
          join(
                  log,
                  log,
                  out,
                  "--overwrite",
                  "--merge",
                  newerOnCluster ? cluster.server() : List.of())
              .report();
      cluster.sources.publish("late", Publication.of(log, 0), false);
      cluster.sources.finish("late", null);
      for (long id : List.of(waiting, unplanned)) {
        tracker.retry(id);
        assertThat(cluster.awaitJob(id, running -> false).failure().code())
            .isEqualTo(ErrorCode.CONFLICT);
      }
      assertHolds(newer);
    }
  }

  @Test
  void withNoNewerJoinItIs() throws IOException {
    join(log, log, out).ok();
    try (LocalCluster cluster = new LocalCluster(dir, 1 << 24)) {
      Tracker tracker = cluster.services.tracker();
      Processes.until(() -> tracker.setMode("w", WorkerView.Mode.DISABLED));
      long id =
          cluster.submit(
              JoinSpec.of(log.toString(), log.toString(), out.toString())
                  .with("overwrite", true)
                  .with("merge", true));
      tracker.cancel(id);
      tracker.setMode("w", WorkerView.Mode.ENABLED);
      tracker.retry(id);
      assertHolds(cluster.report(id));
    }
  }

  @Test
  void whatWasReplacedNamesTheJobThatDidIt() throws IOException {
    try (LocalCluster cluster = new LocalCluster(dir, 1 << 24)) {
      List<String> server = cluster.server();
      join(log, log, out, server).ok();
      tenon("feed", "create", "f", "--dataset", out.resolve("leader"), server).ok();
      join(log, bad, out, "--overwrite", server).failedOnCluster("bad.csv");
      assertThat(cluster.services.datasets().at(out.toString()).job()).isOne();
      assertThat(tenon("jobs", server).ok().out() + tenon("feed", "show", "f", server).ok().out())
          .doesNotContain("replaced");
      join(log, log, out, "--overwrite", "--merge", server).ok();
      assertThat(tenon("jobs", 1, server).ok().out()).contains("job 3 has replaced its output");
      assertThat(tenon("feed", "show", "f", server).out()).contains("Job 3 has replaced its files");
      assertThat(cluster.services.datasets().show(1).replacedBy()).isEqualTo(3);
    }
  }

  private Cli train(Path input, Object... options) {
    return tenon(
        "train",
        "--json",
        "--input",
        input,
        "--label",
        "y",
        "--rounds",
        2,
        "--out",
        dir.resolve("model"),
        List.of(options));
  }

  private Cli score(Object input, Object... options) {
    return tenon(
        "score",
        "--json",
        "--input",
        input,
        "--model",
        dir.resolve("model"),
        "--out",
        out,
        List.of(options));
  }

  private Path labelled(String name, int rows) throws IOException {
    return write(
        dir.resolve(name),
        IntStream.range(0, rows)
            .mapToObj(row -> "k" + row + "," + row % 7 + "," + row % 2 + "\n")
            .collect(Collectors.joining("", "example_id,x,y\n", "")));
  }

  @Test
  void aModelOutlastsBadInputAndAnOlderJob() throws IOException {
    Path good = labelled("good.csv", 50);
    Path model = dir.resolve("model/model.json");
    try (LocalCluster cluster = new LocalCluster(dir, 1 << 24)) {
      train(good, cluster.server()).ok();
      String first = Files.readString(model);
      Path broken = write(dir.resolve("broken.csv"), Files.readString(good) + "k,1,maybe\n");
      train(broken, "--overwrite", cluster.server()).failedOnCluster("a label is 0 or 1");
      assertThat(model).hasContent(first);

      train(labelled("more.csv", 80), "--overwrite", cluster.server()).ok();
      String newer = Files.readString(model);
      assertThat(cluster.services.tracker().job(1).replacedBy()).isEqualTo(3);
      cluster.services.tracker().retry(2);
      assertThat(cluster.awaitJob(2, running -> false).failure().message())
          .contains("taken over by a later job");
      assertThat(model).hasContent(newer);
    }
  }

  @Test
  void scoresAreFoundDoneOutlastBadInputAndAreReplacedWhole() throws IOException {
    train(labelled("good.csv", 50)).ok();
    for (int file = 0; file < 4; file++) {
      labelled("four/" + file + ".csv", 10);
    }
    Path broken = write(dir.resolve("broken.csv"), "example_id,x\na,1\nb,many\n");
    score(broken).refused("must be a number");
    assertThat(files(out)).isEmpty();
    String first = score(dir.resolve("four")).ok().out();
    FileTime written = Files.getLastModifiedTime(files(out).get(0));
    assertThat(score(dir.resolve("four")).ok().out()).isEqualTo(first).contains("\"rows\":40");

    score(dir.resolve("good.csv")).refused("another model, key or input", "--overwrite");
    score(broken, "--overwrite").refused("must be a number");
    score(out + "/*.csv", "--overwrite").refused("is part of the output");
    assertThat(files(out)).hasSize(4);
    assertThat(Files.getLastModifiedTime(files(out).get(0))).isEqualTo(written);

    Files.delete(files(out).get(2));
    score(dir.resolve("four")).ok();
    assertThat(Cli.rows(out)).hasSize(40);
    score(dir.resolve("good.csv"), "--overwrite").ok();
    assertThat(Cli.rows(out)).hasSize(50);
  }
}
