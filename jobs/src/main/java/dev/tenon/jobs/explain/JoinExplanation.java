package dev.tenon.jobs.explain;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a key lies on each side of a join, and what became of each of its rows. It reads the input
 * again.
 */
public record JoinExplanation(String key, List<Found> leader, List<Found> follower)
    implements Explanation {

  /** One input row. The index is -1 for an invalid row. */
  public record Found(
      String file, long row, int partition, long index, @Nullable String time, String fate) {}

  /** The key is given as one value per column. */
  public static JoinExplanation of(Storage storage, Path out, List<String> parts)
      throws IOException {
    Run run =
        Run.find(storage, new Output(out))
            .filter(found -> found.manifest().plan().party() == null)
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
    JoinExplanation found = new JoinExplanation(String.join(",", parts), List.of(), List.of());
    for (List<String> spelled : spellings(plan, parts)) {
      Bytes key = KeyParts.of(spelled);
      KeyOutcomes outcomes =
          new KeyOutcomes(
              run,
              key,
              new JoinRows(run, Side.LEADER, key).rows(),
              new JoinRows(run, Side.FOLLOWER, key).rows());
      found = new JoinExplanation(found.key, outcomes.of(Side.LEADER), outcomes.of(Side.FOLLOWER));
      if (!found.leader.isEmpty() || !found.follower.isEmpty()) {
        break;
      }
    }
    return found;
  }

  /**
   * What the values become in each key that they could be of, on either side, and then as they are.
   */
  private static List<List<String>> spellings(JoinPlan plan, List<String> parts) {
    Stream<List<String>> rewritten =
        plan.inputs().stream()
            .map(Input::options)
            .flatMap(
                options ->
                    options.keys().stream()
                        .filter(key -> key.size() == parts.size())
                        .map(
                            key ->
                                IntStream.range(0, key.size())
                                    .mapToObj(
                                        at ->
                                            new KeySteps(
                                                    KeySteps.ofColumn(options.keyAs(), key.get(at)))
                                                .apply(parts.get(at)))
                                    .toList()));
    return Stream.concat(
            rewritten.filter(key -> !key.contains("")), Stream.of(parts, KeyValues.typed(parts)))
        .distinct()
        .toList();
  }
}
