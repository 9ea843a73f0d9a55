package dev.tenon.formats.parquet;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Nested;
import dev.tenon.formats.batch.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a column has on the way down to its leaves. Each stands for a row of the field
 * in hand, or for a null or an empty list further out.
 */
final class Levels {
  final int size;

  /**
   * Each entry's row, or {@link Vector#NULL} if it has ended. It is null if they are all rows in
   * order.
   */
  private final int @Nullable [] rows;

  /** They are null outside lists. */
  private final int @Nullable [] repetitions;

  /**
   * They are null while no entry has ended. An entry that goes on has the level {@link #reached}.
   */
  private final int @Nullable [] definitions;

  private final int reached;

  private Levels(
      int size,
      int @Nullable [] rows,
      int @Nullable [] repetitions,
      int @Nullable [] definitions,
      int reached) {
    this.size = size;
    this.rows = rows;
    this.repetitions = repetitions;
    this.definitions = definitions;
    this.reached = reached;
  }

  /** Hands the values of a batch's columns to the writers of their leaves. */
  static void write(List<Node> nodes, Batch batch, LeafWriter[] leaves) {
    new Levels(batch.size, null, null, null, 0).writeFields(nodes, batch, leaves);
  }

  private void writeFields(List<Node> nodes, Batch fields, LeafWriter[] leaves) {
    for (int at = 0; at < nodes.size(); at++) {
      Node node = nodes.get(at);
      // Once it is compact, its store has just the values of the entries, in their order.
      Vector own = fields.column(at).compact();
      Vector column = rows == null ? own : own.pick(rows);
      if (column.store instanceof Nested nested) {
        Levels inner = into(node, column);
        (nested.starts == null ? inner : inner.items(node, nested.starts))
            .writeFields(node.children(), nested.fields, leaves);
      } else {
        refuseNulls(node, column);
        leaves[node.firstLeaf()].add(this, column, own.present());
      }
    }
  }

  /** Ends the entries at which the field is null. The rows are then entries of its store. */
  private Levels into(Node node, Vector column) {
    int[] picks = column.picks;
    if (picks == null || !column.hasNulls()) {
      return new Levels(size, picks, repetitions, null, node.defined());
    }
    refuseNulls(node, column);
    int[] levels = new int[size];
    define(picks, node.defined(), levels, 0);
    return new Levels(size, picks, repetitions, levels, node.defined());
  }

  private void refuseNulls(Node node, Vector column) {
    if (node.defined() == reached
        && column.hasNulls()
        && IntStream.range(0, size)
            .anyMatch(at -> column.entry(at) < 0 && (rows == null || rows[at] >= 0))) {
      throw badInput(
          "'%s' is null in a row, although the first files promise that it never is.",
          node.column().name());
    }
  }

  /**
   * Puts the entries' levels into an array, where a field with these picks is defined at a level.
   */
  void define(int[] picks, int defined, int[] levels, int from) {
    for (int at = 0; at < size; at++) {
      levels[from + at] = defined + ((reached - defined) & (picks[at] >> 31));
    }
    for (int at = 0; definitions != null && rows != null && at < size; at++) {
      levels[from + at] += (definitions[at] - levels[from + at]) & (rows[at] >> 31);
    }
  }

  /** Gives each item of a list an entry. */
  private Levels items(Node node, int[] starts) {
    int count = 0;
    boolean ends = false;
    for (int at = 0; at < size; at++) {
      int list = rows == null ? at : rows[at];
      int items = list < 0 ? 0 : starts[list + 1] - starts[list];
      count += Math.max(1, items);
      ends |= items == 0;
    }
    // In a compact batch, the lists are mostly in their order and none is null or empty.
    if (!ends && rows == null) {
      return new Levels(count, null, repeats(node, starts), null, reached + 1);
    }
    int[] items = new int[count];
    int[] repeats = new int[count];
    int[] levels = ends ? new int[count] : null;
    Arrays.fill(repeats, node.repeated());
    for (int at = 0, next = 0; at < size; at++) {
      int list = rows == null ? at : rows[at];
      repeats[next] = repetitions == null ? 0 : repetitions[at];
      if (list < 0 || starts[list] == starts[list + 1]) {
        requireNonNull(levels)[next] = list < 0 ? requireNonNull(definitions)[at] : reached;
        items[next++] = Vector.NULL;
      } else {
        for (int item = starts[list]; item < starts[list + 1]; item++) {
          items[next++] = item;
        }
      }
    }
    return new Levels(count, items, repeats, levels, reached + 1);
  }

  private int[] repeats(Node node, int[] starts) {
    int[] repeats = new int[starts[size]];
    Arrays.fill(repeats, node.repeated());
    for (int at = 0; at < size; at++) {
      repeats[starts[at]] = repetitions == null ? 0 : repetitions[at];
    }
    return repeats;
  }

  void copyRepetitions(int[] all, int from) {
    if (repetitions != null) {
      System.arraycopy(repetitions, 0, all, from, size);
    }
  }
}
