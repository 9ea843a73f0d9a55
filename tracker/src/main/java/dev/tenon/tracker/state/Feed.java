package dev.tenon.tracker.state;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.feed.FeedSpec;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A feed's settings and its list of blocks, which lies in pages that never change.
 *
 * @param folders those of the dataset's that it reads, by their place among a block's files; empty
 *     until the list is begun
 * @param pages each page's name; all but the last are full
 * @param seen how many of each partition's blocks have been looked at
 * @param skipped by partition, the numbers that earlier feeds have had
 * @param witnesses some of those blocks, by which a rewritten dataset is known
 * @param deleted the entry stays, so that its version never starts again
 */
public record Feed(
    FeedSpec spec,
    String id,
    long job,
    Map<Integer, String> folders,
    List<String> pages,
    int blocks,
    long rows,
    Map<Integer, Long> seen,
    Map<Integer, Positions> skipped,
    List<Block> witnesses,
    @Nullable String failure,
    boolean closed,
    boolean deleted) {
  public static final int PAGE = 128;

  public static Feed of(
      FeedSpec spec, String id, long job, Map<Integer, Positions> skipped, List<Block> witnesses) {
    return new Feed(
        spec, id, job, Map.of(), List.of(), 0, 0, Map.of(), skipped, witnesses, null, false, false);
  }

  /** With no more blocks to come: as its user wants or, with a reason, against that. */
  public Feed stop(@Nullable String reason) {
    return new Feed(
        spec,
        id,
        job,
        folders,
        pages,
        blocks,
        rows,
        seen,
        skipped,
        witnesses,
        reason,
        reason == null,
        false);
  }

  /**
   * Ends a feed that has blocks at one of the paths, which another job is about to write afresh.
   */
  public Feed replace(long by, List<String> paths) {
    return by == job || replaced() || Collections.disjoint(folders.values(), paths)
        ? this
        : new Feed(
            spec,
            id,
            job,
            folders,
            pages,
            blocks,
            rows,
            seen,
            skipped,
            witnesses,
            "Job " + by + " has replaced its files; delete the feed, and create it again.",
            true,
            false);
  }

  /** Nothing else fails a feed whose list is fixed. */
  public boolean replaced() {
    return closed && failure != null;
  }

  public Feed delete() {
    return deleted
        ? this
        : new Feed(
            spec, id, job, Map.of(), List.of(), 0, 0, Map.of(), Map.of(), List.of(), null, true,
            true);
  }

  /**
   * The positions that can be handed out, up to an epoch's end. Later epochs start only once the
   * list is fixed.
   */
  public long end(int lastEpoch) {
    return (long) blocks * (closed ? Math.min(spec.epochCount() - 1, lastEpoch) + 1 : 1);
  }

  /**
   * The list's indices in an epoch's order. {@link Random}'s algorithm is fixed by its
   * specification.
   */
  public int[] order(int epoch) {
    int[] order = IntStream.range(0, blocks).toArray();
    if (spec.seed() != 0 && !(spec.follow() && epoch == 0)) {
      Random random = new Random(new Random(spec.seed()).nextLong() + epoch * 0x9e3779b97f4a7c15L);
      for (int at = blocks - 1; at > 0; at--) {
        int other = random.nextInt(at + 1);
        int moved = order[at];
        order[at] = order[other];
        order[other] = moved;
      }
    }
    return order;
  }

  public TenonException conflict(String phrase) {
    return new TenonException(ErrorCode.CONFLICT, "The feed " + spec.name() + " " + phrase + ".");
  }
}
