package dev.tenon.cli;

import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.engine.plan.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
          .contains("submitted after this one has written to");
      assertThat(model).hasContent(newer);
    }
  }
}
