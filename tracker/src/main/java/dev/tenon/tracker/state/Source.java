package dev.tenon.tracker.state;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source's settings and manifests. Its latest publications lie here too, until they fill a page.
 *
 * @param sealed how many publications have moved to pages
 * @param withdrawn by number
 * @param deleted the entry stays, so that its version never starts again
 */
public record Source(
    SourceSpec spec,
    String id,
    List<Manifest> manifests,
    long sealed,
    List<Publication> recent,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<Long, Publication> withdrawn,
    boolean closing,
    boolean deleted) {
  public static final int PAGE = 64;
  private static final int MAX_WITHDRAWN = 1000;

  public Source {
    withdrawn = withdrawn == null ? Map.of() : new TreeMap<>(withdrawn);
  }

  public record Manifest(
      long files,
      @Nullable Long latestTimestamp,
      @Nullable Long completeThrough,
      boolean finished) {
    Manifest add(Publication next, long timestamp) {
      return new Manifest(
          files + (next.path() == null ? 0 : 1),
          greater(latestTimestamp, next.path() == null ? null : timestamp),
          greater(completeThrough, next.completeThrough()),
          false);
    }

    Manifest lessOneFile() {
      return new Manifest(files - 1, latestTimestamp, completeThrough, finished);
    }

    private static @Nullable Long greater(@Nullable Long one, @Nullable Long other) {
      return one == null || (other != null && other > one) ? other : one;
    }
  }

  public static Source of(SourceSpec spec, String id) {
    return new Source(
        spec,
        id,
        Collections.nCopies(spec.partitions(), new Manifest(0, null, null, false)),
        0,
        List.of(),
        Map.of(),
        false,
        false);
  }

  /**
   * Replies whether the publication is in the source. The earlier request is the one that a sealed
   * page has for this path.
   */
  public Change<Source, Boolean> publish(
      Publication next, boolean dedup, @Nullable String earlierRequest, long now) {
    String earlier =
        standing(sealed, recent).stream()
            .filter(
                old ->
                    old.request().equals(next.request())
                        || (next.path() != null && next.path().equals(old.path())))
            .map(Publication::request)
            .findFirst()
            .orElse(earlierRequest);
    if (earlier != null) {
      if (!dedup && !earlier.equals(next.request())) {
        throw conflict("already has " + next.path() + "; pass --dedup to skip such files");
      }
      return new Change<>(this, earlier.equals(next.request()));
    }
    checkPartition(next.partition());
    List<Integer> open =
        IntStream.range(0, manifests.size())
            .filter(next::concerns)
            .filter(at -> !manifests.get(at).finished())
            .boxed()
            .toList();
    if (open.isEmpty()
        || (next.path() != null && next.partition() == null && open.size() < manifests.size())) {
      throw conflict(
          "is finished"
              + (manifests.stream().allMatch(Manifest::finished)
                  ? ""
                  : " in a partition of this file")
              + ", and takes no more");
    }
    if (next.timestamp() != null
        && (next.timestamp() < requireNonNullElse(spec.startTime(), Long.MIN_VALUE)
            || next.timestamp() > requireNonNullElse(spec.endTime(), Long.MAX_VALUE))) {
      throw badInput(
          "The timestamp %d lies outside the time range of the source %s.",
          next.timestamp(), spec.name());
    }
    List<Manifest> changed = new ArrayList<>(manifests);
    open.forEach(
        at ->
            changed.set(
                at, manifests.get(at).add(next, requireNonNullElse(next.timestamp(), now / 1000))));
    return new Change<>(
        new Source(
            spec,
            id,
            changed,
            sealed,
            Stream.concat(recent.stream(), Stream.of(next)).toList(),
            withdrawn,
            closing,
            false),
        true);
  }

  /** Forgets a page of publications, once it is stored on its own. */
  public Source seal(long first) {
    return first != sealed || recent.size() < PAGE
        ? this
        : new Source(
            spec,
            id,
            manifests,
            sealed + PAGE,
            List.copyOf(recent.subList(PAGE, recent.size())),
            withdrawn,
            closing,
            deleted);
  }

  /**
   * A watched source only closes: its watcher finishes each partition once the folder's last files
   * are in.
   */
  public Source finish(@Nullable Integer partition) {
    checkPartition(partition);
    boolean waits = partition == null && spec.watch() != null;
    Source next =
        new Source(
            spec,
            id,
            IntStream.range(0, manifests.size())
                .mapToObj(
                    at -> {
                      Manifest old = manifests.get(at);
                      return new Manifest(
                          old.files(),
                          old.latestTimestamp(),
                          old.completeThrough(),
                          old.finished() || (!waits && (partition == null || partition == at)));
                    })
                .toList(),
            sealed,
            recent,
            withdrawn,
            closing || waits,
            false);
    return next.equals(this) ? this : next;
  }

  /** Publications from a number on, with each withdrawn one emptied. */
  public List<Publication> standing(long first, List<Publication> published) {
    return IntStream.range(0, published.size())
        .mapToObj(
            at ->
                withdrawn.containsKey(first + at)
                    ? new Publication(
                        published.get(at).request(),
                        null,
                        published.get(at).partition(),
                        null,
                        null,
                        null,
                        Long.MIN_VALUE,
                        null)
                    : published.get(at))
        .toList();
  }

  public long timesWithdrawn(String path) {
    return withdrawn.values().stream().filter(file -> path.equals(file.path())).count();
  }

  public Source withdraw(long number, Publication file) {
    if (withdrawn.containsKey(number)) {
      return this;
    }
    if (withdrawn.size() >= MAX_WITHDRAWN) {
      throw conflict("has had the most files withdrawn that it can, " + MAX_WITHDRAWN);
    }
    Map<Long, Publication> all = new TreeMap<>(withdrawn);
    all.put(number, file);
    return new Source(
        spec,
        id,
        IntStream.range(0, manifests.size())
            .mapToObj(at -> file.concerns(at) ? manifests.get(at).lessOneFile() : manifests.get(at))
            .toList(),
        sealed,
        recent,
        all,
        closing,
        false);
  }

  public Source delete() {
    return deleted ? this : new Source(spec, id, List.of(), 0, List.of(), Map.of(), false, true);
  }

  public void checkPartition(@Nullable Integer partition) {
    if (partition != null && (partition < 0 || partition >= spec.partitions())) {
      throw badInput(
          "The source %s has the partitions 0 to %d, not %d.",
          spec.name(), spec.partitions() - 1, partition);
    }
  }

  public TenonException conflict(String phrase) {
    return new TenonException(ErrorCode.CONFLICT, "The source " + spec.name() + " " + phrase + ".");
  }
}
