package dev.tenon.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.keys.Segment;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.MappedFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Window;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the bytes of one side's rows in a partition: from the input files, or from the copies
 * that scans made.
 */
public final class RowStore implements Closeable {
  /** So many rows are best prefetched together. */
  private static final int TOGETHER = 64;

  private final Storage storage;
  private final Path folder;
  private final NavigableMap<Integer, Piece> pieces;
  private final int firstLocation;
  private final @Nullable MappedFile[] mapped;
  private final @Nullable ShuffledRows shuffled;
  private final boolean[] isShuffled;
  private final CRC32C crc = new CRC32C();
  private final MappedFile.Prefetch prefetch = new MappedFile.Prefetch(TOGETHER);
  private final Bytes room = new Bytes();
  private long mappedBytes;

  /** Takes what is prefetched, so that the reads are not compiled away. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  /**
   * A file, or a range of one, that rows name by its number.
   *
   * @param rowsBefore what is added to the numbers of its rows
   * @param copies of the scan that begins with it, if one does
   */
  public record Piece(InputFile file, long rowsBefore, @Nullable Copies copies) {}

  /** A file of copied rows under the store's folder, and the partition's part of it. */
  public record Copies(String file, int part) {
    /** In place of a part, for a file that has its rows as they came. */
    public static final int UNSORTED = -1;
  }

  /**
   * What a store may use for shuffled rows.
   *
   * @param inOrder whether rows are mostly asked for in their order, so that a few chunks at a time
   *     will do
   */
  public record Access(boolean inOrder, long memory, Scratch.Staging staging) {}

  public RowStore(
      Storage storage, Path folder, NavigableMap<Integer, Piece> pieces, Access access) {
    this.storage = storage;
    this.folder = folder;
    this.pieces = pieces;
    firstLocation = pieces.isEmpty() ? 0 : original(pieces.firstKey());
    mapped = new MappedFile[pieces.isEmpty() ? 0 : copies(pieces.lastKey()) + 1 - firstLocation];
    isShuffled = new boolean[mapped.length];
    SortedMap<Integer, Segment.Ref> slices = new TreeMap<>();
    pieces.forEach(
        (number, piece) -> {
          Copies copies = piece.copies();
          if (copies != null && copies.part() != Copies.UNSORTED) {
            isShuffled[copies(number) - firstLocation] = true;
            slices.put(copies(number), new Segment.Ref(copies.file(), copies.part()));
          }
        });
    shuffled = slices.isEmpty() ? null : new ShuffledRows(storage, folder, slices, access);
  }

  /**
   * A row's place names its file: the piece itself by an even number, and its copies by an odd one.
   */
  static int original(int piece) {
    return piece * 2;
  }

  public static int copies(int piece) {
    return piece * 2 + 1;
  }

  /** Returns the piece whose file or copies a place lies in. */
  public static int pieceOf(long place) {
    return FilePlace.file(place) / 2;
  }

  /**
   * Returns the rows from one up to another side by side, until the next call. A row with a
   * negative place only gets its room.
   */
  public Spans fetch(long[] places, long[] extents, int from, int to) throws IOException {
    Spans rows = new Spans(to - from);
    room.clear().reserve(layOut(extents, from, rows) + Window.SLACK);
    rows.bytes = room.array;
    for (int at = from; at < to; at += TOGETHER) {
      int end = Math.min(to, at + TOGETHER);
      prefetch(places, extents, at, end);
      for (int row = at; row < end; row++) {
        copy(places[row], extents[row], rows.starts[row - from]);
      }
    }
    for (int row = from; row < to; row++) {
      check(places[row], extents[row], rows.starts[row - from]);
    }
    return rows;
  }

  private static int layOut(long[] extents, int from, Spans rows) {
    int end = 0;
    for (int row = 0; row < rows.starts.length; row++) {
      rows.starts[row] = end;
      end += RowExtent.length(extents[from + row]);
      rows.ends[row] = end;
    }
    return end;
  }

  private void copy(long place, long extent, int at) throws IOException {
    int location = FilePlace.file(place);
    int length = RowExtent.length(extent);
    if (place < 0 || length == 0) {
      return;
    }
    if (shuffled != null && isShuffled[location - firstLocation]) {
      shuffled.copy(location, FilePlace.within(place), length, room.array, at);
    } else {
      fileAt(location).copy(FilePlace.within(place), length, room.array, at);
      mappedBytes += length;
    }
  }

  /**
   * Refuses a row that no longer has the bytes that were scanned. A file's time need not show that.
   */
  private void check(long place, long extent, int at) throws IOException {
    if (place >= 0
        && RowExtent.checksum(extent) != 0
        && extent != RowExtent.of(room.array, at, RowExtent.length(extent), crc)) {
      throw describe(FilePlace.file(place)).changed();
    }
  }

  /** Brings up to {@link #TOGETHER} rows into the cache. */
  private void prefetch(long[] places, long[] extents, int from, int to) throws IOException {
    int sum = 0;
    for (int at = from; at < to; at++) {
      int length = RowExtent.length(extents[at]);
      if (places[at] >= 0 && length > 0) {
        int location = FilePlace.file(places[at]);
        if (shuffled != null && isShuffled[location - firstLocation]) {
          sum += shuffled.prefetch(location, FilePlace.within(places[at]), length, prefetch);
        } else {
          prefetch.add(fileAt(location), FilePlace.within(places[at]), length);
        }
      }
    }
    fetched += sum + prefetch.run();
  }

  private MappedFile fileAt(int location) throws IOException {
    MappedFile file = mapped[location - firstLocation];
    if (file == null) {
      file = MappedFile.of(storage, describe(location), folder.toString());
      mapped[location - firstLocation] = file;
    }
    return file;
  }

  private InputFile describe(int location) throws IOException {
    Piece piece = requireNonNull(pieces.get(location / 2));
    return location == original(location / 2)
        ? piece.file()
        : storage.describe(folder.resolve(requireNonNull(piece.copies()).file()));
  }

  /** Refuses if a file has changed since rows were copied from it. */
  public void checkUnchanged() throws IOException {
    for (InputFile file :
        Stream.of(mapped).filter(Objects::nonNull).map(MappedFile::file).distinct().toList()) {
      storage.checkUnchanged(file);
    }
  }

  /** A row's file and number, for a message. */
  public String where(long origin) {
    Piece piece = requireNonNull(pieces.get(FilePlace.file(origin)));
    return piece.file().path() + ", row " + (piece.rowsBefore() + FilePlace.within(origin));
  }

  @Override
  public void close() throws IOException {
    storage.traffic().read.add(mappedBytes);
    if (shuffled != null) {
      shuffled.close();
    }
  }
}
