package dev.tenon.jobs.explain;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.block.Unfinished;
import dev.tenon.jobs.trainset.BuildRun;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What became of the rows of one key, in the output of a join or a build. */
public sealed interface Explanation permits JoinExplanation, BuildExplanation {
  /**
   * The key has one value for each column.
   *
   * @param columns of a build's leader, to look the key up in; empty for those of its labels
   */
  static Explanation of(Storage storage, Path out, List<String> columns, List<String> key)
      throws IOException {
    if (storage.isFolder(out) && Unfinished.isMarked(storage, out)) {
      throw Unfinished.refusal(storage, out);
    }
    List<BuildRun> builds = BuildRun.under(storage, out);
    if (builds.isEmpty() && !columns.isEmpty()) {
      throw badInput("--key is for a build; a join has its own.");
    }
    return builds.isEmpty()
        ? JoinExplanation.of(storage, out, key)
        : BuildExplanation.of(builds, columns, key);
  }
}
