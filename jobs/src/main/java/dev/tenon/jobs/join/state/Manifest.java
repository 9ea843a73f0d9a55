package dev.tenon.jobs.join.state;

import dev.tenon.api.Json;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.Spread;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.storage.InputFile;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
 * @param shuffleFiles as in {@link Spread}; for an ordered run, see {@link #hasLargeFollower}
 * @param ordered whether the output keeps the leader's whole order, with a partition for each of
 *     its scans
 * @param streamed whether the follower is loaded into memory, and the leader is read once as it is
 *     written
 * @param skippedFiles those that a filter has ruled out by their folders
 * @param warnings the planner's
 */
public record Manifest(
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
    List<InputScan> scans,
    int shuffleFiles,
    boolean ordered,
    boolean streamed,
    Map<Side, Integer> skippedFiles,
    List<String> warnings) {
  public Manifest {
    skippedFiles = skippedFiles == null ? Map.of() : skippedFiles;
    warnings = warnings == null ? List.of() : warnings;
  }

  /**
   * Of everything under {@code _tenon}. Version 1 is the same with no ranges, no shuffle and only
   * CSV and TFRecord.
   */
  public static final int VERSION = 2;

  /** Returns the follower's part of a partition of a streamed run, in which keys meet. */
  public List<InputScan> followerScans(int partition) {
    return scans.stream()
        .filter(scan -> scan.side() == Side.FOLLOWER && (!folders || scan.partition() == partition))
        .toList();
  }

  /** Returns the leader's part of a partition of an output that is ordered or streamed. */
  public List<InputScan> leaderScans(int partition) {
    // The leader's scans come first.
    return (ordered ? scans.stream().skip(partition).limit(1) : scans.stream())
        .filter(scan -> scan.side() == Side.LEADER && (!folders || scan.partition() == partition))
        .toList();
  }

  /** Whether the run is ordered, and its follower cannot be read at random. */
  public boolean hasLargeFollower() {
    return ordered && shuffleFiles > 0;
  }

  /** An ordered run copies rows only where they or their copies are remote, and then not by key. */
  Spread spread(boolean remote) {
    return ordered
        ? new Spread(partitions.size(), hasLargeFollower() && remote ? 1 : 0, false)
        : new Spread(folders ? 1 : partitions.size(), shuffleFiles);
  }

  /** The partitions that have blocks. The others are those in which keys meet. */
  public List<Integer> outputPartitions() {
    return !ordered
        ? partitions
        : IntStream.range(
                0,
                (int)
                    Math.max(1, scans.stream().filter(scan -> scan.side() == Side.LEADER).count()))
            .boxed()
            .toList();
  }

  public boolean grows() {
    return !sources.isEmpty();
  }

  public JoinPlan plan() {
    return Plans.ofStored(spec);
  }

  public List<InputFile> files(Side side) {
    return side.pick(leader, follower);
  }

  /**
   * The first way in which another join differs in its output, as a phrase, or null.
   *
   * @param options this run's own, with any that it has gained
   * @param stopped whether it may gain more
   */
  @Nullable String difference(Manifest other, Json options, boolean stopped) {
    if (!leader.equals(other.leader)
        || !follower.equals(other.follower)
        || !sources.equals(other.sources)
        || Stream.of(Side.values())
            .anyMatch(
                side ->
                    !layout.shape(side).excluded().equals(other.layout.shape(side).excluded()))) {
      return "other input files, or files that have changed since";
    }
    return Differences.first(
            options,
            other.spec,
            layout.outFormats(plan()).stream().anyMatch(RowFormat::isColumnar),
            stopped)
        .map(flag -> "another " + flag)
        .orElse(null);
  }
}
