package dev.tenon.formats.tfrecord;

/** A cursor over the fields of one protobuf message, in place. */
final class Wire {
  /** The tag of field 1, 2 or 3 when it is length-delimited. */
  static final int FIELD_1 = 0x0a;

  static final int FIELD_2 = 0x12;
  static final int FIELD_3 = 0x1a;

  /** The tag of field 1 when it is a varint. */
  static final int VARINT_1 = 0x08;

  byte[] bytes = new byte[0];
  int tag;

  /** The current field's content lies from here to {@link #position}. */
  int from;

  int position;
  private int limit;

  /** The bytes are no protobuf message. */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  void reset(byte[] bytes, int from, int limit) {
    if (this.bytes != bytes) {
      this.bytes = bytes;
    }
    this.position = from;
    this.limit = limit;
  }

  /** Moves into the field that another cursor is on. */
  void enter(Wire outer) {
    reset(outer.bytes, outer.from, outer.position);
  }

  boolean more() {
    return position < limit;
  }

  boolean next() {
    if (position >= limit) {
      return false;
    }
    // Nearly every field of an Example has a one-byte tag and a one-byte length.
    int first = bytes[position];
    if ((first & 0x87) == 2 && position + 1 < limit && bytes[position + 1] >= 0) {
      tag = first;
      from = position + 2;
      position = from + bytes[position + 1];
      if (position > limit || first < 8) {
        throw new Malformed();
      }
    } else {
      nextOfAnyForm();
    }
    return true;
  }

  private void nextOfAnyForm() {
    tag = (int) varint();
    long length =
        switch (tag & 7) {
          case 0 -> 0;
          case 1 -> 8;
          case 2 -> varint();
          case 5 -> 4;
          default -> -1;
        };
    if (tag >>> 3 == 0 || length < 0 || length > limit - position) {
      throw new Malformed();
    }
    from = position;
    position += (int) length;
    if ((tag & 7) == 0) {
      varint();
    }
  }

  long varint() {
    long value = 0;
    for (int shift = 0, at = position; shift < 70 && at < limit; shift += 7) {
      byte part = bytes[at++];
      value |= (part & 0x7fL) << shift;
      if (part >= 0) {
        position = at;
        return value;
      }
    }
    throw new Malformed();
  }
}
