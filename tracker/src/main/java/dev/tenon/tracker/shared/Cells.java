package dev.tenon.tracker.shared;

import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.state.Cell;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** References, counters and topics as calls that may be repeated. */
public interface Cells {
  /**
   * A cell's name.
   *
   * @param job 0 for a name of the whole cluster
   */
  record Address(Cell.Kind kind, long job, String name) {
    public Address {
      Limits.name("name", name);
    }

    /** The signal of its change. */
    String signal() {
      return (job == 0 ? "" : Key.ownedBy(job)) + kind.name().toLowerCase(Locale.ROOT) + "/" + name;
    }
  }

  List<Versioned> read(Address address, long after);

  Page<String> names(Cell.Kind kind, long job, @Nullable String after, int limit);

  /** A task's write carries its lease, and is refused if that is stale. */
  Cell.Receipt write(Address address, Cell.Write write, @Nullable LeaseId lease);
}
