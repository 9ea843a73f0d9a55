package dev.tenon.peer.psi;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.Pairing;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Spans;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.proto.Opening;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Holds one partition's rows against the shared keys, so that the join sees no other key. */
final class Sieve {
  /** What the join reads in place of the scans' keys. */
  static final String READY = "sifted-";

  /** A leader's rows of shared keys. Each has the key's rank as its key, and the key as its tag. */
  static final String KEPT = "kept-";

  /**
   * A leader's rows of other keys that may become negatives: with no key or time, and with the
   * whole row as their tag. They keep their indices.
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

  /** Returns the rank of each row's key, or {@link Ranks#NONE}. */
  private int[] ranks(RowKeys rows, Partners shared) throws IOException {
    attempt.context.progress(0, rows.indices[0]);
    Pairs found = shared.findOneEach(rows);
    int[] ranks = new int[rows.size];
    Arrays.setAll(
        ranks, row -> found.indices[row] == Pairs.NONE ? Ranks.NONE : (int) found.places[row]);
    return ranks;
  }

  /** Its other rows stay, to be counted, but with a null key, which matches nothing. */
  private void siftFollower(Keys rows, Partners shared) throws IOException {
    exchange.write(
        folder,
        READY + partition,
        1,
        out -> {
          KeyCursor cursor = rows.open();
          for (RowKeys some; (some = cursor.nextRows()) != null; ) {
            int[] ranks = ranks(some, shared);
            int[] picks = new int[some.size];
            Arrays.setAll(picks, row -> ranks[row] == Ranks.NONE ? Vector.NULL : row);
            out.add(0, some.withKeys(some.keys.pick(picks), some.tags));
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

      Slice view = new Slice();
      KeyCursor cursor = rows.open();
      for (RowKeys some; (some = cursor.nextRows()) != null; ) {
        int[] ranks = ranks(some, shared);
        TextsBuilder asKeys = new TextsBuilder();
        Arrays.stream(ranks).mapToObj(Ranks::asKey).forEach(asKeys::add);
        RowKeys ranked = some.withKeys(asKeys.finish(), some.keys);
        for (int row = 0; row < some.size; row++) {
          long micros = some.times.micros[row];
          boolean seen = observed.contains(micros);
          censored += !seen && plan.keeps(micros) ? 1 : 0;
          if (ranks[row] != Ranks.NONE) {
            kept.append(0, ranked, row);
          } else if (seen && Pairing.mayBeDrawn(plan, some.tags(row, view), micros)) {
            Spans whole = store.fetch(some.places, some.extents, row, row + 1);
            unshared.add(0, nameless(some, row, whole.view(0, new Slice())));
          } else {
            withheld++;
          }
        }
      }
      store.checkUnchanged();
    }
    exchange.run.publish(new Count(withheld, censored), countFile(exchange.run, partition));
    folder.publish(Map.of(unsharedFile, UNSHARED + partition));
    folder.publish(Map.of(keptFile, KEPT + partition));
  }

  private static RowKeys nameless(RowKeys rows, int row, Slice bytes) {
    Vector none = RowKeys.nulls(1);
    return RowKeys.of(none)
        .withKeys(none, RowKeys.text(bytes))
        .withIndices(rows.indices[row])
        .withOrigins(rows.origins[row])
        .withExtents(rows.extents[row]);
  }
}
