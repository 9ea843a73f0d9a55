package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.tfrecord.TfRecord;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;

/** Runs {@code tenon} in this JVM, and reads what it wrote. */
record Cli(int status, String out, String err) {
  static Cli tenon(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out), new PrintWriter(err), flat(arguments).toArray(String[]::new));
    return new Cli(status, out.toString(), err.toString());
  }

  static List<String> flat(Object... arguments) {
    return Stream.of(arguments)
        .flatMap(
            argument ->
                argument instanceof List<?> list
                    ? flat(list.toArray()).stream()
                    : Stream.of(argument.toString()))
        .toList();
  }

  static Cli join(Object leader, Object follower, Path out, Object... options) {
    return tenon(
        "join",
        "--json",
        "--leader",
        leader,
        "--follower",
        follower,
        "--out",
        out,
        List.of(options));
  }

  Cli ok() {
    assertThat(status).as("%s%s", err, out).isZero();
    return this;
  }

  JoinReport report() {
    return Json.parse(ok().out, JoinReport.class).withStages(List.of());
  }

  /** One sentence on standard error, and the status of bad input. */
  void refused(String... parts) {
    assertThat(err).contains(parts).hasLineCount(1);
    assertThat(status).isEqualTo(2);
  }

  /** The same from a job on a cluster, which first says its number. */
  void failedOnCluster(String... parts) {
    assertThat(err).contains(parts).hasLineCount(2);
    assertThat(status).isEqualTo(2);
  }

  static List<JsonNode> rows(Path path) {
    return files(path).isEmpty()
        ? List.of()
        : tenon("cat", path)
            .ok()
            .out
            .lines()
            .map(line -> Json.parse(line, JsonNode.class))
            .toList();
  }

  static List<String> column(Path path, String name) {
    return rows(path).stream().map(row -> row.path(name).asText()).toList();
  }

  /** Every file under a path, Tenon's own state aside. */
  static List<Path> files(Path path) {
    try (Stream<Path> all = Files.exists(path) ? Files.walk(path) : Stream.of()) {
      return all.filter(file -> !file.toString().contains("_tenon") && Files.isRegularFile(file))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void assertSameBytes(Path actual, Path expected) {
    assertThat(files(actual).stream().map(actual::relativize).toList())
        .isNotEmpty()
        .isEqualTo(files(expected).stream().map(expected::relativize).toList());
    files(expected)
        .forEach(
            file ->
                assertThat(actual.resolve(expected.relativize(file))).hasSameBinaryContentAs(file));
  }

  static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  /** Writes rows of longs, floats and texts as TFRecord. */
  static Path writeExamples(Path file, List<? extends Map<String, ?>> rows) throws IOException {
    Bytes all = new Bytes();
    for (Map<String, ?> row : rows) {
      Features.Builder features = Features.newBuilder();
      new TreeMap<>(row)
          .forEach(
              (name, value) -> {
                Feature.Builder feature = Feature.newBuilder();
                if (value instanceof Float number) {
                  feature.getFloatListBuilder().addValue(number);
                } else if (value instanceof Number number) {
                  feature.getInt64ListBuilder().addValue(number.longValue());
                } else {
                  feature.getBytesListBuilder().addValue(ByteString.copyFromUtf8(value.toString()));
                }
                features.putFeature(name, feature.build());
              });
      all.put(TfRecord.frame(Example.newBuilder().setFeatures(features).build().toByteArray()));
    }
    Files.createDirectories(file.getParent());
    return Files.write(file, all.copy());
  }

  /** A CSV of {@code example_id,event_time,n} whose keys are the multiples of a step. */
  static Path writeLog(Path file, int rows, int step) throws IOException {
    return write(
        file,
        IntStream.range(0, rows)
            .mapToObj(at -> "k" + (long) at * step + "," + (1_700_000_000 + at) + "," + at + "\n")
            .collect(Collectors.joining("", "example_id,event_time,n\n", "")));
  }

  static Path shared(String path) {
    Path data = Path.of(System.getProperty("tenon.home")).resolveSibling("shared/data");
    assumeTrue(Files.isDirectory(data), "the reference data is absent");
    return data.resolve(path);
  }
}
