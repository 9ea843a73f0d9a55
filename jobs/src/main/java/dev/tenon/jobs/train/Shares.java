package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.records.block.Output;
import dev.tenon.records.input.Listing;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Groups input files into tasks, by their sizes alone, so that no result depends on the workers.
 */
final class Shares {
  private static final long MOST_BYTES = 32 << 20;
  private static final int LEAST_SHARES = 4;

  private Shares() {}

  /** A join's whole output stands for its merged side. */
  static Path side(Storage storage, String input) {
    Output output = new Output(Path.of(input));
    List<String> sides =
        Output.SIDES.stream()
            .filter(
                side -> storage.isFolder(output.folder()) && storage.isFolder(output.blocks(side)))
            .toList();
    if (sides.size() > 1) {
      throw badInput(
          "%s holds two sides; name one, such as %s, or join with --merge.",
          input, output.folder().resolve(sides.get(0)));
    }
    return sides.isEmpty() ? output.folder() : output.folder().resolve(sides.get(0));
  }

  static List<List<InputFile>> of(Storage storage, Path input) throws IOException {
    Listing listing = Listing.of(storage, input.toString());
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
    return shares;
  }
}
