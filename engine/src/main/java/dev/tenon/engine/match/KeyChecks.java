package dev.tenon.engine.match;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongFunction;

/** What some options demand of a side's keys, checked before any block is written. */
public final class KeyChecks {
  private KeyChecks() {}

  public static boolean needed(Rule rule) {
    return rule.duplicates() == Rule.Duplicates.ERROR || rule.joiner() == Rule.Joiner.SORT_RUN;
  }

  /** The function names a row by its origin. */
  public static void check(
      Rule rule,
      Keys keys,
      LongFunction<String> where,
      long memory,
      Path scratch,
      Runnable keepAlive)
      throws IOException {
    if (rule.joiner() == Rule.Joiner.SORT_RUN) {
      refuseDisorder(keys, where);
    }
    // Under exact, a repeat of any one key would multiply rows.
    int apart = rule.joiner() == Rule.Joiner.EXACT ? rule.keys() : 1;
    for (int key = 0; key < apart && rule.duplicates() == Rule.Duplicates.ERROR; key++) {
      refuseRepeats(
          apart == 1
              ? keys
              : new Matching(rule, memory, new Scratch.Staging(keys.storage(), scratch), keepAlive)
                  .byKey(keys, key, new RowSet(keys)),
          where,
          "--duplicates all, first or last",
          memory,
          scratch,
          keepAlive);
    }
  }

  private static void refuseDisorder(Keys keys, LongFunction<String> where) throws IOException {
    Bytes last = new Bytes();
    for (KeyCursor cursor = keys.open(); cursor.nextWithKey(); last.clear().put(cursor.key())) {
      if (cursor.key().order(last) < 0) {
        throw badInput(
            "%s is out of order: its key '%.200s' comes after '%.200s'; sort it with 'tenon"
                + " partition --sort key', or use --joiner exact.",
            where.apply(cursor.origin()), cursor.key(), last);
      }
    }
  }

  /** Joins a side with itself: a row whose first partner is another row repeats that one's key. */
  public static void refuseRepeats(
      Keys keys,
      LongFunction<String> where,
      String choices,
      long memory,
      Path scratch,
      Runnable keepAlive)
      throws IOException {
    Partners firsts =
        new Matching(
                Rule.FIRST_OF_KEY, memory, new Scratch.Staging(keys.storage(), scratch), keepAlive)
            .partners(keys, keys);
    KeyCursor cursor = keys.open();
    for (RowKeys rows; (rows = cursor.nextRows()) != null; ) {
      long[] first = firsts.findOneEach(rows).indices;
      for (int row = 0; row < rows.size; row++) {
        if (first[row] != Pairs.NONE && first[row] != rows.indices[row]) {
          throw badInput(
              "%s repeats the key '%.200s' of %s; remove one, or choose %s.",
              where.apply(rows.origins[row]),
              rows.keys.view(row, new Slice()),
              where.apply(originOf(keys, first[row])),
              choices);
        }
      }
    }
  }

  private static long originOf(Keys keys, long index) throws IOException {
    KeyCursor cursor = keys.open();
    while (cursor.next() && cursor.index() < index) {}
    return cursor.origin();
  }
}
