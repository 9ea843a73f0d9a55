package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.LittleEndianDataOutputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Reads the encodings that few files have, through the library, and one value at a time. */
final class RareValues {
  private final Column column;
  private final ColumnDescriptor leaf;
  private final ValuesReader reader;

  /**
   * Reads a page of so many entries.
   *
   * @param before the reader of the page before, if that had such an encoding
   * @param writer what the footer says of the program that wrote the file
   */
  RareValues(
      Column column,
      ColumnDescriptor leaf,
      Encoding encoding,
      ByteBuffer page,
      int entries,
      @Nullable RareValues before,
      @Nullable String writer)
      throws IOException {
    this.column = column;
    this.leaf = leaf;
    reader = encoding.getValuesReader(leaf, ValuesType.VALUES);
    reader.initFromPage(entries, ByteBufferInputStream.wrap(page));
    // Old versions of parquet-java let a page's first text build on the last one of the page
    // before.
    if (reader instanceof RequiresPreviousReader next
        && before != null
        && before.reader instanceof RequiresPreviousReader
        && CorruptDeltaByteArrays.requiresSequentialReads(writer, encoding)) {
      next.setPreviousReader(before.reader);
    }
  }

  Vector read(int count) throws IOException {
    PrimitiveType type = leaf.getPrimitiveType();
    Bytes plain = new Bytes();
    try (LittleEndianDataOutputStream out = new LittleEndianDataOutputStream(plain.asStream())) {
      for (int at = 0; at < count; at++) {
        switch (type.getPrimitiveTypeName()) {
          case BOOLEAN -> {
            if (at % Byte.SIZE == 0) {
              plain.put(0);
            }
            plain.array[plain.length - 1] |=
                (byte) ((reader.readBoolean() ? 1 : 0) << (at % Byte.SIZE));
          }
          case INT32 -> out.writeInt(reader.readInteger());
          case INT64 -> out.writeLong(reader.readLong());
          case FLOAT -> out.writeInt(Float.floatToRawIntBits(reader.readFloat()));
          case DOUBLE -> out.writeLong(Double.doubleToRawLongBits(reader.readDouble()));
          default -> {
            Binary value = reader.readBytes();
            if (PlainValues.widthOf(type) == 0) {
              out.writeInt(value.length());
            }
            plain.put(value.getBytesUnsafe());
          }
        }
      }
    }
    plain.reserve(Hybrid.SLACK);
    return new PlainValues(column, type, plain.array, 0, plain.length).read(count);
  }
}
