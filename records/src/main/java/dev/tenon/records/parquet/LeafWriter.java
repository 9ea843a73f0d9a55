package dev.tenon.records.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * One leaf in one row group. It gathers a page's values in their plain form, and then runs the
 * library's encoder and statistics over all of them, which is several times as fast as the
 * library's own writer of one value at a time.
 */
final class LeafWriter {
  private static final int MOST_DICTIONARY_BYTES = 1 << 20;

  /** A dictionary of more entries is given up if its values repeat too little. */
  private static final int FEW_ENTRIES = 4096;

  private final ColumnDescriptor descriptor;
  private final PrimitiveTypeName stored;
  private final PageWriter pages;
  private final int defined;

  /** Of each value; 0 where each has its length in front. */
  private final int width;

  // The page in hand.
  private final Bytes plain = new Bytes();
  private int[] levels = new int[16];
  private int entries;
  private int values;

  /** Numbers the values; null once the dictionary is given up. */
  private @Nullable BytesTable ids;

  private final Bytes dictionary = new Bytes();
  private final boolean ordered;
  private int dictionarySize;
  private long valuesBefore;

  /** An ordered category has all its values in the dictionary from the start, in their order. */
  LeafWriter(ColumnDescriptor descriptor, PageWriter pages, @Nullable Categories order) {
    this.descriptor = descriptor;
    this.pages = pages;
    stored = descriptor.getPrimitiveType().getPrimitiveTypeName();
    defined = descriptor.getMaxDefinitionLevel();
    width =
        switch (stored) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case INT96 -> 12;
          case FIXED_LEN_BYTE_ARRAY -> descriptor.getPrimitiveType().getTypeLength();
          case BINARY -> 0;
        };
    // Not every reader takes a dictionary of the other types.
    ids =
        stored == PrimitiveTypeName.BOOLEAN || stored == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
            ? null
            : new BytesTable(16, 64);
    ordered = order != null;
    for (String text : order == null ? List.<String>of() : order.values()) {
      Bytes entry = new Bytes().put(new byte[Integer.BYTES]).put(text.getBytes(ISO_8859_1));
      Bytes.INT.set(entry.array, 0, text.length());
      dictionarySize = requireNonNull(ids).add(entry) + 1;
      dictionary.put(entry);
    }
  }

  void addNull(int repetition, int definition) {
    if (entries == levels.length) {
      levels = Arrays.copyOf(levels, entries * 2);
    }
    levels[entries++] = repetition << Short.SIZE | definition;
  }

  /** As it is packed. The low bytes come first, so a narrower type just keeps fewer. */
  void addNumber(long number, int repetition) {
    addNull(repetition, defined);
    values++;
    plain.reserve(Long.BYTES);
    Bytes.LONG.set(plain.array, plain.length, number);
    plain.length += width;
  }

  void addBytes(byte[] bytes, int from, int length, int repetition) {
    addNull(repetition, defined);
    values++;
    if (width == 0) {
      plain.reserve(Integer.BYTES);
      Bytes.INT.set(plain.array, plain.length, length);
      plain.length += Integer.BYTES;
    }
    plain.putShort(bytes, from, length);
  }

  private int sizeAt(int at) {
    return width > 0 ? width : Integer.BYTES + (int) Bytes.INT.get(plain.array, at);
  }

  /** Writes what has been added since the last page, which are so many whole rows. */
  void endPage(int rows) throws IOException {
    Statistics<?> statistics = Statistics.createStats(descriptor.getPrimitiveType());
    statistics.incrementNumNulls(entries - values);
    // Readers take the categories only from a dictionary that a page refers to.
    int[] numbered =
        ids == null || (values == 0 && !(ordered && dictionarySize > 0)) ? null : number(ids);
    measure(statistics, numbered);
    Bytes page = new Bytes();
    putLevels(descriptor.getMaxRepetitionLevel(), Short.SIZE, page);
    putLevels(defined, 0, page);
    if (numbered != null) {
      int bits = BytesUtils.getWidthFromMaxInt(dictionarySize - 1);
      encode(numbered, values, 0, -1, bits, page.put(bits));
    }
    Slice rest =
        numbered != null ? new Slice() : stored == PrimitiveTypeName.BOOLEAN ? bits() : plain;
    pages.writePage(
        BytesInput.concat(
            BytesInput.from(page.array, 0, page.length),
            BytesInput.from(rest.array, 0, rest.length)),
        entries,
        rows,
        statistics,
        Encoding.RLE,
        Encoding.RLE,
        numbered == null ? Encoding.PLAIN : Encoding.RLE_DICTIONARY);
    valuesBefore += values;
    plain.clear();
    entries = 0;
    values = 0;
  }

  /** The page's values by their numbers in the dictionary, or null if that is given up here. */
  private int @Nullable [] number(BytesTable table) {
    int[] numbered = new int[values];
    int bytesBefore = dictionary.length;
    int size = dictionarySize;
    Slice value = new Slice();
    for (int count = 0, at = 0; count < values; count++, at += value.length) {
      value.set(plain.array, at, sizeAt(at));
      numbered[count] = table.add(value);
      if (numbered[count] == size) {
        if (ordered) {
          throw Categories.refusal(descriptor.getPath()[0]);
        }
        size++;
        if (dictionary.put(value).length > MOST_DICTIONARY_BYTES
            || (size > FEW_ENTRIES && size > (valuesBefore + count) * 2 / 3)) {
          dictionary.length = bytesBefore;
          ids = null;
          return null;
        }
      }
    }
    dictionarySize = size;
    return numbered;
  }

  private void measure(Statistics<?> statistics, int @Nullable [] numbered) {
    BitSet seen = new BitSet();
    for (int count = 0, at = 0; count < values; count++, at += sizeAt(at)) {
      switch (stored) {
        case BOOLEAN -> statistics.updateStats(plain.array[at] != 0);
        case INT32 -> statistics.updateStats((int) Bytes.INT.get(plain.array, at));
        case INT64 -> statistics.updateStats((long) Bytes.LONG.get(plain.array, at));
        case FLOAT ->
            statistics.updateStats(Float.intBitsToFloat((int) Bytes.INT.get(plain.array, at)));
        case DOUBLE ->
            statistics.updateStats(Double.longBitsToDouble((long) Bytes.LONG.get(plain.array, at)));
        default -> {
          // Bytes are slow to compare, so each value of a dictionary is shown once.
          if (numbered == null || !seen.get(numbered[count])) {
            seen.set(numbered == null ? 0 : numbered[count]);
            int skipped = width == 0 ? Integer.BYTES : 0;
            statistics.updateStats(
                Binary.fromReusedByteArray(plain.array, at + skipped, sizeAt(at) - skipped));
          }
        }
      }
    }
  }

  private Slice bits() {
    BitSet bits = new BitSet();
    IntStream.range(0, values).filter(at -> plain.array[at] != 0).forEach(bits::set);
    return new Bytes().put(Arrays.copyOf(bits.toByteArray(), (values + Byte.SIZE - 1) / Byte.SIZE));
  }

  /** With their length in front. A level that is always 0 is left out. */
  private void putLevels(int greatest, int shift, Bytes out) throws IOException {
    if (greatest > 0) {
      int start = out.put(new byte[Integer.BYTES]).length;
      encode(levels, entries, shift, 0xffff, BytesUtils.getWidthFromMaxInt(greatest), out);
      Bytes.INT.set(out.array, start - Integer.BYTES, out.length - start);
    }
  }

  private static void encode(int[] numbers, int count, int shift, int mask, int bits, Bytes out)
      throws IOException {
    try (RunLengthBitPackingHybridEncoder encoder =
        new RunLengthBitPackingHybridEncoder(
            bits, 1024, MOST_DICTIONARY_BYTES, HeapByteBufferAllocator.getInstance())) {
      for (int at = 0; at < count; at++) {
        encoder.writeInt((numbers[at] >> shift) & mask);
      }
      encoder.toBytes().writeAllTo(out.asStream());
    }
  }

  /** After the last page. */
  void end() throws IOException {
    if (dictionarySize > 0) {
      pages.writeDictionaryPage(
          new DictionaryPage(
              BytesInput.from(dictionary.array, 0, dictionary.length),
              dictionarySize,
              Encoding.PLAIN));
    }
  }
}
