package dev.tenon.jobs.join.inspect;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.jobs.join.state.Run;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.records.block.Output;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a key lies on each side of a join, and what became of each of its rows. It reads the input
 * again.
 */
public record Explanation(String key, List<Found> leader, List<Found> follower) {

  /** One input row. The index is -1 for an invalid row. */
  public record Found(
      String file, long row, int partition, long index, @Nullable String time, String fate) {}

  /** The key is given as one value per column. */
  public static Explanation of(Storage storage, Path out, List<String> parts) throws IOException {
    Run run =
        Run.find(storage, new Output(out))
            .orElseThrow(
                () ->
                    badInput(
                        "%s holds no join of Tenon's; name the --out of a join that had both"
                            + " inputs.",
                        out));
    JoinPlan plan = run.manifest().plan();
    if (plan.options(Side.LEADER).keys().stream().noneMatch(key -> key.size() == parts.size())) {
      throw badInput(
          "The join's key is %s; give one value for each of its columns.",
          plan.options(Side.LEADER).key());
    }
    Bytes key = KeyParts.of(parts);
    KeyOutcomes outcomes =
        new KeyOutcomes(
            run,
            key,
            new KeySearch(run, Side.LEADER, key).rows(),
            new KeySearch(run, Side.FOLLOWER, key).rows());
    return new Explanation(
        String.join(",", parts), outcomes.of(Side.LEADER), outcomes.of(Side.FOLLOWER));
  }
}
