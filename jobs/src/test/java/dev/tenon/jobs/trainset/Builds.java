package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Composed;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Runs builds over files in one folder, and reads what they wrote. */
final class Builds implements AutoCloseable {
  final Path dir;
  private final JobRunner runner;

  /** The output of the latest build. */
  Path out;

  Builds(Path dir, Movement movement, long memory) {
    this(dir, new BuildJob(movement, Storage::new), memory);
  }

  Builds(Path dir, JobType job, long memory) {
    this.dir = dir;
    runner = new JobRunner(job, dir, 2, memory);
  }

  Builds(Path dir) {
    this(dir, Movement.USUAL, 64 << 20);
  }

  /**
   * The build is JSON with single quotes and without its outer braces. It gets a new output unless
   * it names one.
   */
  Json spec(String fields) {
    Json given = Json.parse("{" + fields.replace('\'', '"').replace('`', '\'') + "}", Json.class);
    Json spec =
        Specs.withPaths(
            BuildSpec.TYPE,
            Json.of(Map.of("out", "out-" + UUID.randomUUID())).with(given),
            path -> dir.resolve(path).toString());
    out = Path.of(spec.as(JsonNode.class).path("out").asText());
    return spec;
  }

  JobView run(String fields) {
    return runner.run(JobRequest.of(BuildSpec.TYPE, spec(fields)));
  }

  /** Of a build that must succeed, verify, and put each row in one count. */
  BuildReport ok(String fields) throws IOException {
    JobView job = run(fields);
    assertThat(job.failure()).isNull();
    BuildReport report = job.result().as(BuildReport.class).withStages(List.of());
    if (report.rows() > 0) {
      Logs.assertVerified(out);
    }
    BuildReport.Leader leader = report.leader();
    assertThat(leader.rows())
        .isEqualTo(
            leader.written()
                + leader.thinned()
                + leader.censored()
                + leader.filtered()
                + leader.invalid());
    assertThat(rows()).hasSizeGreaterThanOrEqualTo((int) report.rows());
    return report;
  }

  String refused(String fields) {
    JobView job = run(fields);
    assertThat(job.failure()).as("%s", job.result()).isNotNull();
    assertThat(job.failure().code())
        .as(job.failure().message())
        .isIn(ErrorCode.BAD_INPUT, ErrorCode.CONFLICT, ErrorCode.UNMET);
    return job.failure().message();
  }

  List<InputFile> files() throws IOException {
    return Listing.under(Storage.anywhere(), out);
  }

  /** Of the latest output, as JSON with single quotes. */
  List<String> rows() throws IOException {
    List<String> found = new ArrayList<>();
    for (InputFile file : files()) {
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

  /** Writes rows whose values are texts, longs, doubles or null. */
  void write(String name, Format format, List<Column> columns, List<Map<String, Object>> rows)
      throws IOException {
    RowFormat target = Formats.of(format);
    Path path = dir.resolve(name);
    Files.createDirectories(path.getParent());
    Files.deleteIfExists(path);
    try (DataFile file = new DataFile(Storage.anywhere())) {
      file.open(path, new DataFile.Form(target, columns, Compression.NONE));
      for (Map<String, Object> row : rows) {
        List<Object> values = columns.stream().map(column -> row.get(column.name())).toList();
        if (target instanceof RecordFormat records) {
          RecordFormat.RecordBuilder record = records.recordBuilder();
          Bytes bytes = new Bytes();
          records.valueWriter(columns).append(values, record.begin(bytes));
          record.end(bytes);
          file.write(bytes);
        } else {
          file.write(new Composed(ColumnsBuilder.row(columns, values)), 0, 1);
        }
      }
      file.finish();
    }
  }

  void write(String name, String text) throws IOException {
    Logs.write(dir.resolve(name), text);
  }

  @Override
  public void close() {
    runner.close();
  }
}
