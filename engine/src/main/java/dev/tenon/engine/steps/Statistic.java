package dev.tenon.engine.steps;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Types;
import dev.tenon.storage.bytes.Slice;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Something that a history measures over ranges of places, in which nulls never count. It does not
 * change, so threads share it.
 *
 * @param <S> the state that stands for some rows
 */
abstract sealed class Statistic<S> permits Count, Sum, Extreme {
  final Column column;

  /** A result that its column cannot hold. */
  static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient Column column;
    final int row;

    TooLarge(Column column, int row) {
      super(null, null, false, false);
      this.column = column;
      this.row = row;
    }

    TenonException refusal(Slice key) {
      return badInput(
          "For the key '%.200s', '%s' is too large for %s; give what it sums a wider type, such as"
              + " decimal(38,0) or double.",
          key, column.name(), Types.name(column));
    }
  }

  Statistic(Column column) {
    this.column = column;
  }

  /** The second place is left out. */
  abstract S of(int from, int to);

  /** The rows of the second state come later in an index. */
  abstract S plus(S earlier, S later);

  /** It throws an {@link ArithmeticException} if its column cannot hold it. */
  abstract @Nullable Object result(S state);

  abstract void save(S state, DataOutput out) throws IOException;

  abstract S restore(DataInput in) throws IOException;

  /** Returns the result for each range. */
  Vector over(int[] from, int[] to) {
    ColumnsBuilder results = new ColumnsBuilder(List.of(column));
    for (int row = 0; row < from.length; row++) {
      results.add(Collections.singletonList(checked(of(from[row], to[row]), row)));
    }
    return results.finish().column(0);
  }

  final @Nullable Object checked(S state, int row) {
    try {
      return result(state);
    } catch (ArithmeticException e) {
      throw new TooLarge(column, row);
    }
  }

  final void save(int from, int to, DataOutput out) throws IOException {
    save(of(from, to), out);
  }

  /** Returns, for each place and the end, how many places before it pass a test. */
  static int[] countsBefore(int size, IntPredicate test) {
    int[] counts = new int[size + 1];
    for (int place = 0; place < size; place++) {
      counts[place + 1] = counts[place] + (test.test(place) ? 1 : 0);
    }
    return counts;
  }

  static void putSized(byte[] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] sized(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }
}
