package dev.tenon.tracker.feeds;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.JobView;
import dev.tenon.api.feed.FeedView;
import dev.tenon.tracker.jobs.JobViews;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.FeedProgress;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.Positions;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Feeds as users see them. */
record FeedViews(Ledger ledger, Jobs jobs, JobViews views) {
  private static final int EPOCHS_AROUND = 500;

  /** Why a feed whose list is open will get no more blocks, or null. */
  @Nullable String failure(Feed feed) {
    if (feed.failure() != null) {
      return feed.failure();
    }
    Job job = feed.closed() ? null : jobs.find(feed.job()).orElse(null);
    if (feed.closed()
        || (job != null && (job.end() == null || job.end().state() == JobView.State.SUCCEEDED))) {
      return null;
    }
    Job.End end = job == null ? null : job.end();
    return end != null && end.failure() != null
        ? end.failure().message()
        : "Job " + feed.job() + ", which its blocks come from, was cancelled or has expired.";
  }

  @Nullable String waitingFor(Feed feed) {
    if (feed.closed() || failure(feed) != null) {
      return failure(feed);
    }
    String cause = views.job(jobs.get(feed.job())).waitingFor();
    return (feed.spec().follow() ? "more blocks from job " : "the index of job ")
        + feed.job()
        + (cause == null ? "" : ", which waits for " + cause);
  }

  FeedView of(Feed feed, FeedProgress progress) {
    ReaderHeartbeats heartbeats = new ReaderHeartbeats(ledger.entries, feed);
    FeedView.State state =
        failure(feed) != null
            ? FeedView.State.FAILED
            : feed.folders().isEmpty() && !feed.closed()
                ? FeedView.State.INDEXING
                : progress.usedUp(feed) ? FeedView.State.USED_UP : FeedView.State.OPEN;
    List<FeedView.Reader> readers =
        progress.readers().entrySet().stream()
            .map(
                entry -> {
                  FeedProgress.Holder reader = entry.getValue();
                  return new FeedView.Reader(
                      reader.name(),
                      reader.rank(),
                      reader.claim() != FeedProgress.LEFT
                          && heartbeats.life(entry.getKey()) != FeedProgress.Life.DEAD,
                      reader.held().above().count(),
                      reader.acknowledged(),
                      heartbeats.waitingMillis(entry.getKey()),
                      reader.padded(),
                      reader.dropped());
                })
            .sorted(
                Comparator.comparing(
                        (FeedView.Reader reader) -> requireNonNullElse(reader.rank(), 0))
                    .thenComparing(FeedView.Reader::name))
            .toList();
    return new FeedView(
        feed.spec(),
        feed.id(),
        state,
        feed.job(),
        waitingFor(feed),
        feed.blocks(),
        feed.rows(),
        !feed.closed() && feed.spec().follow(),
        epochs(feed, progress),
        readers,
        new LostReaders(ledger, feed, heartbeats).list(progress),
        IntStream.range(0, progress.ranks())
            .filter(
                rank ->
                    readers.stream()
                            .noneMatch(
                                reader -> reader.alive() && Objects.equals(reader.rank(), rank))
                        && progress.hasBlocksLeft(feed, rank))
            .boxed()
            .toList());
  }

  private static List<FeedView.Epoch> epochs(Feed feed, FeedProgress progress) {
    long size = feed.blocks();
    int current =
        (int)
            (progress.passes().values().stream().mapToLong(Positions::floor).min().orElse(0)
                / Math.max(1, size));
    return IntStream.range(
            Math.max(0, current - EPOCHS_AROUND),
            Math.min(feed.spec().epochCount(), current + EPOCHS_AROUND))
        .mapToObj(
            epoch ->
                new FeedView.Epoch(
                    epoch,
                    size * Math.max(1, progress.passes().size()),
                    progress.passes().values().stream()
                        .mapToLong(pass -> pass.count(epoch * size, (epoch + 1) * size))
                        .sum(),
                    progress.readers().values().stream()
                        .mapToLong(reader -> reader.held().count(epoch * size, (epoch + 1) * size))
                        .sum()))
        .toList();
  }
}
