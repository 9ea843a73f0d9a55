package dev.tenon.tracker.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.source.SourceView;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who holds each partition of a source, on one track. It has an entry of its own, so that changing
 * it wakes no task.
 */
public record Tracks(Map<Integer, SourceView.Track> partitions) {
  public static final Tracks FREE = new Tracks(Map.of());

  /** A dead holder holds nothing. */
  public SourceView.Track of(int partition, Predicate<String> alive) {
    SourceView.Track track = partitions.getOrDefault(partition, SourceView.Track.FREE);
    return track.step() == SourceView.Step.HELD && !alive.test(requireNonNull(track.holder()))
        ? SourceView.Track.FREE
        : track;
  }

  public Change<Tracks, Integer> allocate(
      Source source, String holder, @Nullable Integer named, Predicate<String> alive) {
    source.checkPartition(named);
    SourceView.Track mine = new SourceView.Track(SourceView.Step.HELD, holder);
    List<Integer> candidates =
        named == null
            ? IntStream.range(0, source.spec().partitions()).boxed().toList()
            : List.of(named);
    int partition =
        candidates.stream()
            .filter(at -> mine.equals(partitions.get(at)))
            .findFirst()
            .or(
                () ->
                    candidates.stream()
                        .filter(at -> of(at, alive).step() == SourceView.Step.FREE)
                        .findFirst())
            .orElse(-1);
    if (partition < 0 && named != null) {
      throw source.conflict("has given partition " + named + " to " + of(named, alive).holder());
    }
    return new Change<>(partition < 0 ? this : with(partition, mine), partition);
  }

  public Tracks complete(Source source, String holder, int partition) {
    if (!holder.equals(partitions.getOrDefault(partition, SourceView.Track.FREE).holder())) {
      throw source.conflict("lets only the holder of partition " + partition + " finish it");
    }
    return with(partition, new SourceView.Track(SourceView.Step.DONE, holder));
  }

  private Tracks with(int partition, SourceView.Track track) {
    Map<Integer, SourceView.Track> next = new TreeMap<>(partitions);
    return track.equals(next.put(partition, track)) ? this : new Tracks(next);
  }
}
