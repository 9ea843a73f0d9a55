package dev.tenon.formats.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/** Decodes the levels and values of one leaf, for some whole rows at a time. */
final class LeafReader {
  private static final int LEVELS_AHEAD = 4096;

  // After a read, these describe its entries, of which each is a value or stands for a null or an
  // empty list. The definitions are null if every entry is a value.
  int entries;
  int[] repetitions = {};
  int @Nullable [] definitions;

  private final Column column;
  private final ColumnDescriptor leaf;
  private final @Nullable String writer;
  private final Pages pages;
  private final int defined;
  private final boolean repeats;

  private PlainValues.@Nullable Dictionary dictionary;
  private long leftInChunk;
  private int leftInPage;
  private @Nullable Hybrid repetitionLevels;
  private @Nullable Hybrid definitionLevels;
  private @Nullable Values values;
  private @Nullable RareValues rare;

  // A row's end shows only in the next repetition level, so those are decoded ahead.
  private final int[] ahead;
  private int aheadFrom;
  private int aheadTo;

  private interface Values {
    Vector read(int count) throws IOException;
  }

  /** The flag is that of {@link Pages}. */
  LeafReader(ParquetFile file, Column column, ColumnDescriptor leaf, boolean thrifty) {
    this.column = column;
    this.leaf = leaf;
    writer = file.metadata().getCreatedBy();
    pages = new Pages(file, thrifty);
    defined = leaf.getMaxDefinitionLevel();
    repeats = leaf.getMaxRepetitionLevel() > 0;
    ahead = new int[repeats ? LEVELS_AHEAD : 0];
  }

  void begin(ColumnChunkMetaData chunk) {
    pages.begin(chunk);
    leftInChunk = chunk.getValueCount();
    leftInPage = 0;
    aheadFrom = aheadTo;
    dictionary = null;
    rare = null;
  }

  void close() {
    pages.close();
  }

  /** Returns the values of the next rows, without their nulls. */
  Vector read(int rows) throws IOException {
    entries = 0;
    definitions = null;
    List<Vector> parts = new ArrayList<>();
    for (int left = rows; (left > 0 || repeats) && hasEntries(); ) {
      int count = Math.min(left, leftInPage);
      if (repeats) {
        if (aheadFrom == aheadTo) {
          aheadFrom = 0;
          aheadTo = Math.min(LEVELS_AHEAD, leftInPage);
          requireNonNull(repetitionLevels).read(ahead, 0, aheadTo);
        }
        int end = aheadFrom;
        while (end < aheadTo && (ahead[end] != 0 || left > 0)) {
          left -= ahead[end++] == 0 ? 1 : 0;
        }
        count = end - aheadFrom;
        if (count == 0) {
          break;
        }
        takeRepetitions(count);
      } else {
        left -= count;
      }
      parts.add(requireNonNull(values).read(takeDefinitions(count)));
      entries += count;
      leftInPage -= count;
    }
    if (parts.isEmpty()) {
      throw new EOFException("a column has fewer values than its rows need");
    }
    return Vector.concat(parts);
  }

  private void takeRepetitions(int count) throws IOException {
    // A few bytes can claim billions of items, each of which takes some dozen bytes here.
    if (entries > Runtime.getRuntime().maxMemory() / 64) {
      throw new Codecs.ListsTooLong();
    }
    if (repetitions.length < entries + count) {
      repetitions = Arrays.copyOf(repetitions, (entries + count) * 2);
    }
    System.arraycopy(ahead, aheadFrom, repetitions, entries, count);
    aheadFrom += count;
  }

  /** Returns how many of the next entries are values. */
  private int takeDefinitions(int count) throws IOException {
    int[] levels = definitions;
    if (definitionLevels == null
        || (levels == null && definitionLevels.skipIfAll(defined, count))) {
      return count;
    }
    if (levels == null) {
      levels = new int[entries + count];
      Arrays.fill(levels, 0, entries, defined);
    } else if (levels.length < entries + count) {
      levels = Arrays.copyOf(levels, (entries + count) * 2);
    }
    definitions = levels;
    definitionLevels.read(levels, entries, count);
    int present = 0;
    int beyond = 0;
    for (int at = entries; at < entries + count; at++) {
      present += (defined - 1 - levels[at]) >>> 31;
      beyond |= defined - levels[at];
    }
    if (beyond < 0) {
      throw new Codecs.Damage("a page has a level that its column cannot have");
    }
    return present;
  }

