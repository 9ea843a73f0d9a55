package dev.tenon.jobs.join.state;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.OutputPlan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the options of a run with those of a job that would go on with it. */
final class Differences {
  /** Options that change no byte of the output. */
  private static final Set<String> HARMLESS =
      Set.of(
          "leader",
          "follower",
          "out",
          "memory",
          "overwrite",
          "peerWorkers",
          "maxKeyPairs",
          "require",
          "private",
          "minOverlap",
          "maxPeerKeys",
          "peerTimeout",
          "peerAuthority",
          "peerXHost");

  /** Their defaults depend on the format, so they are compared by what they come to. */
  private static final List<String> BLOCK_OPTIONS = List.of("blockRows", "compression");

  private Differences() {}

  /**
   * The flag of the first option by which a later run would give another output than an earlier
   * one, if there is one. Both specs are manifests'. A run that has stopped may gain the options
   * that settle two readings.
   */
  static Optional<String> first(Json earlier, Json later, boolean columnar, boolean stopped) {
    StoredSpec held = StoredSpec.read(earlier);
    StoredSpec wanted = StoredSpec.read(later);
    JoinSpec resuming = held.resumedBy(wanted.spec());
    Map<String, JsonNode> mine = flat(held.spec());
    Map<String, JsonNode> theirs = flat(resuming);
    return Stream.concat(
            Stream.concat(mine.keySet().stream(), theirs.keySet().stream())
                .filter(
                    option ->
                        !HARMLESS.contains(option)
                            && !BLOCK_OPTIONS.contains(option)
                            && !(stopped && settles(option, mine.get(option), theirs.get(option)))
                            && !Objects.equals(mine.get(option), theirs.get(option))),
            BLOCK_OPTIONS.stream().filter(option -> blocksDiffer(option, held, wanted, columnar)))
        .findFirst()
        .map(Plans::flag);
  }

  private static boolean settles(
      String option, @Nullable JsonNode held, @Nullable JsonNode wanted) {
    return option.matches("dates|quiet|observed|(follower-)?(null|notNulls|timeFormat|clockChange)")
        && wanted != null
        && (held == null
            || held.isNull()
            || (held.isArray()
                && wanted.valueStream().toList().containsAll(held.valueStream().toList())));
  }

  private static boolean blocksDiffer(
      String option, StoredSpec held, StoredSpec wanted, boolean columnar) {
    boolean rows = option.equals("blockRows");
    Function<JoinSpec, Object> ofRowFormats = rows ? Plans::blockRows : Plans::compression;
    Function<StoredSpec, Object> ofParquet =
        stored -> {
          OutputPlan.Columnar blocks = Plans.columnar(stored.spec(), stored.parquet());
          return rows ? blocks.blockRows() : blocks.compression();
        };
    boolean sameRowFormats =
        ofRowFormats.apply(held.spec()).equals(ofRowFormats.apply(wanted.spec()));
    // The release took "none" and 4096 for the defaults, and its job over a source must go on.
    boolean ignoredThen = held.unversioned() && Plans.grows(held.spec()) && sameRowFormats;
    return (columnar && !ignoredThen)
        ? !ofParquet.apply(held).equals(ofParquet.apply(wanted))
        : !sameRowFormats;
  }

  /** Every option under the name of its flag, in camel case. */
  private static Map<String, JsonNode> flat(JoinSpec spec) {
    JsonNode all = Json.of(spec.with("zone", Plans.zone(spec))).as(JsonNode.class);
    Map<String, JsonNode> flat = new TreeMap<>();
    for (String pointer :
        List.of("", "/options", "/options/input", "/options/follower", "/options/party")) {
      all.at(pointer).properties().stream()
          .filter(field -> !field.getValue().isObject() || field.getKey().equals("types"))
          .forEach(
              field ->
                  flat.put(
                      (pointer.endsWith("follower") ? "follower-" : "")
                          + field.getKey().replaceFirst("^(null|type)s$", "$1"),
                      field.getValue()));
    }
    return flat;
  }
}
