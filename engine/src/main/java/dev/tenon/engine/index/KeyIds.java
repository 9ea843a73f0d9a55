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

  /** The bytes of up to so many keys mostly lie in the cache. */
  private static final int CACHED_KEYS = 1 << 20;

  private final LongTable integers = new LongTable();
  private @Nullable BytesTable texts;

  /** It makes room for so many keys like these, and takes their kind. */
  KeyIds(Vector keys, int expected) {
    texts =
        keys.store instanceof Texts store
            ? new BytesTable(
                expected,
                (int)
                    Math.min(
                        Index.MAX_BYTES,
                        ((long) store.starts[store.size] - Texts.HEAD * store.size)
                            * expected
                            / Math.max(1, store.size)))
            : null;
  }

  /** Returns the id of each key, of which none is null. */
  int[] add(Vector keys) {
    if (texts == null && keys.store instanceof Texts) {
      BytesTable all = new BytesTable(integers.size(), 0);
      IntStream.range(0, integers.size()).forEach(id -> all.add(text(id)));
      texts = all;
    }
    return texts == null ? integers.add(keys.longs()) : lookUp(texts, KeyVectors.texts(keys), true);
  }

  int size() {
    return texts == null ? integers.size() : texts.size();
  }

  Slice text(int id) {
    return texts == null ? new Bytes().putDecimal(integers.key(id)) : texts.view(id, new Slice());
  }

  /** Returns each key's id, or {@link Index#ABSENT}. */
  int[] find(Vector keys) {
    if (keys.hasDictionary()) {
      return spread(find(new Vector(keys.store, null)), keys);
    }
    if (texts != null) {
      return lookUp(texts, KeyVectors.texts(keys), false);
    }
    Vector own = KeyVectors.integers(keys).flat();
    return spread(integers.find(((Numbers) own.store).values, own.store.size), own);
  }

  /** Gives each row the id of its entry. */
  private static int[] spread(int[] byEntry, Vector keys) {
    return keys.picks == null
        ? byEntry
        : requireNonNull(new Vector(keys.store, byEntry).pick(keys.picks).picks);
  }

  private static int[] lookUp(BytesTable table, Vector keys, boolean adding) {
    Texts store = (Texts) keys.store;
    int[] ids = new int[keys.size];
    int[] hashes = new int[TOGETHER];
    Slice view = new Slice();
    for (int from = 0; from < keys.size; from += TOGETHER) {
      int count = Math.min(TOGETHER, keys.size - from);
      for (int at = 0; at < count; at++) {
        int entry = keys.entry(from + at);
        hashes[at] = entry < 0 ? 0 : BytesTable.hash(store.view(entry, view));
      }
      table.prefetch(hashes, count);
      if (!adding && table.size() > CACHED_KEYS) {
        table.prefetchEntries(hashes.clone(), count);
      }
      for (int at = 0; at < count; at++) {
        int entry = keys.entry(from + at);
        ids[from + at] =
            entry < 0
                ? Index.ABSENT
                : adding
                    ? table.add(store.view(entry, view), hashes[at])
                    : table.find(store.view(entry, view), hashes[at]);
      }
    }
    return ids;
  }
}
