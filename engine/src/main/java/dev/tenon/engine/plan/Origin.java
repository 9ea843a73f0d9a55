package dev.tenon.engine.plan;

import dev.tenon.api.join.PartySpec;
import java.util.List;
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
   * @param workers the addresses of Fedlearner's workers, by rank
   * @param terms by flag, the options that both parties must agree on
   */
  record Peer(String address, List<String> workers, Map<String, String> terms, PartySpec options)
      implements Origin {}
}
