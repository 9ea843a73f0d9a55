package dev.tenon.jobs.join;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.Layout;
import dev.tenon.join.Side;
import dev.tenon.records.storage.InputFile;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code _tenon/join.json}: which join an output folder belongs to.
 *
 * @param run names the folder of this run's files; an overwrite starts another
 * @param jobKey the job that started the run
 * @param spec as JSON, so that options added later take their defaults
 * @param sources the id of each side that is a source
 * @param folders whether partitions are the input's folders, rather than hashes
 */
record Manifest(
    int version,
    String run,
    String jobKey,
    Json spec,
    List<InputFile> leader,
    List<InputFile> follower,
    Map<String, String> sources,
    Layout layout,
    List<Integer> partitions,
    boolean folders,
    List<Scan> scans) {
  /** Of everything under {@code _tenon}, and of the report. */
  static final int VERSION = 1;

  static final String RUN_PREFIX = "run-";

  /**
   * Files that one task reads.
   *
   * @param partition the folder that they lie in, or -1 for flat input
   */
  record Scan(Side side, int first, int count, int partition) {
    String name() {
      return side.word() + "-" + first;
    }
  }

  boolean grows() {
    return !sources.isEmpty();
  }

  JoinSpec options() {
    return JoinSpec.from(spec);
  }

  List<InputFile> files(Side side) {
    return side.pick(leader, follower);
  }

  /** The first way in which another join differs in its output, as a phrase, or null. */
  @Nullable String difference(Manifest other) {
    if (!leader.equals(other.leader)
        || !follower.equals(other.follower)
        || !sources.equals(other.sources)) {
      return "other input files, or files that have changed since";
    }
    Map<?, ?> mine = Json.of(options()).as(TreeMap.class);
    Map<?, ?> theirs = Json.of(other.options()).as(TreeMap.class);
    Set<String> harmless =
        Set.of("leader", "follower", "out", "memory", "overwrite", "peerWorkers", "maxKeyPairs");
    return Stream.concat(mine.keySet().stream(), theirs.keySet().stream())
        .map(String::valueOf)
        .filter(
            option ->
                !harmless.contains(option) && !Objects.equals(mine.get(option), theirs.get(option)))
        .findFirst()
        .map(option -> "another " + flag(option))
        .orElse(null);
  }

  static String flag(String option) {
    return "--" + option.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
  }
}
