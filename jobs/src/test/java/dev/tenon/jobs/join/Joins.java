package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs small joins on the key {@code id}, and reads what they wrote. */
final class Joins implements AutoCloseable {
  private final Path dir;
  private final JobRunner runner;
  private int number;

  /** The output of the latest join. */
  Path out;

  Joins(Path dir, Movement movement) {
    this.dir = dir;
    runner = new JobRunner(new JoinJob(movement, Storage::new), dir, 2, 64 << 20);
  }

  Joins(Path dir) {
    this(dir, Movement.USUAL);
  }

  /**
   * A side is a path, or the text or bytes of a file. The options are JSON with single quotes, or a
   * map.
   */
  JobView run(Object leader, Object follower, Object options) throws IOException {
    out = dir.resolve("out-" + ++number);
    Json given =
        options instanceof String text
            ? Json.parse("{" + text.replace('\'', '"').replace('`', '\'') + "}", Json.class)
            : Json.of(options);
    Json paths =
        Json.of(
            Map.of(
                "leader",
                file("l", leader),
                "follower",
                file("f", follower),
                "out",
                out.toString(),
                "key",
                List.of("id")));
    JoinSpec spec = JoinSpec.from(paths.with(given));
    out = Path.of(spec.out());
    return runner.run(spec.request());
  }

  private String file(String side, Object content) throws IOException {
    Path file = dir.resolve(side + number);
    return (content instanceof Path path
            ? path
            : content instanceof byte[] bytes
                ? Logs.write(file, bytes)
                : Logs.write(file, content.toString()))
        .toString();
  }

  /** Of a join that must succeed, verify, and put each row in one count. */
  JoinReport ok(Object leader, Object follower, Object options) throws IOException {
    JoinReport report = JobRunner.report(run(leader, follower, options));
    Logs.assertVerified(out);
    for (JoinReport.Counts side : List.of(report.leader(), report.follower())) {
      assertThat(side.rows())
          .isEqualTo(
              side.matched()
                  + side.unmatched()
                  + side.duplicate()
                  + side.late()
                  + side.invalid()
                  + side.censored()
                  + side.filtered());
    }
    return report;
  }

  /** The message of a join that must be refused before its first block. */
  String refused(Object leader, Object follower, Object options) throws IOException {
    JobView job = run(leader, follower, options);
    assertThat(job.failure()).as("%s", job.result()).isNotNull();
    assertThat(job.failure().code()).as(job.failure().message()).isEqualTo(ErrorCode.BAD_INPUT);
    assertThat(Files.exists(out) ? Logs.names(out) : List.<String>of())
        .allMatch(name -> name.startsWith("_tenon"));
    return job.failure().message();
  }

  /** One side's rows in the latest output, as JSON with single quotes. */
  List<String> rows(String side) throws IOException {
    List<String> found = new ArrayList<>();
    for (InputFile file : Listing.under(Storage.anywhere(), out.resolve(side))) {
      try (Rows rows =
          RowFiles.open(
              Storage.anywhere(), file.toPath(), Reading.of(InputSpec.USUAL, List.of()))) {
        while (rows.next()) {
          found.add(Values.json(rows.fields()).replace('"', '\''));
        }
      }
    }
    return found;
  }

  @Override
  public void close() {
    runner.close();
  }
}
