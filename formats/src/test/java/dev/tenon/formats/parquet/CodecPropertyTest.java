package dev.tenon.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Compression;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

/** Holds our own encoders and decoders against parquet-java's. */
class CodecPropertyTest {
  private static final Path SAMPLES = Path.of("../../shared/data/parquet");

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 60));
  }

  /** The sizes are those of the batches in turn. */
  private static byte[] write(RandomRows shape, Batch all, IntSupplier sizes) throws IOException {
    return write(shape.columns, all, sizes);
  }

  private static byte[] write(List<Column> columns, Batch all, IntSupplier sizes)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (ParquetWriter writer = new ParquetWriter(out, columns, Compression.NONE, null)) {
      for (int from = 0, to; from < all.size; from = to) {
        to = Math.min(all.size, from + sizes.getAsInt());
        writer.write(all.slice(from, to));
      }
    }
    return out.toByteArray();
  }

  private static FileBytes file(byte[] bytes) {
    return FileBytes.of(Path.of("f.parquet"), bytes);
  }

  private static List<List<Object>> read(RandomRows shape, byte[] bytes) throws IOException {
    List<List<Object>> found = new ArrayList<>();
    try (Rows rows = RowFiles.open(file(bytes))) {
      for (BatchRows batches = rows.batches(); batches.nextBatch() != null; ) {
        found.addAll(shape.rowsOf(batches.batch()));
      }
    }
    return found;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rowsComeBackAndTheirBytesDoNotDependOnBatches(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    RandomRows shape = new RandomRows(random);
    // The larger count makes several pages, and dictionaries that are given up.
    List<List<Object>> some = shape.rows(seed % 10 == 0 ? 21_000 : 1 + random.nextInt(300));
    int[] picks = random.ints(2L * some.size(), 0, some.size()).toArray();
    List<List<Object>> rows = Arrays.stream(picks).mapToObj(some::get).toList();

    byte[] bytes = write(shape, shape.batch(rows), () -> rows.size());
    assertThat(read(shape, bytes)).isEqualTo(rows);
    assertThat(write(shape, shape.batch(some).pick(picks), () -> rows.size())).isEqualTo(bytes);
    assertThat(write(shape, shape.batch(rows), () -> 1 + random.nextInt(seed % 10 == 0 ? 5000 : 3)))
        .isEqualTo(bytes);
    assertSameAsTheLibrary(bytes, true);
  }

  /** The numbers repeat up to a row, and differ from there on. */
  @ParameterizedTest
  @CsvSource({"0, PLAIN", "45000, PLAIN RLE_DICTIONARY", "200000, RLE_DICTIONARY"})
  void aDictionaryOfNumbersServesForAsLongAsTheyRepeat(int lastRepeat, String encodings)
      throws IOException {
    Random random = new Random(1);
    long[] numbers = new long[200_000];
    Arrays.setAll(numbers, row -> row < lastRepeat ? random.nextInt(500) : random.nextLong());
    List<Column> columns = List.of(new Column("n", Column.Type.INT64));
    Batch all = Batch.of(Vector.of(numbers));

    byte[] bytes = write(columns, all, () -> all.size);
    assertThat(write(columns, all, () -> 1 + random.nextInt(3000))).isEqualTo(bytes);
    ParquetFile file = new ParquetFile(file(bytes));
    ColumnChunkMetaData chunk = file.groups().get(0).getColumns().get(0);
    assertThat(chunk.getEncodingStats().getDataEncodings().stream().map(Enum::name))
        .containsExactlyInAnyOrder(encodings.split(" "));
    LeafReader reader =
        new LeafReader(
            file, columns.get(0), file.metadata().getSchema().getColumns().get(0), false);
    reader.begin(chunk);
    assertThat(Arrays.mismatch(reader.read(all.size).longs(), numbers)).isEqualTo(-1);
  }

  @Test
  void otherProgramsFilesGiveWhatTheLibraryReads() throws IOException {
    assumeThat(SAMPLES).isDirectory();
    int compared = 0;
    try (Stream<Path> files = Files.list(SAMPLES)) {
      for (Path file : files.filter(one -> one.toString().endsWith(".parquet")).toList()) {
        try {
          assertSameAsTheLibrary(Files.readAllBytes(file), false);
          compared++;
        } catch (TenonException | Codecs.Damage e) {
          assertThat(file.getFileName().toString())
              .as(e.getMessage())
              .containsPattern("corrupt|encrypt");
        }
      }
    }
    assertThat(compared).isGreaterThan(30);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aDamagedPageWithASoundChecksumGivesRowsOrASentence(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    RandomRows shape = new RandomRows(random);
    byte[] whole = write(shape, shape.batch(shape.rows(40)), () -> 40);
    List<Integer> pages = new ArrayList<>();
    ByteArrayInputStream in = new ByteArrayInputStream(whole, 4, whole.length);
    long end = 4 + new ParquetFile(file(whole)).groups().get(0).getCompressedSize();
    while (whole.length - in.available() < end) {
      pages.add(whole.length - in.available());
      in.skipNBytes(Util.readPageHeader(in).getCompressed_page_size());
    }
    for (int round = 0; round < 30; round++) {
      byte[] damaged = damage(whole.clone(), pages.get(random.nextInt(pages.size())), random);
      try (Rows rows = RowFiles.open(file(damaged))) {
        int count = 0;
        for (; rows.next(); count++) {
          rows.fields();
        }
        assertThat(count).isEqualTo(40);
      } catch (TenonException e) {
        assertThat(e.code()).isEqualTo(ErrorCode.BAD_INPUT);
        assertThat(e.getMessage())
            .contains("f.parquet")
            .doesNotContainPattern("is null|Exception|java\\.|apache|out of bounds");
      }
    }
  }

  private static byte[] damage(byte[] file, int page, Random random) throws IOException {
    ByteArrayInputStream in = new ByteArrayInputStream(file, page, file.length);
    PageHeader header = Util.readPageHeader(in);
    int start = file.length - in.available();
    int length = header.getCompressed_page_size();
    if (length == 0 || random.nextInt(4) == 0) {
      file[random.nextInt(page, start)] = (byte) random.nextInt(256);
      return file;
    }
    file[start + random.nextInt(Math.min(length, random.nextBoolean() ? 16 : length))] =
        (byte) random.nextInt(256);
    CRC32 crc = new CRC32();
    crc.update(file, start, length);
    ByteArrayOutputStream mended = new ByteArrayOutputStream();
    Util.writePageHeader(header.setCrc((int) crc.getValue()), mended);
    System.arraycopy(mended.toByteArray(), 0, file, page, Math.min(mended.size(), start - page));
    return file;
  }

  /**
   * It compares each leaf's levels and values, and with {@code bounds} the footer's statistics too.
   */
  private static void assertSameAsTheLibrary(byte[] bytes, boolean bounds) throws IOException {
    ParquetFile ours = new ParquetFile(file(bytes));
    try (ParquetFileReader theirs = LibraryFiles.open(bytes)) {
      MessageType schema = ours.metadata().getSchema();
      for (BlockMetaData group :
          ours.groups().stream().filter(one -> one.getRowCount() > 0).toList()) {
        ColumnReadStoreImpl store = null;
        for (ColumnChunkMetaData chunk : group.getColumns()) {
          ColumnDescriptor leaf = schema.getColumnDescription(chunk.getPath().toArray());
          Column column = Schemas.columnOf(leaf.getPrimitiveType());
          LeafReader own = new LeafReader(ours, column, leaf, bounds);
          own.begin(chunk);
          Vector values = own.read((int) group.getRowCount());
          assertThat(own.entries).isEqualTo(chunk.getValueCount());
          store =
              store != null
                  ? store
                  : new ColumnReadStoreImpl(
                      theirs.readNextRowGroup(),
                      new GroupRecordConverter(schema).getRootConverter(),
                      schema,
                      ours.metadata().getCreatedBy());
          Statistics<?> seen = assertSame(leaf, column, own, values, store.getColumnReader(leaf));
          if (bounds) {
            assertThat(chunk.getStatistics()).hasToString(seen.toString());
          }
        }
      }
    }
  }

  private static Statistics<?> assertSame(
      ColumnDescriptor leaf, Column column, LeafReader own, Vector values, ColumnReader library) {
    Statistics<?> seen = Statistics.createStats(leaf.getPrimitiveType());
    List<Object> expected = new ArrayList<>();
    List<Object> found = new ArrayList<>();
    for (int entry = 0, row = 0; entry < own.entries; entry++, library.consume()) {
      expected.add(
          List.of(library.getCurrentRepetitionLevel(), library.getCurrentDefinitionLevel()));
      found.add(
          List.of(
              own.repetitions.length == 0 ? 0 : own.repetitions[entry],
              own.definitions == null ? leaf.getMaxDefinitionLevel() : own.definitions[entry]));
      if (library.getCurrentDefinitionLevel() < leaf.getMaxDefinitionLevel()) {
        seen.incrementNumNulls();
        continue;
      }
      expected.add(LibraryFiles.value(library, column, seen));
      int at = values.entry(row++);
      found.add(
          values.store instanceof Texts texts
              ? Binary.fromConstantByteArray(texts.view(at, new Slice()).copy())
              : (Object) ((Numbers) values.store).get(at));
    }
    assertThat(found).as("%s", leaf).isEqualTo(expected);
    return seen;
  }

  @Test
  void aPageThatSnappyCannotShrinkIsStoredInItsFormatAllTheSame() throws IOException {
    Random random = new Random(1);
    Slice ids =
        Bytes.of(random.longs(20_000).mapToObj(Long::toHexString).collect(Collectors.joining()));
    Slice repeats = Bytes.of("https://example.org/".repeat(20_000));

    PageStore store = new PageStore(CompressionCodecName.SNAPPY);
    BytesInput first = store.add(ids);
    byte[] packed = bytesOf(store.add(repeats));
    byte[] stored = bytesOf(first);

    assertThat(Snappy.uncompress(stored)).isEqualTo(ids.copy());
    assertThat(stored).hasSize(ids.length + 8);
    assertThat(Snappy.uncompress(packed)).isEqualTo(repeats.copy());
    assertThat(packed.length).isLessThan(repeats.length / 10);
  }

  private static byte[] bytesOf(BytesInput page) throws IOException {
    Bytes all = new Bytes();
    page.writeAllTo(all.asStream());
    return all.copy();
  }

  @Test
  void theBoundsOfTextsAreThoseOfSorting() {
    Random random = new Random(2);
    byte[] letters = {0, 'a', 'b', -1};
    for (int round = 0; round < 3000; round++) {
      byte[] prefix = new byte[random.nextInt(20)];
      List<byte[]> all = new ArrayList<>();
      TextsBuilder texts = new TextsBuilder();
      for (int left = 1 + random.nextInt(30); left > 0; left--) {
        byte[] text = Arrays.copyOf(prefix, Math.max(0, prefix.length - 2 + random.nextInt(14)));
        for (int at = random.nextInt(10) == 0 ? 0 : prefix.length; at < text.length; at++) {
          text[at] = letters[random.nextInt(letters.length)];
        }
        all.add(text);
        texts.add(text, 0, text.length);
      }
      Texts store = (Texts) texts.finish().store;

      TextBounds bounds =
          new TextBounds(
              new Texts(
                  Arrays.copyOf(store.bytes, store.starts[store.size]), store.starts, store.size),
              Vector.range(0, all.size()));

      all.sort(Arrays::compareUnsigned);
      assertThat(bounds.least.copy()).isEqualTo(all.get(0));
      assertThat(bounds.greatest.copy()).isEqualTo(all.get(all.size() - 1));
    }
  }

  /** The wider file's footer is longer than what is first read of a file's end. */
  @ParameterizedTest
  @ValueSource(ints = {1, 400})
  void aFileThatChangesUnderItsNameIsParsedAnew(int width) throws IOException {
    List<byte[]> versions = new ArrayList<>();
    for (long value : new long[] {1, 2}) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      List<Column> columns =
          IntStream.range(0, width)
              .mapToObj(at -> new Column("c" + at, Column.Type.INT64))
              .toList();
      try (ParquetWriter writer = new ParquetWriter(out, columns, Compression.NONE, null)) {
        writer.write(
            new Batch(
                IntStream.range(0, width)
                    .mapToObj(at -> Vector.of(new long[] {at == 0 ? value : 0}))
                    .toList(),
                1));
      }
      versions.add(out.toByteArray());
    }

    for (int version : new int[] {0, 0, 1, 0}) {
      assertThat(
              (Object)
                  new ParquetFile(file(versions.get(version)))
                      .groups()
                      .get(0)
                      .getColumns()
                      .get(0)
                      .getStatistics()
                      .genericGetMax())
          .isEqualTo(version + 1L);
    }
  }
}
