package dev.tenon.cli;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Each field is the spec's field of that name, and is left out of it where no flag is given. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class JoinOptions {
  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLUMN",
      description = "The key; several columns make a composite one (default: example_id).")
  @Nullable List<String> key;

  @Option(
      names = "--follower-key",
      split = ",",
      paramLabel = "COLUMN",
      description = "The follower's key, where its name differs.")
  @Nullable List<String> followerKey;

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description = "The event time (default: event_time).")
  @Nullable String time;

  @Option(
      names = "--follower-time",
      paramLabel = "COLUMN",
      description = "The follower's time, where its name differs.")
  @Nullable String followerTime;

  @Option(names = "--joiner", paramLabel = "JOINER", description = "exact (default).")
  JoinSpec.@Nullable Joiner joiner;

  @Option(
      names = "--duplicates",
      paramLabel = "RULE",
      description = "Which follower rows of a key pair: all (default), first, last or error.")
  JoinSpec.@Nullable Duplicates duplicates;

  @Option(names = "--merge", description = "Write one record per pair, not two aligned sides.")
  boolean merge;

  @Option(
      names = "--negative-rate",
      paramLabel = "SHARE",
      description = "Keep this share of unmatched leader rows as negatives (default: 0).")
  double negativeRate;

  @Option(names = "--seed", paramLabel = "N", description = "Chooses the negatives (default: 0).")
  long seed;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "The input's: tfrecord or csv (default: by content).")
  @Nullable Format format;

  @Option(
      names = "--out-format",
      paramLabel = "FORMAT",
      description = "The blocks': tfrecord or csv (default: each side's own).")
  @Nullable Format outFormat;

  @Option(
      names = "--compression",
      paramLabel = "KIND",
      description = "The blocks': none (default), gzip or zlib.")
  @Nullable Compression compression;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "How many partitions (default: the input's folders, else by its size).")
  int partitions;

  @Option(
      names = "--block-rows",
      paramLabel = "N",
      description = "Rows in a block (default: 4096).")
  @Nullable Integer blockRows;

  @Option(
      names = "--block-bytes",
      converter = Units.Size.class,
      paramLabel = "SIZE",
      description = "Close a block once a data file has this size (default: 64m).")
  @Nullable Long blockBytes;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "What block names start with (default: joined).")
  @Nullable String name;

  @Option(
      names = "--memory",
      converter = Units.Size.class,
      paramLabel = "SIZE",
      description = "Memory per process, beyond which keys spill (default: half the heap).")
  long memory;

  @Option(names = "--skip-invalid", description = "Count rows that cannot be used, and go on.")
  boolean skipInvalid;

  @Option(names = "--overwrite", description = "Replace the join that --out holds.")
  boolean overwrite;
}
