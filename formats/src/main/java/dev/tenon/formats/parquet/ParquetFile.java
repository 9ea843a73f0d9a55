package dev.tenon.formats.parquet;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.bytes.Buffers;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One file: its footer, and its row groups by ranged reads. What the library cannot read is bad
 * input.
 */
final class ParquetFile {
  /** Most footers fit, so that one read fetches them. */
  private static final int TAIL_BYTES = 16 << 10;

  /** The most that is fetched of a row group at once. */
  private static final int AHEAD_BYTES = 64 << 20;

  private final FileBytes file;
  private final byte[] tail;
  private final ParquetMetadata footer;

  /** On S3, the stretches of the row group in hand that have been fetched at once, by offset. */
  private final NavigableMap<Long, byte[]> fetched = new TreeMap<>();

  /**
   * Of the storage, which another attempt may not meet. The library wraps it beyond recognition.
   */
  private @Nullable Exception failure;

  ParquetFile(FileBytes file) throws IOException {
    this.file = file;
    tail = new byte[(int) Math.min(TAIL_BYTES, file.size())];
    file.read(file.size() - tail.length, tail, 0, tail.length);
    String ending = tail.length < 12 ? "" : new String(tail, tail.length - 4, 4, ISO_8859_1);
    if (ending.equals("PARE")) {
      throw encrypted();
    }
    if (!ending.equals("PAR1")) {
      throw badInput(
          "%s is cut off, or is no Parquet: it has no footer; fetch or write the file again.",
          file.path());
    }

    try {
      footer = Footers.of(file.path(), tail, this::readFooter);
    } catch (IOException | RuntimeException e) {
      throw damaged("its footer", e);
    }
    if (metadata().getEncryptionType() != FileMetaData.EncryptionType.UNENCRYPTED) {
      throw encrypted();
    }
    try {
      checkGroups();
    } catch (IOException | RuntimeException e) {
      throw damaged("its footer", e);
    }
  }

