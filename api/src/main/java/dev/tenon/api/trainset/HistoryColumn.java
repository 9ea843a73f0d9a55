package dev.tenon.api.trainset;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import dev.tenon.api.Checks;
import dev.tenon.api.Span;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Options;
import dev.tenon.api.spec.WithBuilder;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One column of a history: a figure of one of its input's columns, over a window. */
@WithBuilder
public record HistoryColumn(
    @Option(
            value = COLUMN,
            help = "How many values this column has, or with '*' how many rows there are.")
        @Nullable String count,
    @Option(value = COLUMN, help = "The exact sum of this column.") @Nullable String sum,
    @Option(value = COLUMN, help = "Its least value.") @Nullable String min,
    @Option(value = COLUMN, help = "Its greatest value.") @Nullable String max,
    @Option(value = COLUMN, help = "The mean of its values.") @Nullable String mean,
    @Option(value = COLUMN, help = "Its newest value.") @Nullable String last,
    @Option(choices = "all", traits = REQUIRED, help = "How far back rows count, or all.")
        Span window)
    implements Checked {
  /** One figure must be set on it. */
  public static HistoryColumnBuilder over(Span window) {
    return HistoryColumnBuilder.builder().window(window);
  }

  /** The columns that are named, by their figures. A valid one has one. */
  public Map<String, String> figures() {
    Map<String, String> named = new LinkedHashMap<>();
    for (Declared option : Options.of(HistoryColumn.class).all()) {
      if (option.in(this) instanceof String column) {
        named.put(option.name(), column);
      }
    }
    return named;
  }

  @Override
  public void check(Checks checks) {
    checks.need(
        "",
        figures().size() == 1 && (count != null || !figures().containsValue("*")),
        "A history's column needs a window, and one of count, sum, min, max, mean, last with a"
            + " column; count also takes '*'.");
  }
}
