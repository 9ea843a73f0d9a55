package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Works out a page's least and greatest value in bulk, and shows the library's statistics only
 * those.
 */
final class PageBounds {

  private final PrimitiveType type;
  private final boolean unsigned;
  private final boolean floating;

  /** Whether its texts are in the order of their unsigned bytes. */
  private final boolean bytewise;

  private Statistics<?> statistics;

  PageBounds(PrimitiveType type) {
    this.type = type;
    Column.Type meaning = Schemas.columnOf(type).type();
    unsigned = meaning.isInteger() && !meaning.isSigned();
    floating = meaning.isFloating();
    bytewise =
        type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY || meaning == Column.Type.UUID;
    statistics = Statistics.createStats(type);
  }

  /** Returns the page's statistics, and begins the next page. */
  Statistics<?> finish(long nulls) {
    Statistics<?> done = statistics;
    done.incrementNumNulls(nulls);
    statistics = Statistics.createStats(type);
    return done;
  }

  /** The vector has no nulls. Numbers have no picks either. */
  void add(Vector values) {
    if (values.size > 0 && values.store instanceof Texts texts) {
      add(texts, values);
    } else if (values.size > 0) {
      add(((Numbers) values.store).longs(), values.size);
    }
  }

  private void add(long[] numbers, int count) {
    long least = numbers[0];
    long greatest = least;
    for (int at = 1; at < count; at++) {
      least = Math.min(least, numbers[at]);
      greatest = Math.max(greatest, numbers[at]);
    }
    // The bits of a negative float or of a large unsigned integer sort otherwise, and a NaN is
    // counted.
    boolean single = type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT;
    long infinity =
        single
            ? Float.floatToRawIntBits(Float.POSITIVE_INFINITY)
            : Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
    if (((floating || unsigned) && least < 0) || (floating && greatest > infinity)) {
      for (int at = 0; at < count; at++) {
        show(numbers[at]);
      }
    } else {
      show(least);
      show(greatest);
    }
  }

  private void show(long number) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> statistics.updateStats(number != 0);
      case INT32 -> statistics.updateStats((int) number);
      case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) number));
      case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(number));
      default -> statistics.updateStats(number);
    }
  }

  private void add(Texts texts, Vector values) {
    int[] entries =
        values.picks == null
            ? Vector.range(0, values.size)
            : values.hasDictionary() ? distinct(values.picks, texts.size) : values.picks;
    if (bytewise) {
      TextBounds bounds = new TextBounds(texts, entries);
      show(bounds.least);
      show(bounds.greatest);
      return;
    }
    Slice view = new Slice();
    for (int entry : entries) {
      show(texts.view(entry, view));
    }
  }

  private static int[] distinct(int[] picks, int size) {
    int[] entries = new int[size + 1];
    for (int pick : picks) {
      entries[pick] = 1;
    }
    int count = 0;
    for (int entry = 0; entry < size; entry++) {
      int used = entries[entry];
      entries[count] = entry;
      count += used;
    }
    return Arrays.copyOf(entries, count);
  }

  private void show(Slice text) {
    statistics.updateStats(Binary.fromReusedByteArray(text.array, text.offset, text.length));
  }
}
