package dev.tenon.tracker.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.tracker.lease.LeaseId;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job, without its tasks. It alternates between planning, which is a step of one task, and
 * stages.
 *
 * @param round how often it has been retried
 * @param plan how often its planning has begun afresh, with none of its earlier tasks or state
 * @param end null while it runs; the first cause wins
 */
public record Job(
    long id,
    JobRequest request,
    long submittedAt,
    int round,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int plan,
    List<Stage> stages,
    boolean planning,
    @Nullable End end) {

  /** The types whose first planning finds out from their files what is left to do. */
  private static final Set<String> RESTARTABLE =
      Set.of(JoinSpec.TYPE, BuildSpec.TYPE, AggregateSpec.TYPE, TrainSpec.TYPE, ScoreSpec.TYPE);

  /**
   * A stage and its finished pages.
   *
   * @param planToken the attempt that planned it, which its pages are named after
   * @param firstOpen every page before this one is done
   * @param doneAhead the later pages that are done
   */
  public record Stage(
      String name,
      int tasks,
      int planToken,
      int firstOpen,
      List<Integer> doneAhead,
      int done,
      long rows) {
    public int pages() {
      return (tasks + TaskPage.SIZE - 1) / TaskPage.SIZE;
    }

    Stage close(int number, TaskPage page) {
      Set<Integer> ahead = new TreeSet<>(doneAhead);
      ahead.add(number);
      int open = firstOpen;
      while (ahead.remove(open)) {
        open++;
      }
      return new Stage(
          name,
          tasks,
          planToken,
          open,
          List.copyOf(ahead),
          done + page.tasks().size(),
          rows + page.rows());
    }

    boolean isOpen(int page) {
      return page >= firstOpen && Collections.binarySearch(doneAhead, page) < 0;
    }
  }

  /**
   * How a job ended.
   *
   * @param expired it is being deleted, and no longer shown
   */
  public record End(
      JobView.State state, Json result, @Nullable Failure failure, long at, boolean expired) {}

  /** What a plan task leaves as its result: a stage's name and size, or the job's result. */
  public record Decision(@Nullable String stage, int tasks, Json result) {}

  public Job {
    requireNonNull(request, "A job has a request");
    requireNonNull(stages, "A job has stages");
  }

  public static Job of(long id, JobRequest request, long now, int round) {
    return new Job(id, request, now, round, 0, List.of(), true, null);
  }

  public String key() {
    return requireNonNull(request.key());
  }

  public int step() {
    return stages.size() * 2 - (planning ? 0 : 1);
  }

  public Stage lastStage() {
    return stages.get(stages.size() - 1);
  }

  public boolean runs(LeaseId lease) {
    return lease.submittedAt() == submittedAt && lease.round() == round && runs(lease.step());
  }

  private boolean runs(int step) {
    return end == null && step == step();
  }

  /** The pages of this step that may still have work, in order. */
  public Iterable<Integer> openPages() {
    return planning
        ? List.of(0)
        : () ->
            IntStream.range(lastStage().firstOpen(), lastStage().pages())
                .filter(lastStage()::isOpen)
                .iterator();
  }

  /** Takes in what a page of a step says. Doing so twice, or late, changes nothing. */
  public Job fold(int step, int number, TaskPage page, long now) {
    if (!runs(step)) {
      return this;
    }
    Failure failure = page.failure(round);
    if (failure != null) {
      return ended(JobView.State.FAILED, Json.NULL, failure, now);
    }
    if (!page.isDone()) {
      return this;
    }
    if (planning) {
      Decision decision = page.results().get(0).as(Decision.class);
      return decision.stage() == null
          ? ended(JobView.State.SUCCEEDED, decision.result(), null, now)
          : with(
              stages,
              new Stage(
                  decision.stage(),
                  decision.tasks(),
                  page.tasks().get(0).token(),
                  0,
                  List.of(),
                  0,
                  0));
    }
    return lastStage().isOpen(number)
        ? with(stages.subList(0, stages.size() - 1), lastStage().close(number, page))
        : this;
  }

  public Job fail(Failure failure, long now) {
    return end == null ? ended(JobView.State.FAILED, Json.NULL, failure, now) : this;
  }

  public Job cancel(long now) {
    return end == null ? ended(JobView.State.CANCELLED, Json.NULL, null, now) : this;
  }

  /**
   * Tasks that failed in an earlier round count as queued, so this one write retries them all. A
   * job that was refused before it published anything plans afresh, since its input may be mended.
   */
  public Job retry(int newRound, boolean published) {
    if (newRound <= round
        || end == null
        || end.expired()
        || end.state() == JobView.State.SUCCEEDED) {
      return this;
    }
    Failure failure = end.failure();
    return reopen(newRound, !published && failure != null && !failure.code().retryable());
  }

  /**
   * The job in a store made from a backup. One that runs plans afresh, since its files have gone on
   * meanwhile.
   */
  public Job restore(int rounds) {
    return end == null
        ? reopen(round + rounds, true)
        : new Job(id, request, submittedAt, round + rounds, plan, stages, planning, end);
  }

  private Job reopen(int newRound, boolean afresh) {
    return afresh && RESTARTABLE.contains(request.type())
        ? new Job(id, request, submittedAt, newRound, plan + 1, List.of(), true, null)
        : new Job(id, request, submittedAt, newRound, plan, stages, planning, null);
  }

  public Job expire(long endedBefore) {
    return end == null || end.expired() || end.at() >= endedBefore
        ? this
        : new Job(
            id,
            request,
            submittedAt,
            round,
            plan,
            stages,
            planning,
            new End(end.state(), Json.NULL, null, end.at(), true));
  }

  public boolean expired() {
    return end != null && end.expired();
  }

  private Job with(List<Stage> earlier, Stage last) {
    return new Job(
        id,
        request,
        submittedAt,
        round,
        plan,
        Stream.concat(earlier.stream(), Stream.of(last)).toList(),
        last.done() == last.tasks(),
        null);
  }

  private Job ended(JobView.State state, Json result, @Nullable Failure failure, long now) {
    return new Job(
        id,
        request,
        submittedAt,
        round,
        plan,
        stages,
        planning,
        new End(state, result, failure, now, false));
  }
}
