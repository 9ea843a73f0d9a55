package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyRow;
import java.io.IOException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The follower rows of each leader row. Leader rows are offered in their order. */
public interface Partners {
  /** A hint of the rows that will be offered next. */
  default void expect(KeyRow[] leaders, int count) {}

  void seek(KeyRow leader) throws IOException;

  /** The next partner in the follower's order, without its key, or null after the last. */
  @Nullable KeyRow next() throws IOException;

  /** By which of a row's keys the latest partner was found, counted from 0. */
  default int keyNumber() {
    return 0;
  }

  /**
   * Ends the search. Where the rule picks one partner, this names every row that was eligible, by
   * index.
   */
  void finish(LongConsumer eligible);
}
