package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Groups input files into tasks, by their sizes alone, so that no result depends on the workers.
 */
record Shares(List<List<InputFile>> files, Reading reading) {
  private static final long MOST_BYTES = 32 << 20;
  private static final int LEAST_SHARES = 4;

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
    return new Shares(shares, reading.with(table.shape()));
  }

  /**
   * With the list of {@code --exclude-keys} as one more share: all files that a result depends on.
   */
  List<List<InputFile>> inputs() {
    Shape shape = reading.shape();
    return shape == null || shape.excluded().isEmpty()
        ? files
        : Stream.concat(files.stream(), Stream.of(shape.excluded())).toList();
  }
}
