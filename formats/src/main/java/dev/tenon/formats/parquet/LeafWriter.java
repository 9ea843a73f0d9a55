package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Store;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Encodes one leaf of one row group, page by page. Its bytes follow from the values alone. */
final class LeafWriter {
  /** Plain values have so much room before them, so that short levels spare them a copy. */
  private static final int HEAD_ROOM = 16;

  private final ColumnDescriptor leaf;
  private final PrimitiveTypeName stored;
  private final int width;
  private final PageBounds bounds;

  private final OpenPage page;
  private final Bytes plain;

  // The page in hand has so many entries, and so many of them have a value.
  private int entries;
  private int values;

  private final ChunkPages pages;
  private final boolean ordered;

  /** It is null once the values are written plain. */
  private @Nullable LeafDictionary dictionary;

  /** What earlier pages need of a dictionary that has been given up. */
  private Vector lastEntries = Vector.of(new long[0]);

  /** The pages so far need so many entries of the dictionary. */
  private int entriesInUse;

  LeafWriter(
      ColumnDescriptor leaf,
      OpenPage page,
      ChunkPages pages,
      int leaves,
      @Nullable Categories order) {
    this.page = page;
    plain = page.plain.clear().put(new byte[HEAD_ROOM]);
    this.leaf = leaf;
    this.pages = pages;
    stored = leaf.getPrimitiveType().getPrimitiveTypeName();
    width = PlainValues.widthOf(leaf.getPrimitiveType());
    bounds = new PageBounds(leaf.getPrimitiveType());

    ordered = order != null;
    // Not every reader takes a dictionary of these types.
    dictionary =
        stored == PrimitiveTypeName.BOOLEAN || stored == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
            ? null
            : new LeafDictionary(leaf, leaves, order);
  }

  /** Adds some entries, each with a row of the column, and the values of those that have one. */
  void add(Levels levels, Vector column, Vector present) {
    addLevels(levels, present.size == column.size ? null : column.picks);
    Vector own = fitted(present.compact());
    bounds.add(own);
    if (dictionary != null) {
      page.ids = OpenPage.withRoom(page.ids, values + own.size);
      if (!dictionary.number(own, page.ids, values)) {
        putPlain(dictionary.values(page.ids, values), plain);
        lastEntries = inUse(dictionary);
        dictionary = null;
      }
    }
    if (dictionary == null) {
      putPlain(own, plain);
    }
    values += own.size;
  }

  /** With no picks, every entry has a value. */
  private void addLevels(Levels levels, int @Nullable [] picks) {
    int end = entries + levels.size;
    if (leaf.getMaxRepetitionLevel() > 0) {
      page.repetitions = OpenPage.withRoom(page.repetitions, end);
      levels.copyRepetitions(page.repetitions, entries);
    }
    if (values < entries || picks != null) {
      page.definitions = OpenPage.withRoom(page.definitions, end);
      Arrays.fill(
          page.definitions,
          values == entries ? 0 : entries,
          picks == null ? end : entries,
          leaf.getMaxDefinitionLevel());
    }
    if (picks != null) {
      levels.define(picks, leaf.getMaxDefinitionLevel(), page.definitions, entries);
    }
    entries = end;
  }

  /** A long decimal may come in fewer or more bytes than it is stored in. */
  private Vector fitted(Vector present) {
    if (!(present.store instanceof Texts texts
        && leaf.getPrimitiveType().getLogicalTypeAnnotation()
            instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation)) {
      return present;
    }
    TextsBuilder all = new TextsBuilder();
    Slice number = new Slice();
    byte[] fixed = new byte[width];
    for (int row = 0; row < present.size; row++) {
      texts.view(present.entry(row), number);
      Arrays.fill(fixed, (byte) (number.length > 0 && number.array[number.offset] < 0 ? -1 : 0));
      int kept = Math.min(width, number.length);
      System.arraycopy(
          number.array, number.offset + number.length - kept, fixed, width - kept, kept);
      all.add(fixed, 0, width);
    }
    return all.finish();
  }

