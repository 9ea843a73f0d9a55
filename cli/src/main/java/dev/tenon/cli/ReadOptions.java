package dev.tenon.cli;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tenon.api.Json;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * How an input is read, for every command that reads one. Each field is the {@link InputSpec}'s of
 * that name.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class ReadOptions {
  @Option(
      names = "--format",
      order = 700,
      paramLabel = "FORMAT",
      description = "The input's: parquet, jsonl, csv or tfrecord (default: by content).")
  @Nullable Format format;

  @Option(
      names = "--encoding",
      order = 701,
      paramLabel = "NAME",
      description = "Of text input (default: UTF-8).")
  @Nullable String encoding;

  @Option(
      names = "--header",
      order = 702,
      split = ",",
      paramLabel = "NAME",
      description = "For CSV with no header: the columns' names, or none to number them from 1.")
  @Nullable List<String> header;

  @Option(
      names = "--separator",
      order = 703,
      paramLabel = "CHAR",
      description =
          "Between CSV cells (default: a comma, semicolon, tab, pipe or \\001, by content).")
  @Nullable String separator;

  @Option(
      names = "--quote",
      order = 704,
      paramLabel = "KIND",
      description = "none if quotes are plain characters in the CSV (default: double).")
  @Nullable String quote;

  @Option(
      names = "--escape",
      order = 705,
      paramLabel = "KIND",
      description = "backslash if that protects a quote, as in Spark's CSV (default: double).")
  @Nullable String escape;

  @Option(
      names = "--comment",
      order = 706,
      paramLabel = "PREFIX",
      description = "Skip the lines of CSV or JSON lines that start with this, such as '#'.")
  @Nullable String comment;

  @Option(
      names = "--decimal",
      order = 707,
      paramLabel = "MARK",
      description = "point or comma (default: point, and a doubtful number is refused).")
  InputSpec.@Nullable Decimal decimal;

  @Option(
      names = "--clock-change",
      order = 713,
      paramLabel = "WHICH",
      description =
          "earlier or later: the instant of a local time that a clock change repeats or skips.")
  InputSpec.@Nullable ClockChange clockChange;

  @Option(
      names = "--null",
      order = 708,
      paramLabel = "VALUE",
      description = "One more spelling of a null; repeatable.")
  @Nullable List<String> nulls;

  @Option(
      names = "--not-null",
      order = 709,
      paramLabel = "VALUE",
      description = "A key such as NaN or None that is a real key; repeatable.")
  @Nullable List<String> notNulls;

  @Option(
      names = "--type",
      order = 710,
      paramLabel = "COLUMN=TYPE",
      description =
          "text, int, float, double, decimal(P,S), boolean, date or timestamp; repeatable.")
  @Nullable Map<String, String> types;

  @Option(
      names = "--folder-columns",
      order = 711,
      description = "Take folders named name=value as columns of CSV and TFRecord too.")
  @Nullable Boolean folderColumns;

  @Option(
      names = "--time-format",
      order = 712,
      paramLabel = "FORMAT",
      description = "seconds, millis, or a pattern such as 'dd/MM/yyyy HH:mm' (default: by form).")
  @Nullable String timeFormat;

  @Option(
      names = "--zone",
      order = 713,
      paramLabel = "ZONE",
      description = "Of times with no offset (default: UTC).")
  @Nullable String zone;

  @Option(
      names = "--select",
      order = 715,
      split = ",",
      paramLabel = "COLUMN",
      description = "Keep only these columns; a.b is a field of a struct.")
  @Nullable List<String> select;

  @Option(
      names = "--drop",
      order = 716,
      split = ",",
      paramLabel = "COLUMN",
      description = "Leave these columns out.")
  @Nullable List<String> drop;

  @Nullable String excludeKeys;

  @Option(
      names = "--exclude-keys",
      order = 717,
      paramLabel = "PATH",
      description =
          "Leave out the rows that this file lists, by the columns that its header names.")
  void excludeKeys(@Nullable String path) {
    excludeKeys = path == null ? null : Subcommand.absolute(path);
  }

  /** With {@code --where}. */
  @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
  static final class Filtered {
    @Mixin @JsonUnwrapped ReadOptions options = new ReadOptions();

    @Option(
        names = "--where",
        order = 714,
        paramLabel = "SQL",
        description =
            "Keep only the rows for which this holds, such as \"not is_bot and bid > 0\".")
    @Nullable String where;

    InputSpec spec() {
      return Json.of(this).as(InputSpec.class);
    }

    /** Gives a command these options once more, with {@code --follower-} in front. */
    void addAsFollowers(CommandLine.Model.CommandSpec command) {
      for (CommandLine.Model.OptionSpec option :
          CommandLine.Model.CommandSpec.forAnnotatedObject(this).options()) {
        command.addOption(
            option.toBuilder()
                .names("--follower-" + option.longestName().substring(2))
                .hidden(true)
                .build());
      }
    }
  }
}
