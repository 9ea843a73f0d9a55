package dev.tenon.join.keys;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One side's rows in one partition, in order. They can be read any number of times. */
public record Keys(Storage storage, List<Segment> segments) {
  /** The same part of each of these key files, one after another. */
  public static Keys of(Storage storage, List<Path> files, int part) throws IOException {
    return of(storage, files, part, 0);
  }

  public static Keys of(Storage storage, List<Path> files, int part, long firstIndex)
      throws IOException {
    List<Segment> segments = new ArrayList<>();
    long base = firstIndex;
    for (Path file : files) {
      Segment segment = Segment.read(storage, file, part, base);
      segments.add(segment);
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

  public long keyBytes() {
    return segments.stream().mapToLong(Segment::keyBytes).sum();
  }

  public KeyCursor open() {
    return new KeyCursor(storage, segments);
  }
}
