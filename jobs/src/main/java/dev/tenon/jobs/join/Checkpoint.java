package dev.tenon.jobs.join;

import dev.tenon.join.Pairing;
import dev.tenon.join.Tally;

/**
 * A partition of a join over sources, between two steps. Any stored one is a true state of the
 * join, whichever attempt wrote it.
 *
 * @param settled leader rows before this index are counted, and their partners are final
 * @param written where the block that is still open starts
 * @param openSince when that block was first seen to have rows, by the store's clock, or 0
 */
record Checkpoint(
    long step,
    Intake leader,
    Intake follower,
    long settled,
    Pairing.Position written,
    int blocks,
    long blockRows,
    long openSince,
    Tally tally) {
  static final Checkpoint START =
      new Checkpoint(0, Intake.START, Intake.START, 0, Pairing.Position.START, 0, 0, 0, Tally.NONE);
}
