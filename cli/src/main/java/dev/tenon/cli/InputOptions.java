package dev.tenon.cli;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How rows are read. As in {@link JoinOptions}, each field is the spec's. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class InputOptions {
  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLUMN",
      description = "The key; several columns make a composite one (default: example_id).")
  @Nullable List<String> key;

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description = "The event time (default: event_time).")
  @Nullable String time;

  @Option(
      names = "--time-format",
      paramLabel = "FORMAT",
      description = "seconds, millis, or a pattern such as 'dd/MM/yyyy HH:mm' (default: by form).")
  @Nullable String timeFormat;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "Of times with no offset (default: UTC).")
  @Nullable String zone;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "The input's: tfrecord or csv (default: by content).")
  @Nullable Format format;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of CSV input (default: UTF-8).")
  @Nullable String encoding;

  @Option(names = "--skip-invalid", description = "Count rows that cannot be used, and go on.")
  boolean skipInvalid;

  @Option(
      names = "--compression",
      paramLabel = "KIND",
      description = "The output's: none (default), gzip or zlib.")
  @Nullable Compression compression;

  @Option(
      names = "--memory",
      converter = Units.Size.class,
      paramLabel = "SIZE",
      description = "Memory per process, beyond which keys spill (default: half the heap).")
  long memory;
}
