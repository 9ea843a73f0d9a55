package dev.tenon.engine.plan;

import java.util.List;

/**
 * One input of a join.
 *
 * @param label as the user wrote it, for messages
 */
public record Input(Side side, String label, Origin origin, InputOptions options) {
  public boolean isPeer() {
    return origin instanceof Origin.Peer;
  }

  /** Returns the same input for a reader that needs nothing of a row but its key. */
  public Input keysOnly() {
    InputOptions.Time time = options.time();
    return new Input(
        side,
        label,
        origin,
        new InputOptions(
            options.keys(),
            options.keyAs(),
            new InputOptions.Time(
                time.column(), InputOptions.TimeUse.IGNORED, null, null, false, time.calendar()),
            options.spec(),
            options.skipInvalid(),
            List.of(),
            null,
            null,
            options.exclusions()));
  }
}
