package dev.tenon.api.feed;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A feed as it stands.
 *
 * @param id differs from that of any earlier feed of the name
 * @param job whose index its blocks come from
 * @param waitingFor what its list of blocks waits for, or why there will be none
 * @param growing whether blocks may still be added
 * @param epochs those in progress, and up to 500 before and after
 * @param lost the latest readers that have gone without leaving
 * @param missingRanks in lockstep, those that have blocks left and no reader
 */
public record FeedView(
    FeedSpec spec,
    String id,
    State state,
    long job,
    @Nullable String waitingFor,
    int blocks,
    long rows,
    boolean growing,
    List<Epoch> epochs,
    List<Reader> readers,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Lost> lost,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Integer> missingRanks) {

  public FeedView {
    lost = lost == null ? List.of() : lost;
    missingRanks = missingRanks == null ? List.of() : missingRanks;
  }

  /**
   * A reader whose lease has run out.
   *
   * @param heardAt by the store's clock
   * @param blocks how many it held, which go to other readers or to its rank's next
   */
  public record Lost(String name, long heardAt, long blocks) {}

  public enum State {
    INDEXING,
    OPEN,
    USED_UP,
    FAILED
  }

  /** Epochs count from 0. In a parallel feed, a block counts once for each reader's pass. */
  public record Epoch(int epoch, long blocks, long acknowledged, long leased) {}

  /**
   * A reader that is open or, in lockstep, a rank that has been.
   *
   * @param waitingMillis for how long it has asked for blocks in vain; 0 if it has work
   * @param padded with {@code dropped}, the rows by which it has evened out its batches
   */
  public record Reader(
      String name,
      @Nullable Integer rank,
      boolean alive,
      long leased,
      long acknowledged,
      long waitingMillis,
      long padded,
      long dropped) {}
}
