package dev.tenon.tracker.jobs;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.formats.rows.LateRows;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.ProgressPage;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the partitions of each unfinished join have shown, and its sum. */
public record Progresses(Ledger ledger) {

  void put(Job job, int partition, JoinProgress progress) {
    Limits.size("A partition's progress", Json.of(progress), Limits.TASK_CHARS);
    ledger.update(
        Key.progress(job) + partition / ProgressPage.SIZE,
        ProgressPage.class,
        () -> ProgressPage.EMPTY,
        page -> page.with(partition, progress));
  }

  public Map<Integer, JoinProgress> byPartition(Job job) {
    Map<Integer, JoinProgress> all = new TreeMap<>();
    if (job.request().type().equals(JoinSpec.TYPE) && !job.stages().isEmpty()) {
      ledger
          .keys(Key.progress(job))
          .forEach(
              key ->
                  all.putAll(
                      ledger
                          .find(key, ProgressPage.class)
                          .orElse(ProgressPage.EMPTY)
                          .partitions()));
    }
    return all;
  }

  /** Null before any partition has shown something. */
  @Nullable JoinProgress sum(Job job) {
    Collection<JoinProgress> all = byPartition(job).values();
    if (all.isEmpty()) {
      return null;
    }
    JoinProgress.Side leader = sum(all.stream().map(JoinProgress::leader));
    JoinProgress.Side follower = sum(all.stream().map(JoinProgress::follower));
    return new JoinProgress(
        all.stream().mapToLong(JoinProgress::pairs).sum(),
        leader,
        follower,
        Stream.concat(warning("leader", leader), warning("follower", follower)).toList());
  }

  private static JoinProgress.@Nullable Side sum(Stream<JoinProgress.@Nullable Side> sides) {
    return sides.filter(Objects::nonNull).reduce(Progresses::plus).orElse(null);
  }

  /** A partition that has had no row has no watermark, and is passed over. */
  private static JoinProgress.Side plus(JoinProgress.Side one, JoinProgress.Side other) {
    return new JoinProgress.Side(
        one.read() + other.read(),
        one.decided().plus(other.decided()),
        null,
        Stream.of(one.watermark(), other.watermark())
            .filter(Objects::nonNull)
            .min(Long::compare)
            .orElse(null),
        one.source(),
        Math.min(one.publications(), other.publications()));
  }

  private static Stream<String> warning(String name, JoinProgress.@Nullable Side side) {
    return side == null || side.decided().late() == 0
        ? Stream.of()
        : Stream.of(LateRows.warning(name, side.decided().late()));
  }
}
