package dev.tenon.tracker.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The last job number, and a ticket for every job that has not ended. A ticket is written first,
 * and holds all that any master needs to finish the submission or the retry.
 */
public record Admissions(long lastId, List<Ticket> open) {
  public static final Admissions EMPTY = new Admissions(0, List.of());

  /**
   * An open job.
   *
   * @param round how often the job has been retried
   * @param request present until the job has an entry of its own
   */
  public record Ticket(long id, String key, int round, @Nullable JobRequest request, long at) {}

  public Optional<Ticket> ticket(long id) {
    return open.stream().filter(ticket -> ticket.id() == id).findFirst();
  }

  /** Replies with the job's number, which is an earlier one if its key is still open. */
  public Change<Admissions, Long> admit(JobRequest request, long now) {
    String key = requireNonNull(request.key());
    return open.stream()
        .filter(ticket -> ticket.key().equals(key))
        .findFirst()
        .map(ticket -> new Change<>(this, ticket.id()))
        .orElseGet(
            () ->
                new Change<>(
                    with(lastId + 1, new Ticket(lastId + 1, key, 0, request, now)), lastId + 1));
  }

  public Admissions created(long id) {
    return ticket(id)
        .filter(ticket -> ticket.request() != null)
        .map(
            ticket -> with(lastId, new Ticket(id, ticket.key(), ticket.round(), null, ticket.at())))
        .orElse(this);
  }

  public Admissions reopen(Job job, long now) {
    return ticket(job.id()).filter(ticket -> ticket.round() > job.round()).isPresent()
        ? this
        : with(lastId, new Ticket(job.id(), job.key(), job.round() + 1, null, now));
  }

  /** Drops a job's ticket, unless it has been reopened for a later round. */
  public Admissions close(long id, int round) {
    List<Ticket> rest =
        open.stream().filter(ticket -> ticket.id() != id || ticket.round() > round).toList();
    return rest.size() == open.size() ? this : new Admissions(lastId, rest);
  }

  /** As {@link Job#restore}. */
  public Admissions restore(int rounds) {
    return new Admissions(
        lastId,
        open.stream()
            .map(
                old ->
                    new Ticket(old.id(), old.key(), old.round() + rounds, old.request(), old.at()))
            .toList());
  }

  private Admissions with(long last, Ticket ticket) {
    List<Ticket> others = open.stream().filter(other -> other.id() != ticket.id()).toList();
    if (others.size() >= Limits.OPEN_JOBS) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The limit of "
              + Limits.OPEN_JOBS
              + " running jobs is reached; wait for some, or cancel them.");
    }
    return new Admissions(
        last,
        Stream.concat(others.stream(), Stream.of(ticket))
            .sorted(Comparator.comparingLong(Ticket::id))
            .toList());
  }
}
