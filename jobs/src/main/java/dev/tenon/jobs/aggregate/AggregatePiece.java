package dev.tenon.jobs.aggregate;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One task's input: a range of one file's bytes, or some files whole.
 *
 * @param again null at the first reading
 */
record AggregatePiece(
    String folder, List<InputFile> files, long from, long to, @Nullable Again again) {
  /**
   * A reading from another start than the one guessed.
   *
   * @param scans the scratch file of all results so far, in which this one's replaces that of this
   *     number
   */
  record Again(RangeReader.Start start, String scans, int number) {}

  AggregatePiece(String folder, List<InputFile> files, long from, long to) {
    this(folder, files, from, to, null);
  }

  /** Bounds what the planner and the merge hold in memory. */
  private static final int MAX_RANGES = 20_000;

  /** A task's result repeats its piece, and has more to say. */
  private static final int FILE_CHARS = Limits.TASK_CHARS / 4;

  long bytes() {
    return Math.min(to, files.stream().mapToLong(InputFile::size).sum()) - from;
  }

  /** The pieces in the order of the input. */
  static List<AggregatePiece> cut(Storage storage, AggregateSpec spec, Listing input, String folder)
      throws IOException {
    long size = Math.max(spec.rangeBytes(), input.bytes() / MAX_RANGES);
    List<AggregatePiece> pieces = new ArrayList<>();
    List<InputFile> batch = new ArrayList<>();
    long bytes = 0;
    long chars = 0;
    for (InputFile file : input.files()) {
      int length = Json.of(file).toString().length();
      if (!batch.isEmpty() && (bytes + file.size() > size || chars + length > FILE_CHARS)) {
        pieces.add(new AggregatePiece(folder, List.copyOf(batch), 0, FileRange.END));
        batch.clear();
        bytes = 0;
        chars = 0;
      }
      if (file.size() > size && FileRange.isDirect(storage, file, Query.reading(spec, null))) {
        for (long from = 0; from < file.size(); from += size) {
          pieces.add(
              new AggregatePiece(
                  folder,
                  List.of(file),
                  from,
                  from + size < file.size() ? from + size : FileRange.END));
        }
      } else {
        batch.add(file);
        bytes += file.size();
        chars += length;
      }
    }
    if (!batch.isEmpty()) {
      pieces.add(new AggregatePiece(folder, batch, 0, FileRange.END));
    }
    return pieces;
  }
}
