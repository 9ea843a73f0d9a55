package dev.tenon.engine.index;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.LongTable;
import dev.tenon.storage.bytes.Slice;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Numbers the distinct keys of an index, in the order that they first appear. */
final class KeyIds {
  /** So many keys wait for their cache misses together. */
  private static final int TOGETHER = 256;

  private final LongTable integers;
  private @Nullable BytesTable texts;

  /** It takes the kind of these keys, and makes room for so many like them, of so many rows. */
  KeyIds(Vector keys, int expected, int rows) {
    integers = new LongTable(Math.max(1 << 12, 2 * rows));
    texts =
        keys.store instanceof Texts store
            ? new BytesTable(
                expected,
                (int)
                    Math.min(
                        Index.MAX_BYTES,
                        (store.starts[store.size] - (long) Texts.HEAD * store.size)
                            * expected
                            / Math.max(1, store.size)))
            : null;
  }

  /** Returns the id of each key, of which none is null. */
  int[] add(Vector keys) {
    if (texts == null && keys.store instanceof Texts) {
      BytesTable all = new BytesTable(integers.size(), 0);
      IntStream.range(0, integers.size()).forEach(id -> all.add(text(id, new Slice())));
      texts = all;
    }
    return texts == null ? integers.add(keys.longs()) : add(texts, KeyVectors.texts(keys));
  }

  int size() {
    return texts == null ? integers.size() : texts.size();
  }

  Slice text(int id, Slice view) {
    return texts == null ? new Bytes().putDecimal(integers.key(id)) : texts.view(id, view);
  }

  /** Returns each key's id, or {@link Index#ABSENT}. */
  int[] find(Vector keys) {
    if (keys.hasDictionary()) {
      return spread(find(new Vector(keys.store, null)), keys);
    }
    if (texts != null) {
      return find(texts, KeyVectors.texts(keys));
    }
    Vector own = KeyVectors.integers(keys).flat();
    return spread(integers.find(((Numbers) own.store).longs(), own.store.size), own);
  }

  /** Gives each row the id of its entry. */
  private static int[] spread(int[] byEntry, Vector keys) {
    return keys.picks == null
        ? byEntry
        : requireNonNull(new Vector(keys.store, byEntry).pick(keys.picks).picks);
  }

  private static int[] hashes(Vector keys) {
    Texts store = (Texts) keys.store;
    int[] hashes = new int[keys.size];
    for (int row = 0; row < keys.size; row++) {
      int entry = keys.entry(row);
      if (entry >= 0) {
        hashes[row] =
            (int)
                (BytesTable.longHash(
                        store.bytes, store.starts[entry] + Texts.HEAD, store.starts[entry + 1])
                    >>> Integer.SIZE);
      }
    }
    return hashes;
  }

  private static int[] add(BytesTable table, Vector keys) {
    Texts store = (Texts) keys.store;
    int[] hashes = hashes(keys);
    int[] ids = new int[keys.size];
    BytesTable.Guesser guesser = table.new Guesser(TOGETHER);
    Slice view = new Slice();
    boolean allNew = true;
    for (int from = 0; from < keys.size; from += TOGETHER) {
      int to = Math.min(keys.size, from + TOGETHER);
      // Either call only brings what the additions need into the cache.
      if (allNew) {
        guesser.prefetch(hashes, from, to);
      } else {
        guesser.guess(hashes, from, to, ids);
      }
      int before = table.size();
      for (int row = from; row < to; row++) {
        ids[row] = table.add(store.view(keys.entry(row), view), hashes[row]);
      }
      allNew = table.size() - before == to - from;
    }
    return ids;
  }

  /** Only the keys whose hash is there are looked at again, and are then compared whole. */
  private static int[] find(BytesTable table, Vector keys) {
    int[] hashes = hashes(keys);
    int[] ids = new int[keys.size];
    BytesTable.Guesser guesser = table.new Guesser(TOGETHER);
    for (int from = 0; from < keys.size; from += TOGETHER) {
      int count = guesser.guess(hashes, from, Math.min(keys.size, from + TOGETHER), ids);
      confirm(table, keys, ids, guesser.found, count);
    }
    return ids;
  }

  private static void confirm(BytesTable table, Vector keys, int[] ids, int[] rows, int count) {
    Texts store = (Texts) keys.store;
    Slice view = new Slice();
    for (int at = 0; at < count; at++) {
      int row = rows[at];
      if (keys.entry(row) < 0) {
        ids[row] = Index.ABSENT;
      } else if (!table.has(ids[row], store.view(keys.entry(row), view))) {
        ids[row] = table.find(view);
      }
    }
  }
}
