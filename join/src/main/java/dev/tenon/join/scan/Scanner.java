package dev.tenon.join.scan;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.join.keys.CityHash32;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.KeyWriter;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.plan.Input;
import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.plan.Origin;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.time.DayCounter;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.input.FileRange;
import dev.tenon.records.input.RangeReader;
import dev.tenon.records.rows.Note;
import dev.tenon.records.rows.Notes;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Survey;
import dev.tenon.records.rows.Times;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Scratch;
import dev.tenon.records.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.apache.commons.io.IOUtils;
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
    long memory) {
  /** What becomes of a row, beside its key. */
  public enum Rest {
    /** It can be fetched by its key. */
    KEPT,
    /** It travels with its key, in place of the tags. */
    CARRIED,
    /** It is checked, and will be read again. */
    CHECKED,
    /** It is not even read. */
    UNREAD
  }

  /** Smaller files are copied, since a process can map only so many. */
  private static final long LEAST_MAPPED_BYTES = 1 << 20;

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

  public Result scan(Work work, Scratch.Staging staging, Progress progress) throws IOException {
    RangeReader.Trace trace = RangeReader.Trace.UNREAD;
    Reading reading =
        new KeyReader(input)
            .reading(shape)
            .with(rest == Rest.UNREAD ? Reading.Use.VALUES : Reading.Use.BYTES);
    Pass[] pass = {new Pass(work, staging, progress)};
    try {
      for (int at = 0; at < work.ranges().size(); at++) {
        FileRange range = work.ranges().get(at);
        int number = at;
        if (range.file().size() > KeyRow.MAX_WITHIN) {
          throw badInput(
              "%s has 1 TiB or more, which is the limit for one file; split it.",
              range.file().path());
        }
        trace =
            new RangeReader(storage, range, reading)
                .read(
                    work.start(),
                    rows -> {
                      if (pass[0].current == number) {
                        pass[0].close();
                        pass[0] = new Pass(work, staging, progress);
                      }
                      pass[0].read(rows, number);
                    });
        storage.checkUnchanged(range.file());
      }
    } finally {
      pass[0].close();
    }
    return new Result(trace, pass[0].summary(), pass[0].keyFile, pass[0].copies.files);
  }

  /** One go at the work. A wrong guess at a range's start is followed by another. */
  private final class Pass implements Closeable {
    final Path keyFile;
    final CopiesWriter copies;
    int current = -1;

    private final Work work;
    private final Progress progress;
    private final KeyReader reader = new KeyReader(input);
    private final KeyWriter keys;
    private final @Nullable Survey survey = surveys.get();
    private final Notes notes = new Notes();
    private final DayCounter days = new DayCounter(ZoneId.of(input.options().time().calendar()));
    private final boolean grows = input.origin() instanceof Origin.Source;
    private final CRC32C crc = new CRC32C();
    private final int parts;
    private final long bytes;
    private long bytesDone;
    private long count;
    private long invalid;
    private long late;
    private long outOfReach;
    private long outside;
    private long oldest = Long.MAX_VALUE;
    private long newest = Long.MIN_VALUE;
    private @Nullable String firstFlaw;

    Pass(Work work, Scratch.Staging staging, Progress progress) throws IOException {
      this.work = work;
      this.progress = progress;
      parts = work.spread().parts();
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

    void read(Rows rows, int at) throws IOException {
      current = at;
      FileRange range = work.ranges().get(at);
      reader.check(rows, shape);
      boolean inPlace = !work.spread().shuffled() && range.file().size() >= LEAST_MAPPED_BYTES;
      while (readSome(rows, work.first() + at, inPlace)) {
        progress.at(
            (double) (bytesDone + Math.max(0, rows.offset() - range.from())) / bytes, count);
      }
      notes.addAll(rows.notes());
      bytesDone += range.bytes();
      progress.at((double) bytesDone / bytes, count);
    }

    private boolean readSome(Rows rows, int number, boolean inPlace) throws IOException {
      for (int row = 0; row < Progress.EVERY; row++) {
        if (!rows.next()) {
          return false;
        }
        String flaw = reader.accept(rows);

        count++;
        if (flaw == null) {
          add(rows, number, inPlace);
        } else {
          skip(rows, flaw);
        }
      }
      return true;
    }

    private void skip(Rows rows, String flaw) {
      if (invalid++ == 0) {
        firstFlaw = rows.where() + " " + flaw;
      }
      // It has no key to go by, so only a sole partition can give it an index.
      if (leavesGaps && parts == 1) {
        keys.skip(0);
      }
    }

    private void add(Rows rows, int number, boolean inPlace) throws IOException {
      KeyRow row = reader.row;
      if (row.micros != Times.NONE) {
        InputOptions.Time time = input.options().time();
        if (row.micros < work.lateBefore() && time.uses(row.micros)) {
          late++;
          if (leavesGaps) {
            keys.skip(0);
          }
          return;
        }
        oldest = Math.min(oldest, row.micros);
        // A source's watermark follows its newest time, and must not leap to "never".
        newest = grows && row.micros >= Times.NEVER ? newest : Math.max(newest, row.micros);
        days.add(row.micros);
        if (!time.uses(row.micros)) {
          outOfReach++;
          // So that a column has one type, whichever part of a file the bounds take.
          describe(rows);
          return;
        }
        outside += time.limits() == null || time.limits().kept().contains(row.micros) ? 0 : 1;
      }
      if (rest == Rest.CARRIED) {
        Slice whole = rows.row();
        row.tags.set(whole.array, whole.offset, whole.length);
      }
      Slice content = rest == Rest.KEPT ? rows.row() : row.key;
      int part = CityHash32.partition(row.key, parts);
      row.index = keys.span(part);
      row.origin = KeyRow.place(number, rows.number());
      row.length = content.length;
      row.checksum = KeyRow.checksum(content.array, content.offset, content.length, crc);
      row.location =
          rest != Rest.KEPT
              ? 0
              : inPlace && rows.offset() >= 0
                  ? KeyRow.place(RowStore.original(number), rows.offset())
                  : KeyRow.place(RowStore.copies(work.first()), copies.add(part, content));
      keys.add(part, row);
      describe(rows);
    }

    private void describe(Rows rows) {
      if (survey != null) {
        rows.describe(survey);
      }
    }

    ScanSummary summary() {
      notes.count(Note.Kind.FILTERED, outOfReach);
      notes.count(Note.Kind.OUTSIDE, outside);
      return new ScanSummary(
          count - outOfReach,
          invalid,
          late,
          firstFlaw,
          reader.unreadableTimes(),
          new TimeSpan(oldest, newest),
          survey == null ? List.of() : survey.columns(),
          new Notes()
              .addAll(notes.list())
              .addAll(reader.notes())
              .addAll(survey == null ? List.of() : survey.notes.list())
              .list(),
          reader.sightings(days.byDay()));
    }

    @Override
    public void close() throws IOException {
      IOUtils.close(keys, copies);
    }
  }
}
