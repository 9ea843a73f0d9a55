package dev.tenon.engine.keys;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.Keyed;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One side's rows in one partition, in order. They can be read any number of times. */
public record Keys(Storage storage, List<Segment> segments) {
  /** One part of a key file. */
  public static Keys of(Storage storage, Path file, int part) throws IOException {
    return of(
        storage,
        requireNonNull(file.getParent()),
        List.of(new Segment.Ref(file.getFileName().toString(), part)),
        0);
  }

  /** Segments whose rows follow one another, from an index on. */
  public static Keys of(Storage storage, Path folder, List<Segment.Ref> refs, long firstIndex)
      throws IOException {
    List<Segment> segments = new ArrayList<>();
    long base = firstIndex;
    for (Segment segment : Segment.readAll(storage, folder, refs)) {
      segments.add(segment.from(base));
      base += segment.span();
    }
    return new Keys(storage, segments);
  }

  /** The index at which the first segment starts. */
  public long base() {
    long base = segments.isEmpty() ? 0 : segments.get(0).base();
    if (segments.stream()
        .anyMatch(segment -> segment.base() + segment.span() - base > Integer.MAX_VALUE)) {
      throw badInput(
          "A partition has more than 2,147,483,647 rows on one side; raise --partitions.");
    }
    return base;
  }

  public long rows() {
    return segments.stream().mapToLong(Segment::rows).sum();
  }

  public KeyCursor open() {
    return new KeyCursor(new BatchCursor(storage, segments));
  }

  /** Returns the sum of {@link Segment#bytes}. */
  public long bytes() {
    return segments.stream().mapToLong(Segment::bytes).sum();
  }

  /** Reads files that {@link BatchFileWriter} wrote. */
  public Keyed.Cursor batches() {
    return new BatchCursor(storage, segments);
  }
}
