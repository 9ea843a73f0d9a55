package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.DIR;
import static dev.tenon.api.spec.Option.Content.PATH;
import static dev.tenon.api.spec.Option.Trait.HARMLESS;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Group;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Options;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.spec.WithBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What to join. Start from {@link #builder}, or from {@link #of} and change options by name. */
@WithBuilder
public record JoinSpec(
    @Option(
            value = PATH,
            traits = {REQUIRED, HARMLESS},
            help = "A file, folder, glob, pipe, - or source:NAME. Output follows its order.")
        JoinInput leader,
    @Option(
            value = PATH,
            traits = {REQUIRED, HARMLESS},
            help = "The side that is matched to it.")
        JoinInput follower,
    @Option(
            value = DIR,
            traits = {REQUIRED, HARMLESS},
            help = "Where the blocks and report.json go.")
        String out,
    @Group KeySpec keys,
    @Group MatchSpec matching,
    @Group TimeSpec times,
    @Group NegativeSpec negatives,
    @Group BlockSpec blocks,
    @Group RunSpec run,
    @Group InputSpec reading,
    @Group(prefix = "follower") InputSpec followerReading,
    @Group PartySpec party)
    implements Checked {
  public static final String TYPE = "join";
  public static final int MAX_PARTITIONS = 10_000;

  public enum Joiner {
    EXACT,
    SORT_RUN,
    STREAM,
    ATTRIBUTION;

    /** Whether every row needs a time. */
    public boolean timed() {
      return this == STREAM || this == ATTRIBUTION;
    }
  }

  /** Which of the eligible follower rows pair with a leader row. */
  public enum Duplicates {
    ALL,
    FIRST,
    LAST,
    ERROR
  }

  public static JoinSpecBuilder builder(JoinInput leader, JoinInput follower, String out) {
    return JoinSpecBuilder.builder(
        SpecReader.with(JoinSpec.class, "leader", leader, "follower", follower, "out", out));
  }

  public static JoinSpec of(String leader, String follower, String out) {
    return from(Json.of(Map.of("leader", leader, "follower", follower, "out", out)));
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static JoinSpec from(Json fields) {
    return Specs.read(JoinSpec.class, fields);
  }

  /** In the normal form. */
  @JsonValue
  public Json json() {
    return Json.of(Notation.REST.write(this));
  }

  /**
   * With one option changed, by its name in REST. Whether it fits the others is left to {@link
   * #request}.
   */
  public JoinSpec with(String field, Object value) {
    return SpecReader.changed(this, field, value);
  }

  /** It refuses a spec that breaks a rule. */
  public JobRequest request() {
    return JobRequest.of(TYPE, from(json()));
  }

  /** This party's, {@code leader} or {@code follower}; null where both sides are here. */
  public @Nullable String role() {
    return follower instanceof JoinInput.Peer
        ? "leader"
        : leader instanceof JoinInput.Peer ? "follower" : null;
  }

  @Override
  public void check(Checks checks) {
    Joiner joiner = matching.joiner();
    boolean oneKey = keys.orKeys().isEmpty();
    checks
        .need(
            "observed",
            joiner.timed() || times.observed() == null,
            "--observed needs --joiner stream or attribution.")
        .need(
            "orKeys",
            oneKey || joiner == Joiner.ATTRIBUTION || joiner == Joiner.EXACT,
            "--or-key needs --joiner exact or attribution.")
        .need(
            "orKeys",
            oneKey || blocks.partitions() <= 1,
            "--or-key needs one partition, since a row's keys would hash to different ones.")
        .need(
            "follower",
            !(leader instanceof JoinInput.Peer && follower instanceof JoinInput.Peer),
            "Only one side of a join can be a peer.")
        .need(
            "merge",
            role() == null || (!blocks.merge() && negatives.negativeFilter() == null),
            "--merge and --negative-filter need the other party's columns, which never cross; leave"
                + " them out.")
        .need(
            "stats",
            run.stats().isEmpty() || !(follower instanceof JoinInput.Peer),
            "Between two parties, --stats is the follower's.");
    Map.of("leader", leader, "follower", follower)
        .forEach(
            (name, side) ->
                checks.need(
                    name,
                    !(side instanceof JoinInput.Peer peer) || PartySpec.isAddress(peer.address()),
                    "A peer's address is written as HOST:PORT."));
    for (Declared option :
        role() == null ? Options.of(PartySpec.class).all() : List.<Declared>of()) {
      checks.need(
          option.name(),
          Objects.equals(option.in(party), option.usual()),
          "--" + option.flag() + " is for a join with another party.");
    }
  }
}
