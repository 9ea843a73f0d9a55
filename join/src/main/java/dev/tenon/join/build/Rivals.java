package dev.tenon.join.build;

import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.scan.Sightings;
import dev.tenon.join.time.LocalDays;
import dev.tenon.records.parquet.ArrowZones;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.TimeForm;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The other readings that the scans leave open between the leader and one input. {@link
 * RivalSearch} finds out whether they would change a row.
 *
 * @param datesIn the zone of the input's dates, if they could mean the ends of their days
 * @param leaderHasTimes whether the leader is known to have times of day
 * @param zone the zone that the side whose times name none could be in
 * @param naiveLeader whether that side is the leader
 * @param standIns the values of keys that may be none, as they are matched
 */
public record Rivals(
    @Nullable String datesIn,
    boolean leaderHasTimes,
    @Nullable String zone,
    boolean naiveLeader,
    Set<String> standIns) {
  public static final Rivals NONE = new Rivals(null, false, null, false, Set.of());

  /** The standard time and the summer time of one place differ by this. */
  private static final int CLOCK_CHANGE_SECONDS = 3600;

  /**
   * One input, as far as it has been read.
   *
   * @param zoneGiven whether an option says which zone its times are in
   */
  public record Seen(InputOptions options, Shape shape, Sightings sightings, boolean zoneGiven) {
    /** The zone other than UTC that its times name, if they are of one place. */
    public Optional<String> zone() {
      Sightings.Sighting named = sightings.forms().get(TimeForm.ZONED);
      if (named == null) {
        return sightings.has(TimeForm.UTC)
            ? Column.find(shape.columns(), options.time().column())
                .flatMap(ArrowZones::of)
                .map(ZoneId::getId)
            : Optional.empty();
      }
      // A log in which UTC stands beside a distant offset has its clients' clocks, not a place's.
      int offset = ZoneId.of(named.zone()).getRules().getOffset(Instant.EPOCH).getTotalSeconds();
      return sightings.has(TimeForm.UTC) && Math.abs(offset) > CLOCK_CHANGE_SECONDS
          ? Optional.empty()
          : Optional.of(named.zone());
    }

    public boolean isNaive() {
      return !zoneGiven && sightings.has(TimeForm.NAIVE);
    }

    /** Timestamps count if they are the midnights of several days. */
    public boolean hasDates() {
      return options.time().dates() == null
          && !sightings.has(TimeForm.CLOCK)
          && (sightings.has(TimeForm.DATE)
              || (sightings.has(TimeForm.MIDNIGHT) && sightings.days().size() > 1));
    }

    /** Of a peer the days are not known, and each row then speaks for itself. */
    boolean mayHaveTimesOfDay() {
      LocalDays days = new LocalDays(ZoneId.of(options.time().calendar()));
      return sightings.days().isEmpty()
          || (sightings.has(TimeForm.CLOCK)
              && sightings.days().values().stream()
                  .anyMatch(day -> !days.isMidnight(day.latest())));
    }
  }

  /** The zone is one that any input of the job names. */
  public static Rivals of(Seen leader, Seen input, @Nullable String zone) {
    Map<String, Sightings.Sighting> standIns = standIns(leader, input);
    boolean timed = !input.sightings.forms().isEmpty();
    return new Rivals(
        input.hasDates() && leader.mayHaveTimesOfDay() ? input.options.zone() : null,
        !leader.sightings.days().isEmpty(),
        timed && leader.isNaive() != input.isNaive() ? zone : null,
        leader.isNaive(),
        Set.copyOf(standIns.keySet()));
  }

  /** An option on either side settles a value. */
  public static Map<String, Sightings.Sighting> standIns(Seen leader, Seen input) {
    Map<String, Sightings.Sighting> all = new HashMap<>(leader.sightings.standIns());
    all.putAll(input.sightings.standIns());
    // One that pairs as the leader has written it is a stand-in in the input too.
    all.entrySet()
        .removeIf(
            key ->
                key.getKey().equals(key.getValue().value())
                    && !input.sightings.standIns().containsKey(key.getKey()));
    all.values()
        .removeIf(
            seen ->
                Stream.of(leader.options.spec(), input.options.spec())
                    .anyMatch(
                        spec ->
                            spec.notNulls().contains(seen.value())
                                || spec.nulls().contains(seen.value())));
    return all;
  }

  public boolean none() {
    return datesIn == null && zone == null && standIns.isEmpty();
  }
}
