package dev.tenon.cli;

import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static dev.tenon.cli.ReleaseLogs.START;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Today's commands take up the folders that the release's commands have left. */
@Tag("heavy")
class ReleaseOutputTest {
  @TempDir static Path shared;
  @TempDir Path dir;
  private static Path undisturbed;

  @BeforeAll
  static void joinUndisturbed() throws Exception {
    // The release copies a small file's rows to scratch, and points into a large one.
    ReleaseLogs.csv(shared.resolve("l/0.csv"), ReleaseLogs.leader(1, 600, START, 7200));
    ReleaseLogs.csv(shared.resolve("l/1.csv"), ReleaseLogs.leader(2, 12_000, START, 7200));
    Logs.writeExamples(shared.resolve("f/0"), ReleaseLogs.follower(1, 600, START, 7200));
    Logs.writeExamples(shared.resolve("f/1"), ReleaseLogs.follower(2, 12_000, START, 7200));
    undisturbed = shared.resolve("undisturbed");
    OLD.tenon(join(undisturbed)).ok();
  }

  private static List<String> join(Path out) {
    return join(out, "exact");
  }

  private static List<String> join(Path out, String joiner) {
    return Cli.flat(
        List.of("join", "--leader", shared.resolve("l"), "--follower", shared.resolve("f")),
        List.of("--out", out, "--joiner", joiner, "--negative-rate", 0.2),
        List.of("--partitions", 3, "--block-rows", 200));
  }

  private ReleaseBlocks kill(Path out, BooleanSupplier due) throws Exception {
    try (Processes processes = new Processes(dir)) {
      ReleaseCrash.run(processes, due, join(out));
    }
    assertThat(out.resolve("report.json")).doesNotExist();
    return ReleaseBlocks.in(out);
  }

  @Test
  void aJoinKilledAmongItsBlocksResumes() throws Exception {
    Path out = dir.resolve("out");
    ReleaseBlocks left = kill(out, ReleaseCrash.afterBlock(out.resolve("leader"), 1, 5));
    assertThat(left.written()).isNotEmpty();
    assertThat(out.resolve("leader/data_block/partition_0002")).doesNotExist();
    NEW.tenon(join(out)).ok();
    left.assertFinishedAs(undisturbed);
  }

  @Test
  void aJoinKilledAmongItsKeyFilesResumes() throws Exception {
    Path out = dir.resolve("out");
    ReleaseBlocks left = kill(out, () -> keyFiles(out) == 2);
    assertThat(left.written()).isEmpty();
    NEW.tenon(join(out)).ok();
    left.assertFinishedAs(undisturbed);
  }

  @Test
  void aTimedJoinThatWasKilledStartsAgainUnderTodaysRules() throws Exception {
    Path out = dir.resolve("out");
    try (Processes processes = new Processes(dir)) {
      ReleaseCrash.run(
          processes, ReleaseCrash.afterBlock(out.resolve("leader"), 1, 5), join(out, "stream"));
    }
    JsonNode again = json(NEW.tenon(join(out, "stream"), "--json"));
    assertThat(again.at("/leader/censored").asLong()).isPositive();
    assertThat(again.path("digest"))
        .isEqualTo(json(NEW.tenon(join(dir.resolve("fresh"), "stream"), "--json")).path("digest"));
  }

  private static long keyFiles(Path out) {
    try (Stream<Path> files = Files.walk(out)) {
      return files.filter(file -> file.toString().endsWith(".keys")).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aFinishedJoinIsVerifiedExplainedAndFoundDone() throws Exception {
    Path out = dir.resolve("out");
    OLD.tenon(join(out)).ok();
    ReleaseBlocks left = ReleaseBlocks.in(out);
    assertThat(json(NEW.tenon("verify", "--json", out)).path("digestChecked").asBoolean()).isTrue();
    Object key = ReleaseLogs.leader(1, 600, START, 7200).get(0).get("example_id");
    JsonNode before = json(OLD.tenon("explain", "--json", out, key));
    assertThat(json(NEW.tenon("explain", "--json", out, key)).findValuesAsText("row"))
        .isNotEmpty()
        .isEqualTo(before.findValuesAsText("row"));
    NEW.tenon(join(out)).ok();
    left.assertFinishedAs(undisturbed);
  }

  @Test
  void aModelScoresTheSame() throws Exception {
    Path model = dir.resolve("model");
    OLD.tenon(
            List.of("train", "--input", undisturbed.resolve("leader"), "--out", model),
            List.of("--label", "joined", "--rounds", 3, "--features", "price,ad,note"),
            List.of("--categorical", "ad", "--sparse", "note"),
            List.of("--per-entity", "user", "--entity-features", "price"))
        .ok();
    // With entities that the model has not seen.
    Path input = ReleaseLogs.csv(dir.resolve("new.csv"), ReleaseLogs.leader(3, 15_000, START, 60));
    for (Release release : Release.values()) {
      Path out = dir.resolve(release.name());
      release.tenon("score", "--input", input, "--model", model, "--out", out).ok();
    }
    List<String> released = scores(dir.resolve(OLD.name()));
    assertThat(released).hasSize(15_000);
    assertThat(scores(dir.resolve(NEW.name()))).isEqualTo(released);
  }

  private static List<String> scores(Path out) {
    return Cli.tenon("cat", out.resolve("part-*.csv")).ok().out().lines().toList();
  }

  private static JsonNode json(Cli result) {
    return Json.parse(result.ok().out(), JsonNode.class);
  }
}
