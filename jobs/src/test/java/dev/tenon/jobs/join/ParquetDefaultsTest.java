package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet has other defaults than the row formats, and those can be asked for too. */
class ParquetDefaultsTest {
  private static final String PADDING = "a".repeat(100);

  /** The CLI of a694828 wrote this for a join with no options but its key and format. */
  private static final String RELEASE =
      """
      {"name":"joined","key":["id"],"followerKey":[],"joiner":"EXACT","duplicates":"ALL",
       "merge":true,"negativeRate":0.0,"seed":0,"outFormat":"PARQUET","compression":"NONE",
       "partitions":0,"blockRows":4096,"blockBytes":67108864,"memory":0,"skipInvalid":false,
       "overwrite":false,"lateness":3600000,"early":0,"orKeys":[],"stats":[],"blockInterval":0,
       "encoding":"UTF-8","zone":"UTC","peerWorkers":[],"startTime":0,"endTime":0,
       "maxKeyPairs":10000000}\
      """;

  private static final String PLAIN = "{'compression': 'none', 'blockRows': 4096}";

  @TempDir Path dir;
  private JobRunner runner;
  private Json paths;

  @BeforeEach
  void start() throws IOException {
    runner = new JobRunner(new JoinJob(), dir, 1, 16 << 20);
    for (String side : List.of("l", "f")) {
      Logs.write(
          dir.resolve(side),
          IntStream.range(0, 5000)
              .mapToObj(id -> id + "," + PADDING + id + "\n")
              .collect(Collectors.joining("", "id," + side + "\n", "")));
    }
    paths = Json.of(Map.of("leader", dir + "/l", "follower", dir + "/f", "out", dir + "/out"));
  }

  @AfterEach
  void stop() {
    runner.close();
  }

  private static Json json(String text) {
    return Json.parse(text.replace('\'', '"'), Json.class);
  }

  private Json given(String options) {
    return json("{'key': ['id'], 'merge': true, 'outFormat': 'PARQUET'}")
        .with(paths)
        .with(json(options));
  }

  private JobView run(Json spec) {
    return runner.run(JobRequest.of(JoinSpec.TYPE, spec));
  }

  private void assertWrites(Json spec, int blocks, boolean compressed) throws IOException {
    assertThat(JobRunner.report(run(spec)).blocks()).isEqualTo(blocks);
    Path first =
        Logs.files(dir.resolve("out/merged")).stream()
            .filter(file -> file.toString().endsWith(".parquet"))
            .findFirst()
            .orElseThrow();
    // The statistics hold other values than this one.
    assertThat(Files.readString(first, StandardCharsets.ISO_8859_1).contains(PADDING + "2024"))
        .isEqualTo(!compressed);
  }

  private void storeAsTheRelease() throws IOException {
    Path file = dir.resolve("out/_tenon/join.json");
    ObjectNode manifest = Json.parse(Files.readString(file), ObjectNode.class);
    manifest.set("spec", json(RELEASE).with(paths).as(ObjectNode.class));
    Files.writeString(file, manifest.toString());
  }

  @Test
  void noCompressionAndSmallBlocksHoldWhenTheyAreGiven() throws IOException {
    assertWrites(given(PLAIN), 2, false);
    assertWrites(Json.of(JoinSpec.from(given(PLAIN))), 2, false);
    assertThat(run(given("{'blockRows': 4096}")).failure().message())
        .contains("another --compression");
    assertWrites(Json.of(JoinSpec.from(given("{'overwrite': true}"))), 1, true);
  }

  @Test
  void forARowFormatTheyAreTheDefaults() {
    Json csv = json("{'outFormat': 'CSV'}");
    assertThat(JobRunner.report(run(given(PLAIN).with(csv))).digest())
        .isEqualTo(JobRunner.report(run(given("{}").with(csv))).digest());
  }

  @Test
  void aSpecOfTheReleaseMeansWhatItMeant() throws IOException {
    assertWrites(json(RELEASE).with(paths), 1, true);
    storeAsTheRelease();
    assertWrites(given("{}"), 1, true);
    assertThat(run(given(PLAIN)).failure().message()).contains("another --compression");
  }

  @Test
  void soDoItsFieldsForParquetAlone() throws IOException {
    String options = "{'options': {'parquetCompression': 'NONE', 'parquetBlockRows': 4096}}";
    assertWrites(json(RELEASE).with(paths).with(json(options)), 2, false);
    assertWrites(given(PLAIN), 2, false);
  }

  @Test
  void aJobOverASourceGoesOnAsTheReleaseBeganIt() throws IOException {
    runner.services.sources().create(SourceSpec.of("l", 1));
    runner.services.sources().publish("l", Publication.of(dir.resolve("l"), 0), false);
    paths = paths.with(json("{'leader': 'source:l'}"));
    long job = runner.submit(JobRequest.of(JoinSpec.TYPE, json(RELEASE).with(paths)));
    runner.awaitIdle(job);
    runner.services.tracker().cancel(job);
    storeAsTheRelease();
    runner.services.sources().finish("l", null);
    // The release's Python client sent these values, and they were taken for the defaults.
    assertWrites(given(PLAIN), 1, true);
  }
}
