package dev.tenon.engine.match;

import dev.tenon.engine.keys.RowKeys;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOConsumer;

/** The follower rows of each leader row. Leader rows are offered in their order. */
public interface Partners {
  /** Gives the pairs of some leader rows in their order, and then in the follower's. */
  void find(RowKeys leaders, IOConsumer<Pairs> taker) throws IOException;

  /** Returns one entry for each leader row, under a rule that picks one partner. */
  default Pairs findOneEach(RowKeys leaders) throws IOException {
    Pairs all = new Pairs(leaders.size);
    Arrays.fill(all.indices, Pairs.NONE);
    find(
        leaders,
        pairs -> {
          for (int at = 0; at < pairs.size; at++) {
            all.size = pairs.leaders[at];
            all.add(pairs.leaders[at], pairs, at);
          }
        });
    all.size = leaders.size;
    return all;
  }

  /**
   * Ends the search. Where the rule picks one partner, this names every row that was eligible, by
   * index.
   */
  void finish(LongConsumer eligible);
}
