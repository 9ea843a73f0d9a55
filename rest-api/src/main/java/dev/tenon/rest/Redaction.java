package dev.tenon.rest;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobView;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.join.JoinProgress;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The views as the read token gets them. Any sentence that a job has written may quote its data, so
 * none is passed on. Each view is built anew, so a new component must be judged here.
 */
final class Redaction {
  static final String HIDDEN = "(only for the admin token)";

  /** The tracker words these itself, from names and numbers. */
  private static final Set<ErrorCode> PLAIN_REFUSALS =
      Set.of(
          ErrorCode.UNAUTHORIZED,
          ErrorCode.FORBIDDEN,
          ErrorCode.NOT_FOUND,
          ErrorCode.CONFLICT,
          ErrorCode.UNAVAILABLE);

  /** Of what something waits for, only an opening that is one of these phrases is shown. */
  private static final Pattern PLAIN_WAIT =
      Pattern.compile(
          "a worker(: none is connected| that is enabled| that has the job type| with the label)?|a"
              + " free (slot|device)|the next attempt|the peer|(more )?files|the first"
              + " (rows|blocks)|new blocks|(more blocks from|the index of) job");

  private Redaction() {}

  /** An answer of another type has no text from a job, and stays as it is. */
  static Object of(Object answer) {
    if (answer instanceof Page<?> page) {
      return new Page<>(page.items().stream().map(Redaction::of).toList(), page.next());
    }
    if (answer instanceof JobView job) {
      return job(job);
    }
    if (answer instanceof TaskView task) {
      return task(task);
    }
    if (answer instanceof TaskView.Attempt attempt) {
      return attempt(attempt);
    }
    if (answer instanceof FeedView feed) {
      return feed(feed);
    }
    return answer;
  }

  static JobView job(JobView job) {
    JoinProgress progress = job.progress();
    return new JobView(
        job.id(),
        job.type(),
        VisibleFields.ofSpec(job.type(), job.spec()),
        job.state(),
        job.phase(),
        waitingFor(job.waitingFor()),
        job.waitingSince(),
        job.stages(),
        VisibleFields.ofResult(job.type(), job.result()),
        failure(job.failure()),
        job.submittedAt(),
        job.endedAt(),
        job.replacedBy(),
        progress == null
            ? null
            : new JoinProgress(
                progress.pairs(),
                progress.leader(),
                progress.follower(),
                warnings(progress.warnings().size())));
  }

  private static TaskView task(TaskView task) {
    return new TaskView(
        task.index(),
        task.partition(),
        task.state(),
        task.worker(),
        task.token(),
        waitingFor(task.waitingFor()),
        failure(task.failure()),
        task.progress(),
        task.rows(),
        task.attempts().stream().map(Redaction::attempt).toList());
  }

  private static TaskView.Attempt attempt(TaskView.Attempt attempt) {
    return new TaskView.Attempt(
        attempt.token(),
        attempt.worker(),
        attempt.startedAt(),
        attempt.endedAt(),
        attempt.ending(),
        failure(attempt.failure()),
        null);
  }

  private static FeedView feed(FeedView feed) {
    return new FeedView(
        feed.spec(),
        feed.id(),
        feed.state(),
        feed.job(),
        waitingFor(feed.waitingFor()),
        feed.blocks(),
        feed.rows(),
        feed.growing(),
        feed.epochs(),
        feed.readers(),
        feed.lost(),
        feed.missingRanks());
  }

  static List<String> warnings(int count) {
    return Collections.nCopies(count, HIDDEN);
  }

  static @Nullable String waitingFor(@Nullable String reason) {
    if (reason == null) {
      return null;
    }
    Matcher plain = PLAIN_WAIT.matcher(reason);
    return !plain.lookingAt()
        ? HIDDEN
        : plain.end() == reason.length() ? reason : plain.group() + " " + HIDDEN;
  }

  private static @Nullable Failure failure(@Nullable Failure failure) {
    return failure == null ? null : new Failure(failure.code(), HIDDEN);
  }

  /** Whether the message of a request's error may be shown. A reader of files may quote a row. */
  static boolean showsErrors(ErrorCode code) {
    return PLAIN_REFUSALS.contains(code);
  }

  /** JSON writes a map as an object, so the names of a struct's fields may be keys. */
  static String outerType(String type) {
    return type.replaceFirst("(?s)<.*", "");
  }
}
