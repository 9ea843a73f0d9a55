package dev.tenon.tracker.shared;

import dev.tenon.api.Page;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Cell;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Cells on the ledger. */
public final class StoredCells implements Cells {
  private final Ledger ledger;
  private final Jobs jobs;

  public StoredCells(Ledger ledger, Jobs jobs) {
    this.ledger = ledger;
    this.jobs = jobs;
  }

  @Override
  public List<Versioned> read(Address address, long after) {
    String key = keyOf(address);
    Entries.Entry entry = ledger.entries.getLatest(key);
    return (entry == null ? Cell.EMPTY : ledger.parse(key, entry, Cell.class)).since(after);
  }

  @Override
  public Cell.Receipt write(Address address, Cell.Write write, @Nullable LeaseId lease) {
    Ledger writer = lease == null ? ledger : jobs.fencedBy(lease);
    if (write.expected() >= 0) {
      // A refusal writes nothing, so the database would not notice that it rests on an old version.
      ledger.entries.getLatest(keyOf(address));
    }
    long now = ledger.entries.now();
    Cell.Receipt receipt =
        writer.apply(
            keyOf(address),
            Cell.class,
            () -> Cell.EMPTY,
            cell -> cell.write(address.kind(), write, now));
    ledger.entries.signal(address.signal());
    return receipt;
  }

  @Override
  public Page<String> names(Cell.Kind kind, long job, @Nullable String after, int limit) {
    return ledger.names(prefix(kind, job), after, limit);
  }

  private String keyOf(Address address) {
    return prefix(address.kind(), address.job()) + address.name();
  }

  private String prefix(Cell.Kind kind, long job) {
    return (job == 0 ? "" : Key.ofPlan(jobs.get(job))) + kind.name().toLowerCase(Locale.ROOT) + "/";
  }
}
