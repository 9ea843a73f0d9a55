package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.TenonException;
import dev.tenon.api.source.Publication;
import dev.tenon.jobs.join.state.InputState;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Holds a partition's checkpoint against the source. The two part when a file that was read is
 * withdrawn, or when the tracker has lost publications and gets others in their place.
 */
record SourceHistory(Publications published, int partition) {

  InputState.@Nullable History after(InputState state, Publication next) {
    InputState.History before = state.history();
    return !published.grows()
        ? null
        : new InputState.History(
            hash(before == null ? 0 : before.hash(), next),
            next.request(),
            published.withdrawals());
  }

  private long hash(long before, Publication next) {
    String content =
        next.concerns(partition)
            ? next.path() + "/" + next.partition() + "/" + next.completeThrough()
            : "";
    return UUID.nameUUIDFromBytes((before + "/" + content).getBytes(UTF_8))
        .getLeastSignificantBits();
  }

  /**
   * The same state, if the source still has what it has read. A source that has gone back may yet
   * catch up.
   */
  InputState checked(InputState state) {
    InputState.History known = state.history();
    if (!published.grows() || state.next() == 0) {
      return state;
    }
    if (published.size() < state.next()) {
      if (published.finished(partition)) {
        throw parted();
      }
      return state;
    }
    String request = published.from(state.next() - 1).get(0).request();
    if (known != null
        && known.request().equals(request)
        && known.withdrawals() == published.withdrawals()) {
      return state;
    }
    List<Publication> read = published.all().subList(0, state.next());
    long hash = 0;
    for (Publication publication : read) {
      hash = hash(hash, publication);
    }
    // Version 1 kept no hash, and passed over nothing.
    if (known != null ? known.hash() != hash : read.stream().anyMatch(this::isWithdrawn)) {
      throw parted();
    }
    return new InputState(
        state.next(),
        state.rows(),
        state.declared(),
        state.read(),
        state.live(),
        new InputState.History(hash, request, published.withdrawals()));
  }

  private boolean isWithdrawn(Publication publication) {
    return publication.concerns(partition)
        && Objects.equals(publication.completeThrough(), Long.MIN_VALUE);
  }

  private TenonException parted() {
    return badInput(
        "%s no longer has the files that this join has read, in their order: one was withdrawn, or"
            + " the tracker was restored. Retry the job if it has no blocks, and otherwise run it"
            + " again with --overwrite.",
        published.label());
  }
}
