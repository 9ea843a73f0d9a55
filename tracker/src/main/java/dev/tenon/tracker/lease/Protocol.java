package dev.tenon.tracker.lease;

/**
 * What the nodes of a cluster must agree on: their calls, the tracker's entries, and the files that
 * tasks share. The number rises with each release that cannot run beside the one before.
 */
public final class Protocol {
  public static final int CURRENT = 3;

  private Protocol() {}

  /** Why two nodes cannot work together. Each is named as in "the worker a". */
  public static String mismatch(String node, int protocol, String self) {
    return "The versions of Tenon differ: "
        + node
        + " speaks cluster protocol "
        + protocol
        + ", and "
        + self
        + " speaks "
        + CURRENT
        + "; upgrade "
        + (protocol < CURRENT ? node : self)
        + ", as CHANGELOG.md describes.";
  }
}
