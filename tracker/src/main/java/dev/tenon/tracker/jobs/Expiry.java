package dev.tenon.tracker.jobs;

import dev.tenon.api.Page;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Job;
import java.util.List;
import java.util.Optional;

/** Forgets the jobs that ended long ago. Their files stay. */
public record Expiry(Ledger ledger, Jobs jobs) {
  /** Deletes the jobs that ended before a time, with all that they own. */
  public void expire(long endedBefore) {
    Entries entries = ledger.entries;
    for (List<String> keys = entries.keys(Key.JOBS, null, Page.MAX_ITEMS, false);
        !keys.isEmpty();
        keys = entries.keys(Key.JOBS, keys.get(keys.size() - 1), Page.MAX_ITEMS, false)) {
      for (String key : keys) {
        Job job = jobs.read(Jobs.idOf(key)).orElse(null);
        if (job == null) {
          continue;
        }
        if (job.submittedAt() >= endedBefore) {
          return;
        }
        Job after =
            ledger.update(
                key, Job.class, () -> jobs.get(job.id()), current -> current.expire(endedBefore));
        if (after.expired()) {
          new Catalog(ledger).note(after);
          jobs.forgetDataset(job.id());
          jobs.output(job.id())
              .paths()
              .forEach(path -> entries.delete(Key.claims(path) + job.id()));
          ledger.deleteAll(Key.ownedBy(job.id()));
          if (ledger.find(Key.request(job.key()), Long.class).equals(Optional.of(job.id()))) {
            entries.delete(Key.request(job.key()));
          }
          entries.delete(key);
        }
      }
    }
  }
}
