package dev.tenon.peer.psi;

import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Slice;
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

  /** A partition's rows of other keys. The span is that of its folder, or 0 for flat input. */
  private record Unshared(KeyCursor cursor, long span) {
    /**
     * Returns the row's place among those of all partitions. Folders have no common order, and
     * taking one after another would show which a negative came from.
     */
    long place() {
      return span > 0 ? (long) ((double) cursor.index() / span * 0x1p52) : cursor.origin();
    }
  }

  private long folderSpan(int partition) throws IOException {
    return !exchange.run.manifest().folders()
        ? 0
        : new Scans(exchange.run)
            .keys(Side.LEADER, partition).segments().stream().mapToLong(Segment::span).sum();
  }

  void deal() throws IOException {
    int partitions = exchange.run.manifest().partitions().size();
    exchange.write(
        folder(),
        DEALT,
        partitions,
        out -> {
          PriorityQueue<Unshared> unshared =
              new PriorityQueue<>(
                  Comparator.comparingLong(Unshared::place)
                      .thenComparingLong(some -> some.cursor.origin()));
          for (int partition = 0; partition < partitions; partition++) {
            KeyCursor cursor = keys(Sieve.UNSHARED + partition, 0).open();
            if (cursor.next()) {
              unshared.add(new Unshared(cursor, folderSpan(partition)));
            }
          }
          JoinPlan.Negatives negatives =
              exchange
                  .attempt
                  .plan
                  .withSeed(exchange.batches.opening(Way.IN).getSeed())
                  .negatives();
          long number = 0;
          long turn = 0;
          for (; !unshared.isEmpty(); number++) {
            Unshared first = unshared.remove();
            if (negatives.draws(NO_PARTITION, number)) {
              out.append((int) (turn++ % partitions), first.cursor.rows(), first.cursor.row());
            }
            if (first.cursor.next()) {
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
                Slice row = dealt.rows().tags(dealt.row(), new Slice());
                buffered.write(row.array, row.offset, row.length);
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
          long offset = 0;
          for (boolean moreKept = kept.next(), moreDealt = dealt.next(); moreKept || moreDealt; ) {
            if (!moreKept || (moreDealt && dealt.index() * share < kept.index())) {
              RowKeys row = dealt.rows().slice(dealt.row(), dealt.row() + 1);
              out.append(0, row.withKeys(row.keys, null).withPlaces(FilePlace.of(file, offset)));
              offset += RowExtent.length(row.extents[0]);
              moreDealt = dealt.next();
            } else {
              out.append(0, kept.rows(), kept.row());
              moreKept = kept.next();
            }
          }
        });
  }
}
