package dev.tenon.tracker.lease;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Limits;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A worker process.
 *
 * @param url where it serves blocks, if it does
 * @param session its name and a random part, so that a restarted worker is another holder
 */
public record WorkerInfo(
    @Nullable String url,
    String session,
    int slots,
    List<String> labels,
    List<String> jobTypes,
    int protocol) {
  private static final char SEPARATOR = '#';

  /** Of this version. */
  public WorkerInfo(
      @Nullable String url, String session, int slots, List<String> labels, List<String> jobTypes) {
    this(url, session, slots, labels, jobTypes, Protocol.CURRENT);
  }

  public static String newSession(String name) {
    return Limits.name("worker name", name)
        + SEPARATOR
        + Long.toHexString(ThreadLocalRandom.current().nextLong());
  }

  public static String nameOf(String session) {
    return session.substring(0, session.indexOf(SEPARATOR));
  }

  public String name() {
    return nameOf(session);
  }

  public boolean canRun(JobRequest job) {
    return jobTypes.contains(job.type()) && labels.containsAll(job.labels());
  }
}
