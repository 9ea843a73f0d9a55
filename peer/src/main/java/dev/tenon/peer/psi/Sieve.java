package dev.tenon.peer.psi;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.Pairing;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.proto.Opening;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Holds one partition's rows against the shared keys, so that the join sees no other key. */
final class Sieve {
  /** What the join reads in place of the scans' keys. */
  static final String READY = "sifted-";

  /** A leader's rows of shared keys. Each has the key's rank as its key, and the key as its tag. */
  static final String KEPT = "kept-";

  /**
   * A leader's rows of other keys that may become negatives: with no key or time, and with the
   * whole row as their tag. Each row's partner is its {@link #place}.
   */
  static final String UNSHARED = "unshared-";

  /** One task reads the negatives of all partitions side by side. */
  private static final int UNSHARED_BUFFER = 16 << 10;

  private final PointExchange exchange;
  private final JoinAttempt attempt;
  private final Scratch folder;
  private final int partition;
  private final Side side;

  /** How many of a leader's rows do not cross, and how many of all its rows are censored. */
  record Count(long withheld, long censored) {
    static Count of(Run run) throws IOException {
      Count all =
          new Count(run.storage().readJson(Dealer.undrawnFile(run), Long.class).orElse(0L), 0);
      for (int partition : run.manifest().partitions()) {
        Count one = run.read(countFile(run, partition), Count.class);
        all = new Count(all.withheld + one.withheld, all.censored + one.censored);
      }
      return all;
    }
  }

  Sieve(PointExchange exchange, int partition) {
    this.exchange = exchange;
    this.partition = partition;
    attempt = exchange.attempt;
    folder = folder(exchange.run);
    side = requireNonNull(attempt.plan.party());
  }

  static Scratch folder(Run run) {
    return new Scratch(run.storage(), run.scratch());
  }

  private static Path countFile(Run run, int partition) {
    return run.folder().resolve(READY + partition + ".json");
  }

  void sift() throws IOException {
    if (folder.has(side.pick(KEPT, READY) + partition)) {
      return;
    }
    Keys rows = new Scans(exchange.run).keys(side, partition);
    Keys keys = new SharedKeys(exchange).of(partition);
    Partners shared = attempt.matching(Rule.FIRST_OF_KEY).partners(rows, keys);
    if (side == Side.LEADER) {
      siftLeader(rows, shared);
    } else {
      Ranks.index(exchange, partition, keys);
      siftFollower(rows, shared);
    }
  }

  /** The rank of a row's key, or {@link Ranks#NONE}. */
  private long rank(KeyRow row, Partners shared) throws IOException {
    if (row.index % Progress.EVERY == 0) {
      attempt.context.progress(0, row.index);
    }
    shared.seek(row);
    KeyRow key = shared.next();
    return key == null ? Ranks.NONE : key.location;
  }

  /** Its other rows stay, to be counted, but with a null key, which matches nothing. */
  private void siftFollower(Keys rows, Partners shared) throws IOException {
    exchange.write(
        folder,
        READY + partition,
        1,
        out -> {
          KeyRow row = new KeyRow();
          for (KeyCursor cursor = rows.open(); cursor.next(); out.add(0, row)) {
            row.copyFrom(cursor.row);
            row.key.length = rank(cursor.row, shared) == Ranks.NONE ? 0 : row.key.length;
          }
        });
  }

  private void siftLeader(Keys rows, Partners shared) throws IOException {
    Opening follower = exchange.batches.opening(Way.IN);
    TimeSpan observed = new TimeSpan(follower.getObservedFrom(), follower.getObservedTo());
    JoinPlan plan = attempt.plan;
    Storage storage = folder.storage();
    Path keptFile = attempt.staging().newFile();
    Path unsharedFile = attempt.staging().newFile();
    long withheld = 0;
    long censored = 0;
    try (RowStore store = new Scans(exchange.run).rows(side, partition, attempt.access(side));
        KeyWriter kept = new KeyWriter(storage.create(keptFile), 1, attempt.memory());
        KeyWriter unshared = new KeyWriter(storage.create(unsharedFile), 1, UNSHARED_BUFFER)) {
      KeyRow row = new KeyRow();
      Bytes whole = new Bytes();
      long span = rows.segments().stream().mapToLong(Segment::span).sum();
      for (KeyCursor cursor = rows.open(); cursor.next(); ) {
        row.copyFrom(cursor.row);
        boolean seen = observed.contains(row.micros);
        censored += !seen && plan.keeps(row.micros) ? 1 : 0;
        long rank = rank(cursor.row, shared);
        if (rank != Ranks.NONE) {
          row.tags.set(row.key.array, row.key.offset, row.key.length);
          Ranks.set(row.key, rank);
          PointExchange.add(kept, 0, row);
        } else if (seen && Pairing.mayBeDrawn(plan, row)) {
          store.copy(row, whole.clear());
          row.tags.set(whole.array, 0, whole.length);
          row.partner = place(row, span);
          row.key.length = 0;
          row.stamp = Times.NONE;
          row.micros = Times.NONE;
          PointExchange.add(unshared, 0, row);
        } else {
          withheld++;
        }
      }
      store.checkUnchanged();
    }
    exchange.run.publish(new Count(withheld, censored), countFile(exchange.run, partition));
    folder.publish(Map.of(unsharedFile, UNSHARED + partition));
    folder.publish(Map.of(keptFile, KEPT + partition));
  }

  /**
   * A row's place among those of all partitions. Folders have no common order, and taking one after
   * another would show which a negative came from.
   */
  private long place(KeyRow row, long span) {
    return exchange.run.manifest().folders()
        ? (long) ((double) row.index / span * 0x1p52)
        : row.origin;
  }
}
