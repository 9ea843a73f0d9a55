package dev.tenon.jobs.join.state;

import dev.tenon.engine.write.Pairing;
import dev.tenon.engine.write.Tally;

/**
 * A partition between two steps. Any stored one is a true state of the join, whichever attempt
 * wrote it.
 *
 * @param settled leader rows before this index are counted, and their partners are final
 * @param written where the block that is still open starts
 * @param openSince when that block was first seen to have rows, by the store's clock, or 0
 */
public record Checkpoint(
    long step,
    InputState leader,
    InputState follower,
    long settled,
    Pairing.Position written,
    int blocks,
    long blockRows,
    long openSince,
    Tally tally) {
  public static final Checkpoint START =
      new Checkpoint(
          0, InputState.START, InputState.START, 0, Pairing.Position.START, 0, 0, 0, Tally.NONE);
}
