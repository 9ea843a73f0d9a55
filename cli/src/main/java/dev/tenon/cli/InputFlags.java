package dev.tenon.cli;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tenon.api.join.Compression;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How rows are read. As in {@link JoinOptions}, each field is the spec's. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class InputFlags {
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

  @Mixin @JsonUnwrapped ReadOptions.Filtered reading = new ReadOptions.Filtered();

  @Option(names = "--skip-invalid", description = "Count rows that cannot be used, and go on.")
  boolean skipInvalid;

  @Option(
      names = "--compression",
      paramLabel = "KIND",
      description =
          "The output's: none, gzip, zstd, zlib, or for Parquet snappy (default: snappy for"
              + " Parquet, else none).")
  @Nullable Compression compression;

  @Option(
      names = "--memory",
      converter = Units.Size.class,
      paramLabel = "SIZE",
      description = "Memory per process, beyond which keys spill (default: half the heap).")
  long memory;
}
