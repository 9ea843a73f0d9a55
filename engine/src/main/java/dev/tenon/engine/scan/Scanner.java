package dev.tenon.engine.scan;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Input;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of input once, checking every row, and stages their key file. A row that is
 * shuffled, or cannot later be picked from where it lies, is copied in standard form.
 *
 * @param leavesGaps whether a row that takes no part still spends an index
 * @param surveys gives an empty survey, or null where none is needed
 */
public record Scanner(
    Storage storage,
    Input input,
    boolean leavesGaps,
    Shape shape,
    Supplier<@Nullable Survey> surveys,
    Rest rest,
    long memory)
    implements Scan {
  /** What becomes of a row, beside its key. */
  public enum Rest {
    /** It can be fetched by its key. */
    KEPT,

    /** It is checked, and will be read again. */
    CHECKED,
    /** It is not even read. */
    UNREAD
  }

  /** Smaller files are copied, since a process can map only so many. */
  static final long LEAST_MAPPED_BYTES = 1 << 20;

  private static final int KEY_BUFFERS = 8 << 20;

  /**
   * Whole files that follow one another on a side, or one range of a file.
   *
   * @param first the number by which rows name the first of them; the others follow it
   * @param start of the range, or null to guess it
   * @param lateBefore rows older than this are counted as late
   */
  public record Work(
      int first,
      List<FileRange> ranges,
      RangeReader.@Nullable Start start,
      Spread spread,
      long lateBefore) {
    /** One whole file. */
    public static Work of(int number, InputFile file, Spread spread, long lateBefore) {
      return new Work(number, List.of(FileRange.whole(file)), null, spread, lateBefore);
    }
  }

  /** The rows files are in the order that {@link Spread} numbers them. */
  public record Result(RangeReader.Trace trace, ScanSummary summary, Path keys, List<Path> rows) {
    /** The rows go first, since the keys point into them. */
    public void publish(Scratch scratch, String name, Spread spread) throws IOException {
      Map<Path, String> names = new LinkedHashMap<>();
      rows.forEach(file -> names.put(file, spread.rowsName(name, names.size())));
      names.put(keys, Spread.keysName(name));
      scratch.publish(names);
    }
  }

  /** One go at some work. A wrong guess at a range's start is followed by another. */
  public interface Pass<T> extends Closeable {
    /** The number is that of the range in the work. */
    void read(Rows rows, int at) throws IOException;

    T finish(RangeReader.Trace trace) throws IOException;
  }

  @Override
  public Result scan(Work work, Scratch.Staging staging, Progress progress) throws IOException {
    Reading reading =
        new KeyReader(input)
            .reading(shape)
            .with(rest == Rest.UNREAD ? Reading.Use.VALUES : Reading.Use.BYTES);
    return inPasses(
        storage, work.ranges(), work.start(), reading, () -> new KeyPass(work, staging, progress));
  }

  /**
   * Reads ranges as {@link Work} describes them, and begins a new pass wherever one is read again.
   */
  public static <T> T inPasses(
      Storage storage,
      List<FileRange> ranges,
      RangeReader.@Nullable Start start,
      Reading reading,
      IOSupplier<Pass<T>> passes)
      throws IOException {
    RangeReader.Trace trace = RangeReader.Trace.UNREAD;
    AtomicReference<Pass<T>> pass = new AtomicReference<>(passes.get());
    try {
      for (int at = 0; at < ranges.size(); at++) {
        FileRange range = ranges.get(at);
        int number = at;
        if (range.file().size() > FilePlace.MAX_WITHIN) {
          throw badInput(
              "%s has 1 TiB or more, which is the limit for one file; split it.",
              range.file().path());
        }
        boolean[] again = {false};
        trace =
            new RangeReader(storage, range, reading)
                .read(
                    start,
                    rows -> {
                      if (again[0]) {
                        requireNonNull(pass.get()).close();
                        pass.set(passes.get());
                      }
                      again[0] = true;
                      requireNonNull(pass.get()).read(rows, number);
                    });
        storage.checkUnchanged(range.file());
      }
      return requireNonNull(pass.get()).finish(trace);
    } finally {
      requireNonNull(pass.get()).close();
    }
  }

  private final class KeyPass implements Pass<Result> {
    private final Path keyFile;
    private final CopiesWriter copies;

    private final Work work;
    private final Progress progress;
    private final BatchReader reader;
    private final KeyWriter keys;
    private final Slice key = new Slice();
    private final Slice view = new Slice();
    private final Bytes room = new Bytes();
    private final CRC32C crc = new CRC32C();
    private final int parts;
    private final long bytes;
    private long bytesDone;
    private long count;

    KeyPass(Work work, Scratch.Staging staging, Progress progress) throws IOException {
      this.work = work;
      this.progress = progress;
      parts = work.spread().parts();
      reader = new BatchReader(input, shape, surveys.get(), Batch.ROWS, true);
      // Such a row has no key to go by, so only a sole partition can give it an index.
      reader.leaveOut(work.lateBefore(), leavesGaps && parts == 1);
      bytes = Math.max(1, work.ranges().stream().mapToLong(FileRange::bytes).sum());
      keyFile = staging.newFile();
      keys =
          new KeyWriter(
              storage.create(keyFile),
              parts,
              work.spread().shuffled()
                  ? Math.max(KEY_BUFFERS, Math.min(bytes, memory) / 4)
                  : KEY_BUFFERS);
      copies = new CopiesWriter(staging, work.spread(), bytes, memory);
    }

    @Override
    public void read(Rows rows, int at) throws IOException {
      FileRange range = work.ranges().get(at);
      boolean inPlace = !work.spread().shuffled() && range.file().size() >= LEAST_MAPPED_BYTES;
      reader.read(
          rows,
          new BatchReader.Piece(work.first() + at, 0),
          rest == Rest.KEPT ? BatchReader.Carry.VIEWS : BatchReader.Carry.NOTHING,
          batch -> {
            add(batch, work.first() + at, inPlace);
            count += batch.size;
            progress.at(
                (double) (bytesDone + Math.max(0, rows.position() - range.from())) / bytes, count);
          });
      if (parts == 1) {
        keys.skipTo(0, reader.nextIndex());
      }
      bytesDone += range.bytes();
      progress.at((double) bytesDone / bytes, count);
    }

    private void add(ReadBatch batch, int piece, boolean inPlace) throws IOException {
      Vector texts = KeyVectors.texts(batch.key());
      int[] partitions = new int[batch.size];
      for (int row = 0; parts > 1 && row < batch.size; row++) {
        partitions[row] = CityHash32.partition(texts.view(row, key), parts);
      }
      long[] places = new long[batch.size];
      long[] extents = new long[batch.size];
      for (int row = 0; row < batch.size; row++) {
        // A row that will be read again is known by the checksum of its key.
        Slice content = rest == Rest.KEPT ? batch.copy(row, view, room) : texts.view(row, key);
        extents[row] = RowExtent.of(content.array, content.offset, content.length, crc);
        if (rest == Rest.KEPT) {
          long offset = inPlace && batch.views != null ? batch.views.offsets[row] : -1;
          places[row] =
              offset >= 0
                  ? FilePlace.of(RowStore.original(piece), offset)
                  : FilePlace.of(
                      RowStore.copies(work.first()),
                      copies.add(work.spread().rowPart(partitions[row]), content));
        }
      }
      RowKeys rows =
          new RowKeys(
              texts,
              batch.tags,
              batch.times,
              batch.origins,
              RowKeys.numbers(batch.indices, places, extents, batch.stamps));
      if (parts == 1) {
        keys.add(0, rows);
      } else {
        for (int row = 0; row < batch.size; row++) {
          keys.append(partitions[row], rows, row);
        }
      }
    }

    @Override
    public Result finish(RangeReader.Trace trace) {
      return new Result(trace, reader.summary(), keyFile, copies.files);
    }

    @Override
    public void close() throws IOException {
      IOUtils.close(keys, copies);
    }
  }
}