  private boolean hasEntries() throws IOException {
    while (leftInPage == 0 && leftInChunk > 0) {
      PageHeader page = pages.next();
      int size = page.getUncompressed_page_size();
      if (page.isSetDictionary_page_header()) {
        dictionary =
            new PlainValues(column, leaf.getPrimitiveType(), pages.content, 0, size)
                .asDictionary(page.getDictionary_page_header().getNum_values());
      } else if (page.getType() == PageType.DATA_PAGE) {
        open(page.getData_page_header(), size);
      } else if (page.getType() == PageType.DATA_PAGE_V2) {
        open(page.getData_page_header_v2(), size);
      }
    }
    return leftInPage > 0;
  }

  private void count(int stated) throws IOException {
    if (stated < 0 || stated > leftInChunk) {
      throw new Codecs.Damage("a page claims more values than its column has");
    }
    leftInPage = stated;
    leftInChunk -= stated;
  }

  private void open(DataPageHeader page, int size) throws IOException {
    count(page.getNum_values());
    ByteBuffer in = ByteBuffer.wrap(pages.content, 0, size).order(ByteOrder.LITTLE_ENDIAN);
    repetitionLevels =
        levels(leaf.getMaxRepetitionLevel(), page.getRepetition_level_encoding().name(), in);
    definitionLevels = levels(defined, page.getDefinition_level_encoding().name(), in);
    openValues(page.getEncoding().name(), in.position(), size);
  }

  private @Nullable Hybrid levels(int greatest, String encoding, ByteBuffer in) throws IOException {
    if (greatest == 0) {
      return null;
    }
    int bits = Hybrid.bitsFor(greatest);
    boolean hybrid = Encoding.valueOf(encoding) == Encoding.RLE;
    int length = hybrid ? in.getInt() : Math.toIntExact(((long) leftInPage * bits + 7) / Byte.SIZE);
    int from = in.position();
    in.position(from + length);
    return hybrid ? new Hybrid(pages.content, from, from + length, bits) : oldLevels(from, bits);
  }

  /** The oldest files pack their levels from each byte's highest bit, and in no runs. */
  private Hybrid oldLevels(int from, int bits) throws IOException {
    int[] levels = new int[leftInPage];
    for (long bit = 0; bit < (long) leftInPage * bits; bit++) {
      int at = (int) (bit / bits);
      levels[at] =
          (levels[at] << 1) | ((pages.content[from + (int) (bit >>> 3)] >> (7 - (bit & 7))) & 1);
    }
    Bytes runs = new Bytes();
    Hybrid.write(levels, levels.length, bits, runs);
    runs.reserve(Hybrid.SLACK);
    return new Hybrid(runs.array, 0, runs.length, bits);
  }

  private void open(DataPageHeaderV2 page, int size) throws IOException {
    count(page.getNum_values());
    int middle = page.getRepetition_levels_byte_length();
    int end = middle + page.getDefinition_levels_byte_length();
    if (middle < 0 || end < middle || end > size) {
      throw new Codecs.Damage("a page has levels that lie outside it");
    }
    repetitionLevels =
        new Hybrid(pages.content, 0, middle, Hybrid.bitsFor(leaf.getMaxRepetitionLevel()));
    definitionLevels =
        defined == 0 ? null : new Hybrid(pages.content, middle, end, Hybrid.bitsFor(defined));
    openValues(page.getEncoding().name(), end, size);
  }

  private void openValues(String name, int from, int to) throws IOException {
    Encoding encoding = Encoding.valueOf(name);
    byte[] content = pages.content;
    if (from == to || encoding == Encoding.PLAIN) {
      values = new PlainValues(column, leaf.getPrimitiveType(), content, from, to)::read;
    } else if (encoding.usesDictionary()) {
      PlainValues.Dictionary known = dictionary;
      if (known == null) {
        throw new Codecs.Damage("a page refers to a dictionary that is not there");
      }
      Hybrid ids = new Hybrid(content, from + 1, to, content[from]);
      values = count -> known.values().apply(ids(ids, count, known.size()));
    } else {
      // The library's values may point into the page, whose buffer is used again.
      ByteBuffer own = ByteBuffer.wrap(Arrays.copyOfRange(content, from, to));
      rare = new RareValues(column, leaf, encoding, own, leftInPage, rare, writer);
      values = rare::read;
    }
  }

  private static int[] ids(Hybrid from, int count, int size) throws IOException {
    int[] ids = new int[count];
    from.read(ids, 0, count);
    int outside = 0;
    for (int id : ids) {
      outside |= id | (size - 1 - id);
    }
    if (outside < 0) {
      throw new Codecs.Damage("a page refers to an entry that its dictionary lacks");
    }
    return ids;
  }
}
