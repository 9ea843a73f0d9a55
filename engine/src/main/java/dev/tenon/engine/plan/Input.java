package dev.tenon.engine.plan;

/**
 * One input of a join.
 *
 * @param label as the user wrote it, for messages
 */
public record Input(Side side, String label, Origin origin, InputOptions options) {
  public boolean isPeer() {
    return origin instanceof Origin.Peer;
  }
}
