package dev.tenon.peer;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.Side;
import dev.tenon.peer.mail.Terms;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that this party sends to one run of its peer. A Tenon takes every partition at its one port.
 * Of Fedlearner's n workers, rank k gets the partitions k, k + n and so on, one at a time.
 */
final class Delivery implements AutoCloseable {
  /** In place of a partition. It goes before them all. */
  private static final int INTERSECTION = -1;

  final Terms peer;
  private final List<Line> lines = new ArrayList<>();
  private final Map<Integer, Flow> open = new TreeMap<>();

  Delivery(Party party, Inbox inbox, Terms peer, PeerSettings settings) throws IOException {
    this.peer = peer;
    for (String address :
        peer.fromTenon() || party.remote.workers().isEmpty()
            ? List.of(party.remote.address())
            : party.remote.workers()) {
      lines.add(new Line(party, address, peer.fromTenon() ? Line.MASTER : lines.size(), settings));
    }
    if (inbox.terms.hidesKeys()) {
      open.put(INTERSECTION, new PrivateFlow(party, inbox.mailbox));
    }
    for (int partition = 0; partition < inbox.terms.partitions(); partition++) {
      open.put(
          partition,
          party.side == Side.LEADER
              ? new KeyFlow(party, inbox.mailbox, partition, peer.fromTenon())
              : new MetaFlow(party, inbox, partition));
      // A crash may have come between storing something and telling its task.
      party.arrived(partition);
    }
    party.changed();
  }

  boolean complete() {
    return open.isEmpty();
  }

  /** Sends what there is. Returns what stands in the way, or null. */
  @Nullable String round() throws IOException {
    Set<Line> busy = new HashSet<>();
    String obstacle = null;
    for (int partition : List.copyOf(open.keySet())) {
      Line line = lines.get(Math.floorMod(partition, lines.size()));
      try {
        if (busy.contains(line)) {
          continue;
        }
        if (requireNonNull(open.get(partition)).round(line)) {
          open.remove(partition);
        } else if (!peer.fromTenon() || partition == INTERSECTION) {
          busy.add(line);
        }
      } catch (Line.Declined e) {
        // After a restart here, a worker may be in the middle of a later partition.
        if (e.code != WorkerService.OTHER_PARTITION) {
          busy.add(line);
          obstacle =
              String.format("the peer at %s, which answers: %.200s", line.address, e.getMessage());
        }
      } catch (StatusRuntimeException e) {
        busy.add(line);
        refuseForGood(e.getStatus());
        obstacle = line.trouble(e);
      }
    }
    return obstacle;
  }

  private void refuseForGood(Status status) {
    if (status.getCode() == Status.Code.UNIMPLEMENTED && !peer.fromTenon()) {
      throw badInput(
          "The peer is Fedlearner; list its workers by rank with --peer-workers, or behind an"
              + " ingress with --peer-x-host.");
    }
    if (status.getCode() == Status.Code.RESOURCE_EXHAUSTED && peer.fromTenon()) {
      throw badInput(
          "The peer takes no message of this size (%.200s); use shorter keys.",
          status.getDescription());
    }
  }

  @Override
  public void close() {
    lines.forEach(Line::close);
  }
}
