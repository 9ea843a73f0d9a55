package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.join.PartySpec;
import dev.tenon.api.spec.Notation;

/**
 * A spec as a manifest keeps it. Between two parties it names the version of their protocol, since
 * under version 1 a spec that said nothing of privacy meant a plain join.
 *
 * @param spec with {@code shareKeys} where the run is a plain one
 * @param early whether it is a party's, from before version 2
 * @param unversioned whether a release wrote it in which some options could not be given at their
 *     defaults
 */
record StoredSpec(JoinSpec spec, ParquetOverrides parquet, boolean early, boolean unversioned) {
  private static final String PROTOCOL = "peerProtocol";

  /** The field that no release up to a694828 wrote. */
  private static final String VERSION = "version";

  /** Reads a job's spec as the tracker holds it, which may be as a release stored it. */
  static StoredSpec ofJob(Json stored) {
    if (!(stored.as(JsonNode.class) instanceof ObjectNode fields)) {
      throw badInput("A join's spec must be a JSON object.");
    }
    ParquetOverrides parquet = ParquetOverrides.takeFrom(fields);
    return new StoredSpec(JoinSpec.from(Json.of(fields)), parquet, false, false);
  }

  Json write() {
    ObjectNode fields = Notation.REST.write(spec).put(VERSION, 2);
    if (spec.role() != null) {
      fields.put(PROTOCOL, 2);
    }
    return parquet.equals(ParquetOverrides.NONE)
        ? Json.of(fields)
        : Json.of(fields).with(Json.of(parquet));
  }

  static StoredSpec read(Json stored) {
    ObjectNode fields = stored.as(ObjectNode.class);
    boolean hasProtocol = fields.remove(PROTOCOL) != null;
    boolean unversioned = fields.remove(VERSION) == null;
    StoredSpec job = ofJob(Json.of(fields));
    boolean early = !hasProtocol && job.spec.role() != null;
    return new StoredSpec(
        early && !asksForPrivacy(job.spec) ? sharing(job.spec) : job.spec,
        job.parquet,
        early,
        unversioned);
  }

  /**
   * What a later job's spec means for this run. An early plain run needs no new option to resume.
   */
  JoinSpec resumedBy(JoinSpec later) {
    return early && spec.party().shareKeys() && later.role() != null && !asksForPrivacy(later)
        ? sharing(later)
        : later;
  }

  private static JoinSpec sharing(JoinSpec spec) {
    return spec.with("shareKeys", true);
  }

  private static boolean asksForPrivacy(JoinSpec spec) {
    PartySpec given = spec.party();
    return given.isPrivate() || given.minOverlap() != null || given.maxPeerKeys() != null;
  }
}
