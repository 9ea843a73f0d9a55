package dev.tenon.api.join;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to join. Each field is the option of {@code tenon join} with that name. Start from {@link
 * #of} and change fields with {@link #with}, since the constructor grows with the options.
 *
 * @param window null for the joiner's default; all spans of time are in milliseconds
 * @param followerKey empty when it is the leader's
 * @param time null for {@code event_time}, where the input has it
 * @param compression null for the format's default
 * @param blockRows null for the format's default
 * @param zone null where none is given
 * @param partitions 0 to follow from the input
 * @param memory bytes per process; 0 for the worker's own budget
 * @param options null where none of them is set
 */
@JsonIgnoreProperties(value = JoinSpec.VERSION, allowGetters = true)
public record JoinSpec(
    String leader,
    String follower,
    String out,
    String name,
    List<String> key,
    List<String> followerKey,
    @Nullable String time,
    @Nullable String followerTime,
    Joiner joiner,
    Duplicates duplicates,
    boolean merge,
    double negativeRate,
    long seed,
    @Nullable Format format,
    @Nullable Format outFormat,
    @Nullable Compression compression,
    int partitions,
    @Nullable Integer blockRows,
    long blockBytes,
    long memory,
    boolean skipInvalid,
    boolean overwrite,
    @Nullable Long window,
    long lateness,
    long early,
    List<List<String>> orKeys,
    @Nullable String negativeFilter,
    @Nullable String observed,
    List<String> stats,
    long blockInterval,
    String encoding,
    @Nullable String zone,
    @Nullable String timeFormat,
    List<String> peerWorkers,
    long startTime,
    long endTime,
    long maxKeyPairs,
    @Nullable Options options) {

  /** What {@code leader} or {@code follower} starts with to name a source. */
  public static final String SOURCE = "source:";

  /** What one of them starts with to name another party, by {@code HOST:PORT}. */
  public static final String PEER = "peer:";

  public static final String TYPE = "join";
  public static final int MAX_PARTITIONS = 10_000;

  /** The field that tells this form of a whole spec from that of earlier releases. */
  public static final String VERSION = "version";

  /** Releases up to a694828 wrote all of these into every spec, and no user gives them all. */
  private static final List<String> WHOLE =
      List.of("followerKey", "orKeys", "stats", "peerWorkers", "startTime", "endTime");

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,99}");
  private static final Pattern ADDRESS =
      Pattern.compile("([A-Za-z0-9][A-Za-z0-9.-]{0,252}|\\[[0-9a-fA-F:]+]):[1-9][0-9]{0,4}");
  private static final String DEFAULTS =
      """
      {"name": "joined", "key": ["example_id"], "followerKey": [], "joiner": "EXACT",
       "duplicates": "ALL", "blockBytes": 67108864,
       "lateness": 3600000, "orKeys": [], "stats": [], "encoding": "UTF-8",
       "peerWorkers": [], "maxKeyPairs": 10000000}\
      """;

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

  /**
   * Further options. In JSON, and for {@link JoinSpec#with}, they can also stand among the spec's
   * own fields: as {@code mark} or {@code where}, and the follower's as {@code followerWhere}.
   *
   * @param input holds for both sides, but its {@code where}, {@code select}, {@code drop} and
   *     {@code header} only for the leader, or for a party's own input
   * @param follower what differs for the follower
   * @param from with {@code to}, the times between which leader rows are kept; {@code to} itself is
   *     left out
   * @param require conditions in SQL that the report must meet
   * @param weightColumn the name under which each row's sampling weight is written
   * @param keyAs the steps by which a key is rewritten before it is matched
   * @param followerKeyAs empty where they are the leader's
   * @param dates what the follower's dates stand for
   * @param quiet the dates and weekdays on which the follower's log is truly empty
   */
  public record Options(
      @Nullable InputSpec input,
      @Nullable InputSpec follower,
      @Nullable String mark,
      @Nullable String from,
      @Nullable String to,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> require,
      @Nullable String weightColumn,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> keyAs,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> followerKeyAs,
      @Nullable PartySpec party,
      @Nullable Dates dates,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> quiet) {
    public static final Options NONE =
        new Options(
            null, null, null, null, null, List.of(), null, List.of(), List.of(), null, null,
            List.of());

    public Options {
      quiet = requireNonNullElse(quiet, List.of());
      require = requireNonNullElse(require, List.of());
      keyAs = requireNonNullElse(keyAs, List.of());
      followerKeyAs = requireNonNullElse(followerKeyAs, List.of());
      party = PartySpec.USUAL.equals(party) ? null : party;
      input = InputSpec.USUAL.equals(input) ? null : input;
      follower = InputSpec.USUAL.equals(follower) ? null : follower;
      new Checks()
          .need("mark", mark == null || !mark.isBlank(), "--mark needs a name.")
          .need(
              "weightColumn",
              weightColumn == null || !weightColumn.isBlank(),
              "--weight-column needs a name.")
          .need(
              "require",
              require.stream().allMatch(Objects::nonNull),
              "--require needs a condition.")
          .need(
              "keyAs",
              Stream.concat(keyAs.stream(), followerKeyAs.stream()).allMatch(Objects::nonNull),
              "--key-as needs a step.")
          .end();
      require = List.copyOf(require);
      keyAs = List.copyOf(keyAs);
      followerKeyAs = List.copyOf(followerKeyAs);
    }
  }

  public JoinSpec {
    options = Options.NONE.equals(options) ? null : options;
    Checks checks =
        new Checks()
            .need("leader", Limits.isPath(leader), "A join needs the path leader.")
            .need("follower", Limits.isPath(follower), "A join needs the path follower.")
            .need("out", Limits.isPath(out), "A join needs the path out.");
    if (Stream.of(name, key, followerKey, joiner, duplicates, orKeys, stats, encoding, peerWorkers)
        .anyMatch(Objects::isNull)) {
      checks
          .need("", false, "Leave an option out for its default, rather than making it null.")
          .end();
    }
    checks.need(
        "name", NAME.matcher(name).matches(), "--name takes up to 100 letters, digits, _ and -.");
    checks.need(
        "key",
        !key.isEmpty()
            && Stream.concat(key.stream(), followerKey.stream())
                .allMatch(c -> c != null && !c.isBlank()),
        "--key needs the name of a column.");
    checks.need(
        "followerKey",
        followerKey.isEmpty() || followerKey.size() == key.size(),
        "--follower-key needs as many columns as --key.");
    checks.need(
        "negativeRate",
        negativeRate >= 0 && negativeRate <= 1,
        "--negative-rate lies between 0 and 1.");
    checks.need(
        "partitions",
        partitions >= 0 && partitions <= MAX_PARTITIONS,
        "--partitions lies between 1 and 10,000.");
    checks.need(
        "blockRows",
        blockRows == null || (blockRows >= 1 && blockRows <= 1_000_000),
        "--block-rows lies between 1 and 1,000,000.");
    checks.need("blockBytes", blockBytes >= 1, "--block-bytes must be positive.");
    checks.need("memory", memory == 0 || memory >= 1 << 20, "--memory must be at least 1m.");
    checks.need(
        "window",
        LongStream.of(requireNonNullElse(window, 0L), lateness, early, blockInterval)
            .allMatch(span -> span >= 0 && span <= Duration.ofDays(36_500).toMillis()),
        "A span of time lies between 0 and 36500d.");
    checks.need(
        "window",
        joiner.timed() || (window == null && observed == null),
        "--window and --observed need --joiner stream or attribution.");
    checks.need(
        "early", joiner == Joiner.ATTRIBUTION || early == 0, "--early needs --joiner attribution.");
    checks.need(
        "orKeys",
        orKeys.isEmpty() || joiner == Joiner.ATTRIBUTION || joiner == Joiner.EXACT,
        "--or-key needs --joiner exact or attribution.");
    checks.need("orKeys", orKeys.size() <= 100, "--or-key can be given up to 100 times.");
    checks.need(
        "orKeys",
        orKeys.isEmpty() || partitions <= 1,
        "--or-key needs one partition, since a row's keys would hash to different ones.");
    checks.need(
        "orKeys",
        orKeys.stream()
            .allMatch(
                columns ->
                    columns != null
                        && !columns.isEmpty()
                        && columns.stream().allMatch(Objects::nonNull)),
        "--or-key needs the name of a column.");
    checks.need(
        "negativeFilter",
        negativeFilter == null || (negativeFilter.indexOf('=') > 0 && negativeRate > 0),
        "--negative-filter takes COLUMN=VALUE, and needs --negative-rate.");
    checks.need(
        "observed",
        observed == null || observed.equals("all") || observed.split("\\.\\.", -1).length == 2,
        "--observed takes all, or FROM..TO, such as 2024-01-01..2024-02-01.");
    checks.need(
        "stats",
        stats.size() <= 8 && stats.stream().allMatch(Objects::nonNull),
        "--stats takes up to 8 columns.");
    checks.need(
        "encoding",
        InputSpec.isEncoding(encoding),
        "--encoding takes a name such as UTF-8, UTF-16 or windows-1252.");
    checks.need(
        "zone",
        zone == null || InputSpec.isZone(zone),
        "--zone takes a name such as Europe/Berlin, or an offset such as +08:00.");
    List<String> peers =
        Stream.of(leader, follower)
            .filter(Objects::nonNull)
            .filter(side -> side.startsWith(PEER))
            .map(side -> side.substring(PEER.length()))
            .toList();
    checks.need("follower", peers.size() < 2, "Only one side of a join can be a peer.");
    checks.need(
        "peerWorkers",
        Stream.concat(peers.stream(), peerWorkers.stream())
            .allMatch(
                address ->
                    address != null
                        && ADDRESS.matcher(address).matches()
                        && Integer.parseInt(address.substring(address.lastIndexOf(':') + 1))
                            <= 65_535),
        "--peer and --peer-workers take HOST:PORT.");
    checks.need(
        "merge",
        peers.isEmpty() || (!merge && negativeFilter == null),
        "--merge and --negative-filter need the other party's columns, which never cross; leave"
            + " them out.");
    checks.need(
        "peerWorkers",
        !peers.isEmpty() || (peerWorkers.isEmpty() && startTime == 0 && endTime == 0),
        "--peer-workers, --start-time and --end-time need --peer.");
    checks.need(
        "stats",
        stats.isEmpty() || follower == null || !follower.startsWith(PEER),
        "Between two parties, --stats is the follower's.");
    checks.need("maxKeyPairs", maxKeyPairs >= 1, "--max-key-pairs must be positive.");
    checks.end();
    peerWorkers = List.copyOf(peerWorkers);
    orKeys = orKeys.stream().map(List::copyOf).toList();
    stats = List.copyOf(stats);
    key = List.copyOf(key);
    followerKey = List.copyOf(followerKey);
  }

  public static JoinSpec of(String leader, String follower, String out) {
    return from(Json.of(Map.of("leader", leader, "follower", follower, "out", out)));
  }

  /** Reads a spec in which any option may be left out. */
  public static JoinSpec from(Json fields) {
    Json nested = Checks.nest(upgraded(fields), JoinSpec.class, "", Options.class, "/options");
    nested = Checks.nest(nested, JoinSpec.class, "", InputSpec.class, "/options/input");
    nested = Checks.nest(nested, JoinSpec.class, "follower", InputSpec.class, "/options/follower");
    nested = Checks.nest(nested, JoinSpec.class, "", PartySpec.class, "/options/party");
    return Checks.read(Json.parse(DEFAULTS, Json.class), nested, JoinSpec.class);
  }

  /** In a whole spec with no version, no compression and 4096 rows stand for the defaults. */
  private static Json upgraded(Json given) {
    if (!(given.as(JsonNode.class) instanceof ObjectNode fields)) {
      return given;
    }
    if (fields.remove(VERSION) == null && WHOLE.stream().allMatch(fields::has)) {
      if (fields.path("compression").asText().equals(Compression.NONE.name())) {
        fields.remove("compression");
      }
      if (fields.path("blockRows").asInt() == 4096) {
        fields.remove("blockRows");
      }
    }
    return Json.of(fields);
  }

  @JsonProperty(VERSION)
  int version() {
    return 2;
  }

  public JoinSpec with(String field, Object value) {
    return from(Json.of(this).with(Json.of(Map.of(field, value))));
  }

  /** This party's, {@code leader} or {@code follower}; null where both sides are here. */
  public @Nullable String role() {
    return follower.startsWith(PEER) ? "leader" : leader.startsWith(PEER) ? "follower" : null;
  }

  public JobRequest request() {
    return JobRequest.of(TYPE, this);
  }

  /** The files and folders that it names. */
  public List<String> paths() {
    Options more = requireNonNullElse(options, Options.NONE);
    return Stream.concat(
            Stream.of(leader, follower, out)
                .filter(path -> !path.startsWith(SOURCE) && !path.startsWith(PEER)),
            Stream.of(more.input(), more.follower())
                .filter(Objects::nonNull)
                .flatMap(input -> input.paths().stream()))
        .toList();
  }
}
