package dev.tenon.cli;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tenon.api.join.Dates;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Each field is the spec's field of that name, and is left out of it where no flag is given. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class JoinOptions {
  @Mixin @JsonUnwrapped InputFlags input = new InputFlags();

  @Option(
      names = "--follower-key",
      split = ",",
      paramLabel = "COLUMN",
      description = "The follower's key, where its name differs.")
  @Nullable List<String> followerKey;

  @Option(
      names = "--follower-time",
      paramLabel = "COLUMN",
      description = "The follower's time, where its name differs.")
  @Nullable String followerTime;

  @Option(
      names = "--key-as",
      split = ",",
      paramLabel = "STEP",
      description =
          "Match keys after these steps: trim, lower, phone:REGION, sha256. COLUMN=STEP is for one"
              + " column.")
  @Nullable List<String> keyAs;

  @Option(
      names = "--follower-key-as",
      split = ",",
      paramLabel = "STEP",
      description = "The follower's steps, where they differ, or none.")
  @Nullable List<String> followerKeyAs;

  @Option(
      names = "--joiner",
      paramLabel = "JOINER",
      description = "exact (default), sort-run, stream or attribution.")
  JoinSpec.@Nullable Joiner joiner;

  @Option(
      names = "--window",
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description =
          "How far apart a pair's times may be (default: 1h for stream, 7d for attribution).")
  @Nullable Long window;

  @Option(
      names = "--lateness",
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description = "On a source: how far a row may lie behind the files before it (default: 1h).")
  @Nullable Long lateness;

  @Option(
      names = "--early",
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description =
          "attribution: how long before its leader row a follower row may be (default: 0).")
  long early;

  final List<List<String>> orKeys = new ArrayList<>();

  @Option(
      names = "--or-key",
      paramLabel = "COLUMNS",
      description =
          "exact and attribution: a key to try when those before it find nothing; repeatable.")
  void orKeys(List<String> given) {
    orKeys.clear();
    given.forEach(columns -> orKeys.add(List.of(columns.split(",", -1))));
  }

  @Option(
      names = "--duplicates",
      paramLabel = "RULE",
      description = "Which follower rows of a key pair: all (default), first, last or error.")
  JoinSpec.@Nullable Duplicates duplicates;

  @Option(
      names = "--max-key-pairs",
      paramLabel = "N",
      description =
          "Refuse a key that repeats on both sides and gives more pairs (default: 10000000).")
  @Nullable Long maxKeyPairs;

  @Option(names = "--merge", description = "Write one record per pair, not two aligned sides.")
  boolean merge;

  @Option(
      names = "--negative-rate",
      paramLabel = "SHARE",
      description = "Keep this share of unmatched leader rows as negatives (default: 0).")
  double negativeRate;

  @Option(
      names = "--mark",
      paramLabel = "NAME",
      description = "The column that says whether a row matched (default: joined).")
  @Nullable String mark;

  @Option(
      names = "--negative-filter",
      paramLabel = "COLUMN=VALUE",
      description = "Only such leader rows become negatives.")
  @Nullable String negativeFilter;

  @Option(
      names = "--observed",
      paramLabel = "FROM..TO",
      description =
          "The times that the follower's log covers, or all. Leader rows whose window reaches"
              + " outside are left out (default: up to its last time, if there are negatives).")
  @Nullable String observed;

  @Option(
      names = "--quiet",
      split = ",",
      paramLabel = "DAY",
      description = "Dates or weekdays on which the follower's log is truly empty.")
  @Nullable List<String> quiet;

  @Option(
      names = "--dates",
      paramLabel = "MOMENT",
      description = "Whether the follower's dates stand for the start or the end of their day.")
  @Nullable Dates dates;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Keep the leader rows from this time on, in --zone.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Keep the leader rows before this time.")
  @Nullable String to;

  @Option(
      names = "--require",
      paramLabel = "SQL",
      description = "Fail unless the report meets this, as in 'pairs > 1000'; repeatable.")
  @Nullable List<String> require;

  @Option(
      names = "--weight-column",
      arity = "0..1",
      fallbackValue = "weight",
      paramLabel = "NAME",
      description =
          "Write the weight that undoes the sampling of negatives (default name: weight).")
  @Nullable String weightColumn;

  @Option(
      names = "--stats",
      split = ",",
      paramLabel = "COLUMN",
      description = "Count matched and unmatched rows per value of these columns.")
  @Nullable List<String> stats;

  @Option(names = "--seed", paramLabel = "N", description = "Chooses the negatives (default: 0).")
  long seed;

  @Option(
      names = "--out-format",
      paramLabel = "FORMAT",
      description = "The blocks': parquet, jsonl, csv or tfrecord (default: each side's own).")
  @Nullable Format outFormat;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "Split the output by key into so many partitions (default: the input's folders, else the"
              + " leader's order).")
  int partitions;

  @Option(
      names = "--block-rows",
      paramLabel = "N",
      description = "Rows in a block (default: 4096, and 1000000 for Parquet).")
  @Nullable Integer blockRows;

  @Option(
      names = "--block-bytes",
      converter = Units.Size.class,
      paramLabel = "SIZE",
      description = "Close a block once a data file has this size (default: 64m).")
  @Nullable Long blockBytes;

  @Option(
      names = "--block-interval",
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description = "On a source: close a part-filled block after this long (default: never).")
  long blockInterval;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "What block names start with (default: joined).")
  @Nullable String name;

  @Option(names = "--overwrite", description = "Replace the join that --out holds.")
  boolean overwrite;

  @Mixin @JsonUnwrapped PartyOptions party = new PartyOptions();

  static JoinSpec.Joiner joiner(String text) {
    return Stream.of(JoinSpec.Joiner.values())
        .filter(joiner -> joiner.name().equalsIgnoreCase(text.replace('-', '_')))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'" + text + "' is not exact, sort-run, stream or attribution"));
  }
}
