package dev.tenon.peer.psi;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.storage.Scratch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Draws a leader's unshared negatives by their running number, and deals them to the partitions in
 * turn. The follower sees how many come, and where, so neither may depend on their keys.
 */
record Dealer(PointExchange exchange) {
  private static final String DEALT = "dealt";

  /** It keeps these draws apart from those of the shared keys' rows. */
  private static final int NO_PARTITION = -1;

  /** The file with the bytes of the negatives that a partition was dealt. */
  static String rowsName(int partition) {
    return "dealt-" + partition + ".rows";
  }

  /** Says how many rows the sampling has left out. */
  static Path undrawnFile(Run run) {
    return run.folder().resolve("undrawn.json");
  }

  private Scratch folder() {
    return Sieve.folder(exchange.run);
  }

  private Keys keys(String name, int part) throws IOException {
    return Keys.of(folder().storage(), folder().path(name), part);
  }

  void deal() throws IOException {
    int partitions = exchange.run.manifest().partitions().size();
    exchange.write(
        folder(),
        DEALT,
        partitions,
        out -> {
          PriorityQueue<KeyCursor> unshared =
              new PriorityQueue<>(
                  Comparator.<KeyCursor>comparingLong(cursor -> cursor.row.partner)
                      .thenComparingLong(cursor -> cursor.row.origin));
          for (int partition = 0; partition < partitions; partition++) {
            KeyCursor cursor = keys(Sieve.UNSHARED + partition, 0).open();
            if (cursor.next()) {
              unshared.add(cursor);
            }
          }
          KeyRow row = new KeyRow();
          JoinPlan.Negatives negatives =
              exchange
                  .attempt
                  .plan
                  .withSeed(exchange.batches.opening(Way.IN).getSeed())
                  .negatives();
          long number = 0;
          long turn = 0;
          for (; !unshared.isEmpty(); number++) {
            KeyCursor first = unshared.remove();
            if (negatives.draws(NO_PARTITION, number)) {
              row.copyFrom(first.row);
              PointExchange.add(out, (int) (turn++ % partitions), row);
            }
            if (first.next()) {
              unshared.add(first);
            }
            if (number % Progress.EVERY == 0) {
              exchange.attempt.context.progress(0, number);
            }
          }
          exchange.run.publish(number - turn, undrawnFile(exchange.run));
        });
  }

  /**
   * Gives all of a partition's rows that cross their indices. Its negatives are spread evenly among
   * the rows of shared keys, since their places in the input could tell of their keys or times.
   */
  void number(int partition) throws IOException {
    folder()
        .put(
            rowsName(partition),
            out -> {
              OutputStream buffered = new BufferedOutputStream(out);
              for (KeyCursor dealt = keys(DEALT, partition).open(); dealt.next(); ) {
                buffered.write(dealt.row.tags.array, dealt.row.tags.offset, dealt.row.tags.length);
              }
              buffered.flush();
            });
    int file = RowStore.copies(new Scans(exchange.run).sparePiece(Side.LEADER));
    exchange.write(
        folder(),
        Sieve.READY + partition,
        1,
        out -> {
          Keys shared = keys(Sieve.KEPT + partition, 0);
          Keys negatives = keys(DEALT, partition);
          double share = (double) shared.rows() / Math.max(1, negatives.rows());
          KeyCursor kept = shared.open();
          KeyCursor dealt = negatives.open();
          KeyRow row = new KeyRow();
          long offset = 0;
          for (boolean moreKept = kept.next(), moreDealt = dealt.next(); moreKept || moreDealt; ) {
            boolean negative = !moreKept || (moreDealt && dealt.row.index * share < kept.row.index);
            row.copyFrom(negative ? dealt.row : kept.row);
            row.tags.length = negative ? 0 : row.tags.length;
            row.location = negative ? KeyRow.place(file, offset) : row.location;
            offset += negative ? row.length : 0;
            PointExchange.add(out, 0, row);
            if (negative) {
              moreDealt = dealt.next();
            } else {
              moreKept = kept.next();
            }
          }
        });
  }
}