  private void putPlain(Vector present, Bytes out) {
    Store store = present.flat().store;
    if (store instanceof Numbers numbers) {
      putPlain(numbers.longs(), store.size, out);
    } else if (store instanceof Texts texts && width == 0) {
      out.put(texts.bytes, 0, texts.starts[store.size]);
    } else if (store instanceof Texts texts) {
      for (int at = 0; at < store.size; at++) {
        out.put(texts.bytes, texts.starts[at] + Texts.HEAD, width);
      }
    }
  }

  private void putPlain(long[] numbers, int count, Bytes out) {
    if (stored == PrimitiveTypeName.BOOLEAN) {
      for (int at = 0; at < count; at++) {
        int bit = (values + at) % Byte.SIZE;
        if (bit == 0) {
          out.put(0);
        }
        out.array[out.length - 1] |= (byte) (numbers[at] << bit);
      }
      return;
    }
    out.reserve(count * width);
    byte[] array = out.array;
    int from = out.length;
    if (width == Long.BYTES) {
      ByteBuffer.wrap(array, from, count * width)
          .order(ByteOrder.LITTLE_ENDIAN)
          .asLongBuffer()
          .put(numbers, 0, count);
    } else {
      for (int at = 0; at < count; at++) {
        Bytes.INT.set(array, from + at * Integer.BYTES, (int) numbers[at]);
      }
    }
    out.length += count * width;
  }

  /**
   * Writes what has been added since the last page, which are so many whole rows. It is put
   * together in the buffer.
   */
  void endPage(int rows, Bytes head) throws IOException {
    putLevels(page.repetitions, leaf.getMaxRepetitionLevel(), head.clear());
    putLevels(values == entries ? null : page.definitions, leaf.getMaxDefinitionLevel(), head);
    // Readers take the categories only from a dictionary that a page refers to.
    int known = dictionary == null ? 0 : dictionary.size();
    boolean byIds = known > 0 && (values > 0 || ordered);
    if (byIds) {
      entriesInUse = known;
      int bits = Hybrid.bitsFor(entriesInUse - 1);
      Hybrid.write(page.ids, values, bits, head.put(bits));
    }
    pages.add(
        withPlain(head),
        entries,
        rows,
        bounds.finish(entries - values),
        byIds ? Encoding.RLE_DICTIONARY : Encoding.PLAIN);
    plain.length = HEAD_ROOM;
    entries = 0;
    values = 0;
  }

  private Slice withPlain(Bytes head) {
    if (head.length > HEAD_ROOM) {
      return head.put(plain.array, HEAD_ROOM, plain.length - HEAD_ROOM);
    }
    int start = HEAD_ROOM - head.length;
    System.arraycopy(head.array, 0, plain.array, start, head.length);
    return Slice.of(plain.array, start, plain.length - start);
  }

  /**
   * Levels have their length in front, and are left out where they can only be 0. With no array,
   * all are the greatest.
   */
  private void putLevels(int @Nullable [] levels, int greatest, Bytes out) {
    if (greatest > 0) {
      int start = out.put(new byte[Integer.BYTES]).length;
      if (levels == null) {
        Hybrid.repeat(greatest, entries, Hybrid.bitsFor(greatest), out);
      } else {
        Hybrid.write(levels, entries, Hybrid.bitsFor(greatest), out);
      }
      Bytes.INT.set(out.array, start - Integer.BYTES, out.length - start);
    }
  }

  /** Follows the last page. */
  void end(ParquetFileWriter file) throws IOException {
    plain.clear();
    if (entriesInUse > 0) {
      putPlain(dictionary == null ? lastEntries : inUse(dictionary), plain);
    }
    pages.writeTo(file, plain, entriesInUse);
  }

  private Vector inUse(LeafDictionary all) {
    return all.values(Vector.range(0, entriesInUse), entriesInUse);
  }
}
