package dev.tenon.formats.tfrecord;

import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import org.jspecify.annotations.Nullable;

/** The kind of a feature, how many values it has, and the last of them. */
final class FeatureValue {
  private final Wire feature = new Wire();
  private final Wire list = new Wire();
  private final Wire packed = new Wire();
  private final Slice bytes = new Slice();
  private final Bytes digits = new Bytes();
  private Column.Type type = Column.Type.NONE;
  private int count;
  private long integer;
  private boolean present;

  void clear() {
    present = false;
    type = Column.Type.NONE;
    count = 0;
  }

  /**
   * Takes in one serialized {@code Feature}. As in protobuf, lists add up and the last kind wins.
   */
  void merge(Wire entry) {
    present = true;
    for (feature.enter(entry); feature.next(); ) {
      Column.Type kind =
          switch (feature.tag) {
            case Wire.FIELD_1 -> Column.Type.TEXT;
            case Wire.FIELD_2 -> Column.Type.FLOAT;
            case Wire.FIELD_3 -> Column.Type.INT64;
            default -> Column.Type.NONE;
          };
      if (kind != Column.Type.NONE) {
        count = kind == type ? count : 0;
        type = kind;
        for (list.enter(feature); list.next(); ) {
          take();
        }
      }
    }
  }

  /** Takes what {@link UsualExample} has found for a run's first row, in these bytes. */
  void set(PlainRun run, int column, byte[] wire) {
    Spans texts = run.texts[column];
    bytes.set(wire, texts.starts[0], texts.ends[0] - texts.starts[0]);
    integer = run.integers[column][0];
    type =
        bytes.length > 0
            ? Column.Type.TEXT
            : integer != Rows.NO_INTEGER ? Column.Type.INT64 : Column.Type.NONE;
    present = type != Column.Type.NONE;
    count = present ? 1 : 0;
  }

  private void take() {
    if (type == Column.Type.TEXT && list.tag == Wire.FIELD_1) {
      bytes.set(list.bytes, list.from, list.position - list.from);
      count++;
    } else if (type == Column.Type.INT64
        && (list.tag == Wire.FIELD_1 || list.tag == Wire.VARINT_1)) {
      for (packed.enter(list); packed.more(); count++) {
        integer = packed.varint();
      }
    } else if (type == Column.Type.FLOAT && list.tag >>> 3 == 1) {
      count += (list.position - list.from) / Float.BYTES;
    }
  }

  Column.Type type() {
    return type;
  }

  long integer() {
    return type == Column.Type.INT64 && count == 1 ? integer : Rows.NO_INTEGER;
  }

  boolean present() {
    return present;
  }

  @Nullable Slice text() {
    if (count == 0) {
      return digits.clear();
    }
    if (count > 1 || type == Column.Type.FLOAT) {
      return null;
    }
    return type == Column.Type.TEXT ? bytes : digits.clear().putDecimal(integer);
  }

  boolean isEmpty() {
    return count == 0;
  }
}
