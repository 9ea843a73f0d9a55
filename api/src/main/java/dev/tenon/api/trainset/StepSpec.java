package dev.tenon.api.trainset;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import dev.tenon.api.Span;
import dev.tenon.api.spec.Group;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One step of a build. */
public sealed interface StepSpec
    permits StepSpec.Lookup, StepSpec.Latest, StepSpec.History, StepSpec.Label {

  TableSpec table();

  StepOptions options();

  LogSpec log();

  enum Repeats {
    FIRST,
    LAST,
    ERROR
  }

  /** Which leader rows a label's row counts for, of those that have it in their window. */
  enum Credit {
    LAST,
    ALL
  }

  /**
   * Adds the one row of a key. It knows no time, so it leaks the future if its table has changed.
   */
  @WithBuilder
  record Lookup(
      @Group(without = "time") TableSpec table,
      @Group StepOptions options,
      @Group(without = {"quiet", "dates"}) LogSpec log,
      @Option(otherwise = "error", help = "Which row of a repeated key is taken.")
          Repeats duplicates)
      implements StepSpec {
    public static LookupBuilder builder(TableSpec table, StepOptions options) {
      return LookupBuilder.builder(SpecReader.with(Lookup.class)).table(table).options(options);
    }
  }

  /** Adds the newest row of a key at the leader row's time. */
  @WithBuilder
  record Latest(
      @Group TableSpec table,
      @Group StepOptions options,
      @Group LogSpec log,
      @Option(help = "Take no row that is older, counted from the leader row's time.")
          @Nullable Span maxAge,
      @Option(
              help =
                  "Leave out rows of the leader row's own time. Default: only over a label's"
                      + " input.")
          @Nullable Boolean strict,
      @Option(help = "How long after its time a row becomes known.") @Nullable Span delay)
      implements StepSpec {
    public static LatestBuilder builder(TableSpec table, StepOptions options) {
      return LatestBuilder.builder(SpecReader.with(Latest.class)).table(table).options(options);
    }
  }

  /**
   * Adds figures over a key's rows before the leader row's time. The columns come in the map's
   * order.
   */
  @WithBuilder
  record History(
      @Group(without = {"select", "drop"}) TableSpec table,
      @Group StepOptions options,
      @Group LogSpec log,
      @Option(
              traits = REQUIRED,
              label = "bought_7d: {count: '*', window: 7d}",
              help = "The columns to add, by name.")
          Map<String, HistoryColumn> columns,
      @Option(help = "How long after its time a row becomes known.") @Nullable Span delay)
      implements StepSpec {
    public static HistoryBuilder builder(
        TableSpec table, StepOptions options, Map<String, HistoryColumn> columns) {
      return HistoryBuilder.builder(SpecReader.with(History.class))
          .table(table)
          .options(options)
          .columns(columns);
    }
  }

  /** Adds whether a key has a row after the leader row's time, and the columns of the earliest. */
  @WithBuilder
  record Label(
      @Group TableSpec table,
      @Group StepOptions options,
      @Group LogSpec log,
      @Option(otherwise = "7d", help = "How long after the leader row a row counts.") Span window,
      @Option(
              value = COLUMN,
              label = "NAME",
              otherwise = "joined",
              help = "The column that says whether any row counts.")
          String mark,
      @Option(value = COLUMN, label = "NAME", help = "Add a column with how many do.")
          @Nullable String count,
      @Option(help = "Which of the leader rows that have a row in their window get it.")
          @Nullable Credit credit,
      @Option(help = "Leave out rows of the leader row's own time.") boolean strict)
      implements StepSpec {
    public static LabelBuilder builder(TableSpec table, StepOptions options) {
      return LabelBuilder.builder(SpecReader.with(Label.class)).table(table).options(options);
    }
  }
}
