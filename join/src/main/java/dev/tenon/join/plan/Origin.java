package dev.tenon.join.plan;

import java.util.Map;

/** Where an input's rows come from. */
public sealed interface Origin {
  /** A file, a folder or a glob, which is complete. */
  record Files(String path) implements Origin {}

  /** Files that are published to the tracker as they come. */
  record Source(String name, long latenessMicros) implements Origin {}

  /**
   * Another party, of whose rows only keys and times are known here.
   *
   * @param terms by flag, the options that both parties must agree on
   */
  record Peer(Map<String, String> terms) implements Origin {}
}
