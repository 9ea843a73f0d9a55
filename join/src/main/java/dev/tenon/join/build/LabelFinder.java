package dev.tenon.join.build;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.rows.RowFormat;
import java.util.List;

/**
 * Gives a leader row the mark, the earliest of the rows that are credited to it, and their number.
 */
abstract sealed class LabelFinder implements Finder permits LastCredit, AllCredit {
  final Step step;
  final Timeline table;
  final OwnRows own;

  private final Bytes mark = new Bytes();
  private final RowFormat.ValueWriter counts =
      BuildLayout.PACKED.valueWriter(List.of(new Column("", Column.Type.INT64)));

  LabelFinder(Step step, Timeline table, OwnRows own) {
    this.step = step;
    this.table = table;
    this.own = own;
    BuildLayout.PACKED.valueWriter(List.of(Composer.markColumn(""))).append(List.of(1L), mark);
  }

  /** Adds some rows of this table, of which the earliest is at the place. */
  final void credit(Answer answer, int place, int rows) {
    if (answer.rows == 0 || answer.compare(table, place) < 0) {
      answer.take(table, place);
    }
    answer.rows += rows;
  }

  @Override
  public final void write(Answer answer, Bytes out) {
    if (table.last) {
      out.put(mark);
    }
    out.put(answer.value);
    if (table.last && step.count() != null) {
      counts.append(List.of(answer.rows), out);
    }
  }
}