  private ParquetMetadata readFooter() throws IOException {
    Source source = new Source();
    return ParquetFileReader.readFooter(
        source,
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new Codecs())
            .withMetadataFilter(
                hasNoColumns()
                    ? ParquetMetadataConverter.SKIP_ROW_GROUPS
                    : ParquetMetadataConverter.NO_FILTER)
            .withUseHadoopVectoredIo(false)
            .build(),
        source.newStream());
  }

  /** pandas writes an empty frame as one row group with no columns, on which the library fails. */
  private boolean hasNoColumns() throws IOException {
    int length = (int) Bytes.INT.get(tail, tail.length - 8);
    if (length != file.size() - 12 || file.size() > tail.length) {
      return false;
    }
    var stated = Util.readFileMetaData(new ByteArrayInputStream(tail, 4, length));
    return stated.getNum_rows() == 0 && stated.getSchemaSize() == 1;
  }

  /** The library allocates what a footer claims, and fails anywhere later on what it lacks. */
  private void checkGroups() throws IOException {
    for (BlockMetaData group : groups()) {
      if (group.getRowCount() < 0 || (group.getRowCount() > 0 && group.getColumns().isEmpty())) {
        throw new Codecs.Damage("a row group has no columns, or no count of its rows");
      }
      for (ColumnChunkMetaData chunk :
          group.getRowCount() == 0 ? List.<ColumnChunkMetaData>of() : group.getColumns()) {
        if (chunk.getStartingPos() < 0
            || chunk.getTotalSize() < 0
            || chunk.getTotalSize() > file.size()) {
          throw new Codecs.Damage("a column lies outside the file");
        }
      }
    }
  }

  private TenonException encrypted() {
    return badInput(
        "%s is encrypted Parquet, which Tenon does not read; write it without encryption.",
        file.path());
  }

  /** The refusal for what the library has thrown, unless the storage is at fault. */
  TenonException damaged(String part, Exception thrown) throws IOException {
    if (failure instanceof IOException passing) {
      throw passing;
    }
    if (requireNonNullElse(failure, thrown) instanceof TenonException own) {
      return own;
    }
    if (thrown instanceof ParquetCryptoRuntimeException) {
      return encrypted();
    }
    Throwable cause = ExceptionUtils.getRootCause(thrown);
    if (cause instanceof Codecs.PageTooLarge page) {
      long mebibytes = (page.bytes >> 20) + 1L;
      return badInput(
          "%s has a page of %,d MiB in %s, which is more than half of the heap; raise that with"
              + " JAVA_OPTS=-Xmx%dm, or write the file with smaller pages.",
          file.path(), mebibytes, part, mebibytes * 4);
    }
    if (cause instanceof Codecs.ListsTooLong) {
      return badInput(
          "%s has lists in %s whose rows are larger than the limit of 32 MiB, or than the heap"
              + " allows; leave their column out with --drop.",
          file.path(), part);
    }
    if (cause instanceof Codecs.UnknownCodec) {
      return badInput(
          "%s has pages packed with %s, which Tenon does not read; write it with snappy or zstd.",
          file.path(), cause.getMessage());
    }
    // Any other message speaks of the library's code rather than of the file.
    boolean telling =
        cause instanceof Codecs.Damage
            || cause instanceof ParquetDecodingException
            || cause instanceof EOFException;
    String why = telling ? cause.getMessage() : null;
    return new TenonException(
        ErrorCode.BAD_INPUT,
        String.format(
            "%s is damaged in %s (%.200s); fetch or write the file again.",
            file.path(), part, requireNonNullElse(why, "it cannot be decoded")),
        thrown);
  }

  FileMetaData metadata() {
    return footer.getFileMetaData();
  }

  List<BlockMetaData> groups() {
    return footer.getBlocks();
  }

  long size() {
    return file.size();
  }

  /** Returns how much of a column is best read at once. */
  int readBytes() {
    return file.isRemote() ? 8 << 20 : 128 << 10;
  }

  /** Where each read is a request, fetches the chunks that lie side by side in one. */
  void expect(List<ColumnChunkMetaData> chunks) throws IOException {
    fetched.clear();
    NavigableMap<Long, Long> stretches = new TreeMap<>();
    long room = file.isRemote() ? AHEAD_BYTES : 0;
    for (ColumnChunkMetaData chunk :
        chunks.stream()
            .sorted(Comparator.comparingLong(ColumnChunkMetaData::getStartingPos))
            .toList()) {
      long start = chunk.getStartingPos();
      if (chunk.getTotalSize() <= room) {
        room -= chunk.getTotalSize();
        boolean follows = !stretches.isEmpty() && stretches.lastEntry().getValue() == start;
        stretches.put(follows ? stretches.lastKey() : start, start + chunk.getTotalSize());
      }
    }
    for (Map.Entry<Long, Long> stretch : stretches.entrySet()) {
      byte[] bytes = new byte[(int) (stretch.getValue() - stretch.getKey())];
      fetch(stretch.getKey(), bytes, 0, bytes.length);
      fetched.put(stretch.getKey(), bytes);
    }
  }

  /**
   * The order in which all row groups' dictionaries list a leaf's texts, or null if none has a
   * dictionary.
   */
  @Nullable Categories categories(ColumnDescriptor leaf) throws IOException {
    Categories all = null;
    try {
      for (BlockMetaData group : groups()) {
        ColumnPath path = ColumnPath.get(leaf.getPath());
        Pages pages = new Pages(this, true);
        group.getColumns().stream()
            .filter(chunk -> chunk.getPath().equals(path))
            .forEach(pages::begin);
        PageHeader page = group.getRowCount() == 0 ? null : pages.next();
        if (page != null && page.isSetDictionary_page_header()) {
          Texts texts =
              (Texts)
                  new PlainValues(
                          new Column("", Column.Type.BINARY),
                          leaf.getPrimitiveType(),
                          pages.content,
                          0,
                          page.getUncompressed_page_size())
                      .read(page.getDictionary_page_header().getNum_values())
                      .store;
          Categories own =
              new Categories(
                  IntStream.range(0, texts.size)
                      .mapToObj(id -> new String(texts.view(id, new Slice()).copy(), ISO_8859_1))
                      .distinct()
                      .toList(),
                  true);
          all = all == null ? own : all.plus(own);
        }
      }
    } catch (IOException | RuntimeException e) {
      throw damaged("its column " + String.join(".", leaf.getPath()), e);
    }
    return all;
  }

  /**
   * One column of a row group as it is stored, at its offsets in the file, if its pages' checksums
   * hold.
   */
  SeekableInputStream checkedChunk(ColumnChunkMetaData chunk) throws IOException {
    int size = (int) chunk.getTotalSize();
    byte[] bytes = Buffers.take(size);
    try {
      fetch(chunk.getStartingPos(), bytes, 0, size);
      for (ByteArrayInputStream in = new ByteArrayInputStream(bytes, 0, size);
          in.available() > 0; ) {
        PageHeader page = Util.readPageHeader(in);
        int start = size - in.available();
        in.skipNBytes(page.getCompressed_page_size());
        CRC32 crc = new CRC32();
        crc.update(bytes, start, page.isSetCrc() ? page.getCompressed_page_size() : 0);
        if (page.isSetCrc() && page.getCrc() != (int) crc.getValue()) {
          throw new Codecs.Damage("a page has a wrong checksum");
        }
      }
    } catch (IOException | RuntimeException e) {
      throw damaged("its column " + chunk.getPath().toDotString(), e);
    }
    ByteArrayInputStream in = new ByteArrayInputStream(bytes, 0, size);
    return new DelegatingSeekableInputStream(in) {
      @Override
      public void close() {
        Buffers.give(bytes);
      }

      @Override
      public long getPos() {
        return chunk.getStartingPos() + size - in.available();
      }

      @Override
      public void seek(long offset) throws IOException {
        in.reset();
        in.skipNBytes(offset - chunk.getStartingPos());
      }
    };
  }

  void fetch(long from, byte[] into, int at, int length) throws IOException {
    long tailStart = file.size() - tail.length;
    if (from < 0 || from + length > file.size()) {
      throw new EOFException("it points past its end");
    }
    if (from >= tailStart) {
      System.arraycopy(tail, (int) (from - tailStart), into, at, length);
      return;
    }
    Map.Entry<Long, byte[]> held = fetched.floorEntry(from);
    if (held != null && from + length <= held.getKey() + held.getValue().length) {
      System.arraycopy(held.getValue(), (int) (from - held.getKey()), into, at, length);
      return;
    }
    try {
      file.read(from, into, at, length);
    } catch (IOException | TenonException e) {
      failure = e;
      throw e;
    }
  }

  private final class Source extends InputStream implements InputFile {
    private long position;

    @Override
    public long getLength() {
      return file.size();
    }

    @Override
    public int read(byte[] into, int at, int length) throws IOException {
      fetch(position, into, at, length);
      position += length;
      return length;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) == 1 ? one[0] & 0xff : -1;
    }

    @Override
    public SeekableInputStream newStream() {
      return new DelegatingSeekableInputStream(this) {
        @Override
        public long getPos() {
          return position;
        }

        @Override
        public void seek(long offset) {
          position = offset;
        }
      };
    }
  }
}
