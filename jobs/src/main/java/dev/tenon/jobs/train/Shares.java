package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shares an input out among tasks, by its files' sizes alone, so that no result depends on the
 * workers.
 *
 * @param files in groups, of which one that is a single large file is cut into several shares
 * @param cuts by group, its number of shares
 */
record Shares(List<List<InputFile>> files, List<Integer> cuts, Reading reading) {
  /** The stage that finds where the shares of large files begin. */
  static final String CUT = "cut";

  private static final long MOST_BYTES = 32 << 20;
  private static final int LEAST_SHARES = 4;

  /** The rows that a share has of each of its files. */
  record Portion(RangeReader.Start start, long to) {
    static final Portion WHOLE = new Portion(RangeReader.Start.BEGINNING, FileRange.END);
  }

  /**
   * A file to cut, which begins with the share {@code first}. The whole input has so many shares.
   */
  private record Cut(InputFile file, int first, int shares) {}

  /** A join's whole output stands for its merged side. */
  static Path side(Storage storage, String input) {
    Output output = new Output(Path.of(input));
    List<String> sides =
        Output.SIDES.stream()
            .filter(
                side ->
                    storage.isFolder(output.folder())
                        && Stream.of(false, true)
                            .anyMatch(
                                flat ->
                                    storage.isFolder(
                                        BlockFolder.of(output.folder().resolve(side), flat)
                                            .path())))
            .toList();
    if (sides.size() > 1) {
      throw badInput(
          "%s holds two sides; name one, such as %s, or join with --merge.",
          input, output.folder().resolve(sides.get(0)));
    }
    return sides.isEmpty() ? output.folder() : output.folder().resolve(sides.get(0));
  }

  /** The named columns are those that the job's options or its model use. */
  static Shares of(Storage storage, Path input, @Nullable InputSpec spec, List<String> named)
      throws IOException {
    Reading reading = Reading.of(requireNonNullElse(spec, InputSpec.USUAL), named);
    Table table = Table.ofOnly(storage, input.toString(), reading);
    Listing listing = Listing.NONE.with(table.files());
    long target = Math.min(MOST_BYTES, listing.bytes() / LEAST_SHARES);
    List<List<InputFile>> shares = new ArrayList<>();
    long bytes = Long.MAX_VALUE / 2;
    for (InputFile file : listing.files()) {
      if (bytes + file.size() / 2 > target) {
        shares.add(new ArrayList<>());
        bytes = 0;
      }
      shares.get(shares.size() - 1).add(file);
      bytes += file.size();
    }
    if (shares.isEmpty()) {
      throw badInput("%s holds no rows.", input);
    }
    reading = reading.with(table.shape());
    List<Integer> cuts = new ArrayList<>();
    for (List<InputFile> group : shares) {
      cuts.add(group.size() > 1 ? 1 : ranges(storage, group.get(0), reading).size());
    }
    return new Shares(shares, cuts, reading);
  }

  /** A large row group would leave some ranges empty. */
  private static List<FileRange> ranges(Storage storage, InputFile file, Reading reading)
      throws IOException {
    Shape shape = reading.shape();
    List<FileRange> ranges = new ArrayList<>();
    for (FileRange range : FileRange.cut(storage, file, MOST_BYTES, reading)) {
      if (ranges.isEmpty()
          || shape == null
          || shape.format() != Format.PARQUET
          || new RangeReader(storage, range, reading).hasRowGroup()) {
        ranges.add(range);
      }
    }
    return ranges;
  }

  int count() {
    return cuts.stream().mapToInt(count -> count).sum();
  }

  /**
   * Stores the shares that are whole files, and returns the stage that stores the others, if there
   * are any.
   */
  Optional<Plan> store(Work work) throws IOException {
    work.put(Work.READING, reading);
    List<Plan.Task> tasks = new ArrayList<>();
    int all = count();
    for (int group = 0, share = 0; group < files.size(); share += cuts.get(group++)) {
      if (cuts.get(group) == 1) {
        work.putShare(share, files.get(group), Portion.WHOLE);
      } else {
        tasks.add(Plan.Task.of(new Cut(files.get(group).get(0), share, all)));
      }
    }
    return tasks.isEmpty() ? Optional.empty() : Optional.of(new Plan.Stage(CUT, tasks));
  }

  /**
   * Skims a file from its start, and stores its shares. The result says how many shares the input
   * has.
   */
  static Outcome cut(TaskContext context, Work work) throws IOException {
    Cut cut = context.payload().as(Cut.class);
    Storage storage = work.storage();
    storage.checkUnchanged(cut.file);
    Reading reading = work.reading();
    List<FileRange> ranges = ranges(storage, cut.file, reading);
    RangeReader.Start start = RangeReader.Start.BEGINNING;
    for (int at = 0; at < ranges.size(); at++) {
      work.putShare(cut.first + at, List.of(cut.file), new Portion(start, ranges.get(at).to()));
      if (at + 1 < ranges.size()) {
        start = new RangeReader(storage, ranges.get(at), reading).startOfNext(start);
      }
      context.progress((at + 1.0) / ranges.size(), start.rowsBefore());
    }
    return Outcome.done(cut.shares);
  }

  /**
   * With the list of {@code --exclude-keys} as one more share: all files that a result depends on.
   */
  static List<List<InputFile>> inputs(List<List<InputFile>> files, Reading reading) {
    Shape shape = reading.shape();
    return shape == null || shape.excluded().isEmpty()
        ? files
        : Stream.concat(files.stream(), Stream.of(shape.excluded())).toList();
  }
}
