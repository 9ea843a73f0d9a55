package dev.tenon.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.KeyWriter;
import dev.tenon.join.keys.Progress;
import dev.tenon.records.Bytes;
import dev.tenon.records.Column;
import dev.tenon.records.Rows;
import dev.tenon.records.Shape;
import dev.tenon.records.Slice;
import dev.tenon.records.Survey;
import dev.tenon.records.Times;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads input files once, checking every row, and writes their key file. A row that cannot later be
 * copied from where it lies goes to a rows file, in standard form.
 */
public final class Indexer {
  /** Smaller files are copied, since a process can map only so many. */
  private static final long LEAST_MAPPED_BYTES = 1 << 20;

  private static final int BUFFER_BYTES = 256 << 10;
  private static final int KEY_BUFFERS = 8 << 20;

  private final Storage storage;

  private final Shape shape;
  private final boolean surveyed;
  private final KeyReader reader;

  /** Whether a row that takes no part spends an index. The peer's protocol has no gaps. */
  private final boolean gaps;

  private final Survey survey = new Survey();
  private final Bytes copies = new Bytes(BUFFER_BYTES);
  private final CRC32C crc = new CRC32C();
  private long copied;
  private long rowCount;
  private long taken;
  private long late;
  private long oldest = Long.MAX_VALUE;
  private long newest = Long.MIN_VALUE;
  private long invalid;
  private @Nullable String firstFlaw;

  /**
   * What was read.
   *
   * @param rows invalid ones included
   * @param columns empty unless the output needs them
   */
  public record Summary(
      long rows,
      long invalid,
      long late,
      @Nullable String firstFlaw,
      long unreadableTimes,
      TimeSpan times,
      List<Column> columns) {
    public static final Summary NONE = new Summary(0, 0, 0, null, 0, TimeSpan.EMPTY, List.of());

    /** The sum has no columns. */
    public Summary plus(Summary more) {
      return new Summary(
          rows + more.rows,
          invalid + more.invalid,
          late + more.late,
          firstFlaw == null ? more.firstFlaw : firstFlaw,
          unreadableTimes + more.unreadableTimes,
          times.plus(more.times),
          List.of());
    }
  }

  /**
   * Which of a source's rows a partition takes.
   *
   * @param partitions 1 to take every row; else the row's key must hash to the partition
   * @param lateBefore the watermark, in epoch microseconds
   */
  public record Share(int partition, int partitions, long lateBefore) {
    public static final Share ALL = new Share(0, 1, Long.MIN_VALUE);

    /** An invalid row has no key to go by, so the first partition counts it. */
    public boolean takes(KeyRow row, boolean valid) {
      return partitions == 1
          || partition == (valid ? CityHash32.partition(row.key, partitions) : 0);
    }
  }

  /**
   * Files that follow one another on a side.
   *
   * @param first the number of the first one among the side's files
   * @param parts how many partitions their rows are spread over
   */
  public record Batch(int first, List<InputFile> files, int parts, Share share) {}

  public Indexer(Storage storage, JoinSpec spec, Side side, Shape shape, boolean surveyed) {
    this.storage = storage;

    this.shape = shape;
    this.surveyed = surveyed;
    this.reader = new KeyReader(spec, side);
    this.gaps = !Side.FOLLOWER.remote(spec);
  }

  public Summary index(Batch batch, Path keyFile, Path rowsFile, Progress progress)
      throws IOException {
    double total = Math.max(1, batch.files().stream().mapToLong(InputFile::size).sum());
    long done = 0;
    try (KeyWriter keys = new KeyWriter(storage.create(keyFile), batch.parts(), KEY_BUFFERS);
        OutputStream copiesOut = storage.create(rowsFile)) {
      for (int at = 0; at < batch.files().size(); at++) {
        InputFile file = batch.files().get(at);
        if (file.size() > KeyRow.MAX_WITHIN) {
          throw badInput(
              "%s has 1 TiB or more, which is the limit for one file; split it.", file.path());
        }
        try (Rows rows = reader.open(storage, file, shape)) {
          while (rows.next()) {
            add(rows, batch, at, keys);
            if (copies.length >= BUFFER_BYTES) {
              copies.drainTo(copiesOut);
            }
            if (++rowCount % Progress.EVERY == 0) {
              progress.at((done + Math.max(0, rows.offset())) / total, rowCount);
            }
          }
        }
        storage.checkUnchanged(file);
        done += file.size();
        progress.at(done / total, rowCount);
      }
      copies.drainTo(copiesOut);
    }
    return new Summary(
        taken,
        invalid,
        late,
        firstFlaw,
        reader.unreadableTimes(),
        new TimeSpan(oldest, newest),
        survey.columns());
  }

  private void add(Rows rows, Batch batch, int at, KeyWriter keys) throws IOException {
    String flaw = reader.accept(rows);
    if (!batch.share().takes(reader.row, flaw == null)) {
      return;
    }
    taken++;
    if (flaw != null) {
      if (invalid++ == 0) {
        firstFlaw = rows.where() + " " + flaw;
      }
      if (gaps && batch.parts() == 1 && batch.share().partitions() == 1) {
        keys.skip(0);
      }
      return;
    }
    KeyRow row = reader.row;
    if (row.micros != Times.NONE) {
      if (row.micros < batch.share().lateBefore()) {
        late++;
        if (gaps) {
          keys.skip(0);
        }
        return;
      }
      oldest = Math.min(oldest, row.micros);
      newest = Math.max(newest, row.micros);
    }
    Slice bytes = rows.row();
    int part = CityHash32.partition(row.key, batch.parts());
    row.index = keys.span(part);
    row.origin = KeyRow.place(batch.first() + at, rows.number());
    row.length = bytes.length;
    row.checksum = KeyRow.checksum(bytes.array, bytes.offset, bytes.length, crc);
    if (rows.offset() >= 0 && batch.files().get(at).size() >= LEAST_MAPPED_BYTES) {
      row.location = KeyRow.place(Payloads.original(batch.first() + at), rows.offset());
    } else {
      row.location = KeyRow.place(Payloads.copies(batch.first()), copied);
      copies.put(bytes);
      copied += bytes.length;
    }
    keys.add(part, row);
    if (surveyed) {
      rows.describe(survey);
    }
  }
}
