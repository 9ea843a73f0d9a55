package dev.tenon.records.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.rows.Column;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The values of one leaf in one row group. It runs the library's decoders over many values at a
 * time, which is several times as fast as the library's own reader of one value at a time.
 */
final class LeafReader {
  private static final int BATCH = 1024;

  private final ColumnDescriptor descriptor;
  private final PageReader pages;
  private final @Nullable String writer;
  private final PrimitiveTypeName stored;
  private final boolean unsigned;
  private final boolean isBytes;
  private final int defined;
  private final @Nullable Dictionary dictionary;

  /** The dictionary's values, packed; and where each starts. */
  private final Bytes entries = new Bytes();

  private int[] entryStarts = {};

  // The batch in hand. A value lies packed in its source, unless it is null.
  private final int[] repetitions = new int[BATCH];
  private final int[] definitions = new int[BATCH];
  private final int[] starts = new int[BATCH];
  private final int[] lengths = new int[BATCH];
  private final Bytes batch = new Bytes();
  private byte[] source = {};
  private int position;
  private int size;

  private Levels repetitionLevels = () -> 0;
  private Levels definitionLevels = () -> 0;
  private @Nullable ValuesReader values;
  private boolean byDictionary;
  private int leftInPage;

  private interface Levels {
    int next() throws IOException;
  }

  /** The writer is what the footer says of the program that wrote the file. */
  LeafReader(Column column, ColumnDescriptor descriptor, PageReader pages, @Nullable String writer)
      throws IOException {
    this.descriptor = descriptor;
    this.pages = pages;
    this.writer = writer;
    stored = descriptor.getPrimitiveType().getPrimitiveTypeName();
    unsigned = column.type() == Column.Type.UINT32;
    isBytes = Packed.isBytes(column);
    defined = descriptor.getMaxDefinitionLevel();
    DictionaryPage page = pages.readDictionaryPage();
    dictionary = page == null ? null : page.getEncoding().initDictionary(descriptor, page);
    if (dictionary != null) {
      packEntries(dictionary);
    }
    fill();
  }

  private void packEntries(Dictionary known) throws IOException {
    entryStarts = new int[known.getMaxId() + 2];
    OutputStream sink = entries.asStream();
    for (int id = 0; id <= known.getMaxId(); id++) {
      switch (stored) {
        case BOOLEAN -> Packed.putNumber(known.decodeToBoolean(id) ? 1 : 0, entries);
        case INT32 -> Packed.putNumber(widened(known.decodeToInt(id)), entries);
        case INT64 -> Packed.putNumber(known.decodeToLong(id), entries);
        case FLOAT -> Packed.putNumber(Float.floatToRawIntBits(known.decodeToFloat(id)), entries);
        case DOUBLE ->
            Packed.putNumber(Double.doubleToRawLongBits(known.decodeToDouble(id)), entries);
        default -> pack(known.decodeToBinary(id), entries, sink);
      }
      entryStarts[id + 1] = entries.length;
    }
  }

  private long widened(int value) {
    return unsigned ? Integer.toUnsignedLong(value) : value;
  }

  /** Bytes that are packed as a number are a short decimal. */
  private void pack(Binary value, Bytes out, OutputStream sink) throws IOException {
    if (isBytes) {
      Packed.putCount(value.length(), out);
      value.writeTo(sink);
    } else {
      Packed.putNumber(
          value.length() == 0 ? 0 : new BigInteger(value.getBytes()).longValueExact(), out);
    }
  }

  /** Of the value in hand; 0 once there is none. */
  int repetition() {
    return position < size ? repetitions[position] : 0;
  }

  int definition() throws EOFException {
    if (position == size) {
      throw new EOFException("a column has fewer values than its rows need");
    }
    return definitions[position];
  }

  /** Appends the value in hand, and moves on. */
  void copy(Bytes out) throws IOException {
    if (definition() == defined) {
      out.putShort(source, starts[position], lengths[position]);
    } else {
      out.put(Packed.NULL);
    }
    skip();
  }

  void skip() throws IOException {
    if (++position == size) {
      fill();
    }
  }

