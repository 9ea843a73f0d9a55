package dev.tenon.join;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.Matching;
import dev.tenon.join.match.Partners;
import dev.tenon.join.match.Rule;
import java.io.IOException;
import java.nio.file.Path;

/** What some options demand of a side's keys, checked before any block is written. */
public final class KeyChecks {
  private KeyChecks() {}

  public static boolean needed(JoinSpec spec) {
    return spec.duplicates() == JoinSpec.Duplicates.ERROR;
  }

  /** Joins a side with itself: a row whose first partner is another row repeats that one's key. */
  public static void refuseRepeats(
      Keys keys, Payloads files, long memory, Path scratch, Runnable pulse) throws IOException {
    Partners firsts =
        new Matching(new Rule(JoinSpec.Duplicates.FIRST), memory, scratch, pulse)
            .partners(keys, keys);
    for (KeyCursor cursor = keys.open(); cursor.next(); ) {
      firsts.seek(cursor.row);
      long first = requireNonNull(firsts.next()).index;
      if (first != cursor.row.index) {
        throw badInput(
            "%s repeats the key '%.200s' of %s; remove one, or choose --duplicates all, first or"
                + " last.",
            files.where(cursor.row.origin), cursor.row.key, files.where(originOf(keys, first)));
      }
    }
  }

  private static long originOf(Keys keys, long index) throws IOException {
    KeyCursor cursor = keys.open();
    while (cursor.next() && cursor.row.index < index) {}
    return cursor.row.origin;
  }
}
