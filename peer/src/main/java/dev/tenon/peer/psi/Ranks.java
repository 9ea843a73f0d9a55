package dev.tenon.peer.psi;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.Rule;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.storage.MappedFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** The numbers that cross in place of shared keys, and a follower's way back from them. */
public final class Ranks {
  public static final int BYTES = Integer.BYTES;

  /** It stands in place of the rank of a point that is not shared. */
  static final int NONE = -1;

  /** Each row's key is a rank, and its location and length point into the next file. */
  private static final String INDEX = "ranks-";

  private static final String KEYS = "keys-of-ranks-";

  private Ranks() {}

  /** Makes a key the rank, in the form in which that crosses. */
  static void set(Slice key, long rank) {
    key.set(ByteBuffer.allocate(BYTES).putInt((int) rank).array(), 0, BYTES);
  }

  /** Stores a follower's shared keys of a partition so that they can be found by rank. */
  static void index(PointExchange exchange, int partition, Keys shared) throws IOException {
    Scratch folder = Sieve.folder(exchange.run);
    folder.put(
        KEYS + partition,
        out -> {
          OutputStream buffered = new BufferedOutputStream(out);
          for (KeyCursor cursor = shared.open(); cursor.next(); ) {
            buffered.write(cursor.row.key.array, cursor.row.key.offset, cursor.row.key.length);
          }
          buffered.flush();
        });
    exchange.write(
        folder,
        INDEX + partition,
        1,
        out -> {
          KeyRow row = new KeyRow();
          for (KeyCursor cursor = shared.open(); cursor.next(); row.location += row.length) {
            set(row.key, cursor.row.location);
            row.length = cursor.row.key.length;
            PointExchange.add(out, 0, row);
          }
        });
  }

  /** The leader's rows of a partition, with the follower's own key in place of each rank. */
  public static Keys toKeys(JoinAttempt attempt, int partition, Keys ranked) throws IOException {
    Scratch folder = Sieve.folder(attempt.run);
    Storage storage = folder.storage();
    Partners index =
        attempt
            .matching(Rule.FIRST_OF_KEY)
            .partners(ranked, Keys.of(storage, folder.path(INDEX + partition), 0));
    MappedFile keys =
        MappedFile.of(
            storage, storage.describe(folder.path(KEYS + partition)), folder.folder().toString());
    Path file = attempt.staging().newFile();
    try (KeyWriter out = new KeyWriter(storage.create(file), 1, attempt.memory())) {
      KeyRow row = new KeyRow();
      Bytes key = new Bytes();
      for (KeyCursor cursor = ranked.open(); cursor.next(); out.add(0, row)) {
        row.copyFrom(cursor.row);
        if (row.key.length > 0) {
          index.seek(row);
          KeyRow found = index.next();
          if (found == null) {
            throw new PointExchange(attempt)
                .breach("it sent a row under a rank that its partition lacks");
          }
          keys.copy(found.location, found.length, key.clear());
          row.key.set(key.array, 0, key.length);
        }
        if (row.index % Progress.EVERY == 0) {
          attempt.context.progress(0, 0);
        }
      }
    }
    return Keys.of(storage, file, 0);
  }
}
