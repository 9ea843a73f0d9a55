package dev.tenon.cli;

import static dev.tenon.testing.Logs.files;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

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
    // A peer that is slow to start makes the command say that it waits.
    assertThat(err.replaceAll("(?m)^Waiting for the peer .*\\R", ""))
        .contains(parts)
        .hasLineCount(1);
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

  static void assertSameBytes(Path actual, Path expected) {
    assertThat(files(actual).stream().map(actual::relativize).toList())
        .isNotEmpty()
        .isEqualTo(files(expected).stream().map(expected::relativize).toList());
    files(expected)
        .forEach(
            file ->
                assertThat(actual.resolve(expected.relativize(file))).hasSameBinaryContentAs(file));
  }
}