  private void fill() throws IOException {
    position = 0;
    size = 0;
    while (leftInPage == 0) {
      DataPage page = pages.readPage();
      if (page == null) {
        return;
      }
      open(page);
    }
    size = Math.min(BATCH, leftInPage);
    leftInPage -= size;
    if (descriptor.getMaxRepetitionLevel() > 0) {
      read(repetitionLevels, repetitions);
    }
    if (defined > 0) {
      read(definitionLevels, definitions);
    }
    if (byDictionary) {
      readIds(requireNonNull(values));
    } else {
      readValues(requireNonNull(values));
    }
  }

  private void read(Levels levels, int[] into) throws IOException {
    for (int at = 0; at < size; at++) {
      into[at] = levels.next();
    }
  }

  private void readIds(ValuesReader ids) {
    for (int at = 0; at < size; at++) {
      if (definitions[at] == defined) {
        int id = ids.readValueDictionaryId();
        starts[at] = entryStarts[id];
        lengths[at] = entryStarts[id + 1] - entryStarts[id];
      }
    }
    source = entries.array;
  }

  private void readValues(ValuesReader plain) throws IOException {
    OutputStream sink = batch.clear().asStream();
    for (int at = 0; at < size; at++) {
      if (definitions[at] == defined) {
        starts[at] = batch.length;
        switch (stored) {
          case BOOLEAN -> Packed.putNumber(plain.readBoolean() ? 1 : 0, batch);
          case INT32 -> Packed.putNumber(widened(plain.readInteger()), batch);
          case INT64 -> Packed.putNumber(plain.readLong(), batch);
          case FLOAT -> Packed.putNumber(Float.floatToRawIntBits(plain.readFloat()), batch);
          case DOUBLE -> Packed.putNumber(Double.doubleToRawLongBits(plain.readDouble()), batch);
          default -> pack(plain.readBytes(), batch, sink);
        }
        lengths[at] = batch.length - starts[at];
      }
    }
    source = batch.array;
  }

  private void open(DataPage page) throws IOException {
    leftInPage = page.getValueCount();
    if (page instanceof DataPageV1 first) {
      ByteBufferInputStream in = first.getBytes().toInputStream();
      repetitionLevels = levels(first.getRlEncoding(), ValuesType.REPETITION_LEVEL, in);
      definitionLevels = levels(first.getDlEncoding(), ValuesType.DEFINITION_LEVEL, in);
      openValues(first.getValueEncoding(), in);
    } else {
      DataPageV2 second = (DataPageV2) page;
      repetitionLevels = levels(descriptor.getMaxRepetitionLevel(), second.getRepetitionLevels());
      definitionLevels = levels(defined, second.getDefinitionLevels());
      openValues(second.getDataEncoding(), second.getData().toInputStream());
    }
  }

  private Levels levels(Encoding encoding, ValuesType type, ByteBufferInputStream in)
      throws IOException {
    ValuesReader reader = encoding.getValuesReader(descriptor, type);
    reader.initFromPage(leftInPage, in);
    return reader::readInteger;
  }

  private static Levels levels(int greatest, BytesInput bytes) throws IOException {
    return new RunLengthBitPackingHybridDecoder(
            BytesUtils.getWidthFromMaxInt(greatest), bytes.toInputStream())
        ::readInt;
  }

  private void openValues(Encoding encoding, ByteBufferInputStream in) throws IOException {
    ValuesReader before = values;
    byDictionary = encoding.usesDictionary();
    values =
        byDictionary
            ? encoding.getDictionaryBasedValuesReader(descriptor, ValuesType.VALUES, dictionary)
            : encoding.getValuesReader(descriptor, ValuesType.VALUES);
    values.initFromPage(leftInPage, in);
    // Old versions of parquet-java let a page's first text build on the last one of the page
    // before.
    if (values instanceof RequiresPreviousReader next
        && before instanceof RequiresPreviousReader
        && CorruptDeltaByteArrays.requiresSequentialReads(writer, encoding)) {
      next.setPreviousReader(before);
    }
  }
}
