package dev.tenon.jobs.join.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.join.PartySpec;
import java.util.Map;

/**
 * A spec as a manifest keeps it. Between two parties it names the version of their protocol, since
 * under version 1 a spec that said nothing of privacy meant a plain join.
 *
 * @param spec with {@code shareKeys} where the run is a plain one
 * @param early whether it is a party's, from before version 2
 */
record StoredSpec(JoinSpec spec, boolean early) {
  private static final String PROTOCOL = "peerProtocol";

  static Json write(JoinSpec spec) {
    return spec.role() == null ? Json.of(spec) : Json.of(spec).with(Json.of(Map.of(PROTOCOL, 2)));
  }

  static StoredSpec read(Json stored) {
    ObjectNode fields = stored.as(ObjectNode.class);
    boolean versioned = fields.remove(PROTOCOL) != null;
    JoinSpec spec = JoinSpec.from(Json.of(fields));
    boolean early = !versioned && spec.role() != null;
    return new StoredSpec(early && !asksForPrivacy(spec) ? sharing(spec) : spec, early);
  }

  /**
   * What a later job's spec means for this run. An early plain run needs no new option to resume.
   */
  JoinSpec resumedBy(JoinSpec later) {
    return early && Plans.party(spec).shareKeys() && later.role() != null && !asksForPrivacy(later)
        ? sharing(later)
        : later;
  }

  private static JoinSpec sharing(JoinSpec spec) {
    return spec.with("shareKeys", true);
  }

  private static boolean asksForPrivacy(JoinSpec spec) {
    PartySpec given = Plans.party(spec);
    return given.isPrivate() || given.minOverlap() != null || given.maxPeerKeys() != null;
  }
}
