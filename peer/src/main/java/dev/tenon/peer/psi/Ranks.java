package dev.tenon.peer.psi;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.Rule;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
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

  /** Each row's key is a rank, and its place and extent point into the next file. */
  private static final String INDEX = "ranks-";

  private static final String KEYS = "keys-of-ranks-";

  private Ranks() {}

  /** Returns a rank as a key, in the form in which it crosses. */
  static Slice asKey(long rank) {
    return Slice.of(ByteBuffer.allocate(BYTES).putInt((int) rank).array(), 0, BYTES);
  }

  /** Stores a follower's shared keys of a partition so that they can be found by rank. */
  static void index(PointExchange exchange, int partition, Keys shared) throws IOException {
    Scratch folder = Sieve.folder(exchange.run);
    folder.put(
        KEYS + partition,
        out -> {
          OutputStream buffered = new BufferedOutputStream(out);
          for (KeyCursor cursor = shared.open(); cursor.next(); ) {
            buffered.write(cursor.key().array, cursor.key().offset, cursor.key().length);
          }
          buffered.flush();
        });
    exchange.write(
        folder,
        INDEX + partition,
        1,
        out -> {
          long offset = 0;
          for (KeyCursor cursor = shared.open(); cursor.next(); offset += cursor.key().length) {
            out.append(
                0,
                RowKeys.of(asKey(cursor.place()))
                    .withPlaces(offset)
                    .withExtents(cursor.key().length));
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
      Bytes key = new Bytes();
      KeyCursor cursor = ranked.open();
      for (RowKeys rows; (rows = cursor.nextRows()) != null; attempt.context.progress(0, 0)) {
        Pairs found = index.findOneEach(rows);
        for (int from = 0, to = 0; from < rows.size; from = to) {
          TextsBuilder own = new TextsBuilder();
          for (; to < rows.size && own.bytes() < Batch.BYTES; to++) {
            key.clear();
            if (found.indices[to] != Pairs.NONE) {
              key.reserve(RowExtent.length(found.extents[to]));
              key.length = RowExtent.length(found.extents[to]);
              keys.copy(found.places[to], key.length, key.array, 0);
            } else if (rows.keys.entry(to) >= 0) {
              throw new PointExchange(attempt)
                  .breach("it sent a row under a rank that its partition lacks");
            }
            own.addKey(key);
          }
          RowKeys some = rows.slice(from, to);
          out.add(0, some.withKeys(own.finish(), some.tags));
        }
      }
    }
    return Keys.of(storage, file, 0);
  }
}
