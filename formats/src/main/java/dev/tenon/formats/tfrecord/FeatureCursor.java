package dev.tenon.formats.tfrecord;

import com.google.protobuf.CodedOutputStream;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;

/**
 * Walks the features and feature lists of a framed {@code tf.SequenceExample} in its wire bytes.
 */
final class FeatureCursor {
  private final Wire example = new Wire();
  private final Wire features = new Wire();
  private final Wire entry = new Wire();
  final Slice name = new Slice();

  /** Whether the entry is a feature list. */
  boolean isList;

  void reset(Slice frame) {
    example.reset(
        frame.array, frame.offset + TfRecord.HEADER, frame.offset + frame.length - TfRecord.FOOTER);
    features.reset(frame.array, 0, 0);
  }

  boolean next() {
    while (true) {
      if (features.next()) {
        if (features.tag == Wire.FIELD_1) {
          break;
        }
      } else if (!example.next()) {
        return false;
      } else if (example.tag == Wire.FIELD_1 || example.tag == Wire.FIELD_2) {
        isList = example.tag == Wire.FIELD_2;
        features.enter(example);
      }
    }
    if (!findNameAsUsual()) {
      findName();
    }
    return true;
  }

  /** Nearly every entry is a short name and then a short value, which takes four bytes to tell. */
  private boolean findNameAsUsual() {
    byte[] bytes = features.bytes;
    int from = features.from;
    // The frame's footer makes these reads safe, even in an entry that is empty.
    int length = bytes[from + 1];
    int value = from + 2 + length;
    boolean usual =
        bytes[from] == Wire.FIELD_1
            && length >= 0
            && value + 2 <= features.position
            && bytes[value] == Wire.FIELD_2
            && bytes[value + 1] == features.position - value - 2;
    if (usual) {
      name.set(bytes, from + 2, length);
    }

    return usual;
  }

  private void findName() {
    name.set(features.bytes, 0, 0);
    for (entry.enter(features); entry.next(); ) {
      if (entry.tag == Wire.FIELD_1) {
        name.set(entry.bytes, entry.from, entry.position - entry.from);
      }
    }
  }

  void decode(FeatureValue into) {

    entry.enter(features);
    into.clear();
    while (entry.next()) {
      if (entry.tag == Wire.FIELD_2) {
        into.merge(entry);
      }
    }
  }

  /**
   * Appends this entry with a prefix to its name: a feature as field 1, and a feature list as field
   * 2.
   */
  void copyTo(Bytes out, byte[] prefix) {
    int size = features.position - features.from;
    int tag = isList ? Wire.FIELD_2 : Wire.FIELD_1;
    if (prefix.length == 0) {
      out.put(tag).putVarint(size).put(features.bytes, features.from, size);
      return;
    }
    int nameLength = prefix.length + name.length;
    size = fieldSize(nameLength);
    for (entry.enter(features); entry.next(); ) {
      size += entry.tag == Wire.FIELD_2 ? fieldSize(entry.position - entry.from) : 0;
    }
    out.put(tag).putVarint(size).put(Wire.FIELD_1).putVarint(nameLength).put(prefix).put(name);
    for (entry.enter(features); entry.next(); ) {
      if (entry.tag == Wire.FIELD_2) {
        int length = entry.position - entry.from;
        out.put(Wire.FIELD_2).putVarint(length).put(entry.bytes, entry.from, length);
      }
    }
  }

  private static int fieldSize(int length) {
    return 1 + CodedOutputStream.computeUInt32SizeNoTag(length) + length;
  }
}
