package dev.tenon.engine.scan;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds each file of an input to the columns and types that the input needs. */
record FileCheck(Side side, InputOptions options, List<String> wanted) {
  /** The columns that the input must have, each with the flag that names it. */
  Map<String, String> needed() {
    Map<String, String> needed = new LinkedHashMap<>();
    options.key().forEach(column -> needed.put(column, side.flag("key")));
    options.keys().stream()
        .flatMap(List::stream)
        .forEach(column -> needed.putIfAbsent(column, "--or-key"));
    InputOptions.TimeUse timeUse = options.time().use();
    if (timeUse == InputOptions.TimeUse.NAMED || timeUse == InputOptions.TimeUse.REQUIRED) {
      needed.putIfAbsent(options.time().column(), side.flag("time"));
    }
    if (options.negativeFilter() != null) {
      needed.putIfAbsent(options.negativeFilter().column(), "--negative-filter");
    }
    return needed;
  }

  /** Refuses a file that lacks a column, or that does not fit the shape of its side. */
  void check(Rows rows, @Nullable Shape shape) {
    RowFormat format = rows.format();
    if (format != null && shape != null && format.name() != shape.format()) {
      throw badInput(
          "%s is %s, but the %s's first file is %s; keep one format on a side.",
          rows.file(), format.name(), side.word(), shape.format());
    }
    if (format != null && format.hasSchema()) {
      needed()
          .forEach(
              (column, flag) -> {
                if (!rows.has(wanted.indexOf(column))) {
                  throw ColumnNames.refusal(rows.file().toString(), column, rows.names(), flag);
                }
              });
    }
    if (format != null && format.isColumnar() && shape != null) {
      rows.schema().forEach(column -> checkFits(rows, column, shape));
    }
  }

  /** Only a source's later file can fail this, since the shape of finished files holds them all. */
  private void checkFits(Rows rows, Column column, Shape shape) {
    InputSpec spec = options.spec();
    Column known = Column.find(shape.columns(), column.name()).orElse(null);
    boolean fits =
        known == null
            ? !spec.select().isEmpty() || spec.drop().contains(column.name())
            : spec.types().keySet().stream()
                    .anyMatch(path -> Projection.rootOf(List.of(column.name()), path) == 0)
                || (!requireNonNull(rows.format()).unitsDiffer(known, column)
                    && Types.union(
                            known, column, (one, other) -> new Column(one.name(), Column.Type.NONE))
                        .sameType(known));
    if (!fits) {
      throw badInput(
          "%s has '%s' as %.200s, which does not fit the columns and types that the source's first"
              + " file set; leave it out with --select, or settle it with --type.",
          rows.file(), column.name(), Types.name(column));
    }
  }
}
