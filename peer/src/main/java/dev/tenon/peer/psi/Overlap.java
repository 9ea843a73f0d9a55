package dev.tenon.peer.psi;

import dev.tenon.jobs.join.state.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What the intersection has found. Its file says that the shared keys are stored.
 *
 * @param slow whether it was computed with no native library
 */
record Overlap(DistinctKeys.Count own, long peerKeys, long shared, boolean slow) {
  static Path file(Run run) {
    return run.folder().resolve("overlap.json");
  }

  /** It speaks of this party's keys only. */
  String hint() {
    return own.untidy() == 0
        ? "Check that both write their keys alike; --key-as can do that."
        : String.format(
            Locale.ROOT,
            "%,d of this party's keys have capitals or outer spaces; if the peer's may not, pass"
                + " --key-as trim,lower on both sides.",
            own.untidy());
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (shared * 10 < Math.min(own.keys(), peerKeys)) {
      warnings.add(String.format(Locale.ROOT, "Only %,d key(s) are shared. %s", shared, hint()));
    }
    if (slow) {
      warnings.add(
          "Conscrypt's native library did not load here, so the keys were blinded by Java's own"
              + " X25519, which takes about four times as long.");
    }
    return warnings;
  }
}
