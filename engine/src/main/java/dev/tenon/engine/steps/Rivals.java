package dev.tenon.engine.steps;

import dev.tenon.api.join.Dates;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.engine.time.ClockShift;
import dev.tenon.engine.time.DayRows;
import dev.tenon.engine.time.LocalDays;
import dev.tenon.engine.time.NeededDays;
import dev.tenon.formats.parquet.ArrowZones;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.TimeForm;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The other readings that the scans leave open between the leader and one input. {@link
 * RivalSearch} finds out whether they would change a row.
 *
 * @param datesIn the zone of the input's dates, if they could mean the ends of their days
 * @param leaderHasTimes whether the leader is known to have times of day
 * @param zones those that the side whose times name none could be in
 * @param naiveLeader whether that side is the leader
 * @param standIns the values of keys that may be none, as they are matched
 * @param leaderShifts with {@code shifts}, which are the input's, the times that have two instants
 */
public record Rivals(
    @Nullable String datesIn,
    boolean leaderHasTimes,
    List<String> zones,
    boolean naiveLeader,
    Set<String> standIns,
    List<ClockShift> leaderShifts,
    List<ClockShift> shifts) {
  public static final Rivals NONE =
      new Rivals(null, false, List.of(), false, Set.of(), List.of(), List.of());

  /** The standard time and the summer time of one place differ by this. */
  private static final int CLOCK_CHANGE_SECONDS = 3600;

  /** Timestamps that are all midnights, on so many days, are no coincidence. */
  private static final int DAYS_OF_MIDNIGHTS = 7;

  /**
   * One input, as far as it has been read.
   *
   * @param zoneGiven whether an option says which zone its times are in
   */
  public record Seen(InputOptions options, Shape shape, Sightings sightings, boolean zoneGiven) {
    /** The zones other than UTC that its times name, or that an option has put them in. */
    public List<String> zones() {
      if (zoneGiven
          && sightings.has(TimeForm.NAIVE)
          && !ZoneId.of(options.zone()).normalized().equals(ZoneOffset.UTC)) {
        return List.of(options.zone());
      }
      if (sightings.zones().isEmpty()) {
        return sightings.has(TimeForm.UTC)
            ? Column.find(shape.columns(), options.time().column())
                .flatMap(ArrowZones::of)
                .map(ZoneId::getId)
                .stream()
                .toList()
            : List.of();
      }
      // A log that is half in UTC and half far from it has its clients' clocks, not a place's.
      return sightings.zones().stream()
          .filter(
              zone ->
                  sightings.zonedLead() > 0
                      || !sightings.has(TimeForm.UTC)
                      || Math.abs(
                              ZoneId.of(zone).getRules().getOffset(Instant.EPOCH).getTotalSeconds())
                          <= CLOCK_CHANGE_SECONDS)
          .toList();
    }

    public boolean isNaive() {
      return !zoneGiven && sightings.has(TimeForm.NAIVE);
    }

    /** Whether it has dates whose moment no option has settled. */
    boolean hasDates() {
      InputOptions.Time time = options.time();
      return !sightings.has(TimeForm.CLOCK)
          && (sightings.has(TimeForm.MIDNIGHT)
              ? sightings.days().size() >= DAYS_OF_MIDNIGHTS
                  && (time.dates() == null || (time.dates() == Dates.END && !time.ownDates()))
              : sightings.has(TimeForm.DATE) && time.dates() == null);
    }

    /**
     * A midnight that {@code dates: end} has moved, although other rows show that the input has
     * real times.
     */
    public Optional<Sightings.Sighting> movedMidnight() {
      return Optional.ofNullable(sightings.forms().get(TimeForm.MIDNIGHT))
          .filter(
              any ->
                  sightings.has(TimeForm.CLOCK)
                      && options.time().dates() == Dates.END
                      && options.time().ownDates());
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

  /** The zones are those that some input of the job names. */
  public static Rivals of(Seen leader, Seen input, List<String> zones) {
    Map<String, Sightings.Sighting> standIns = standIns(leader, input);
    // A side that has both kinds of time counts as zoned against one that has no zoned time.
    boolean both = leader.isNaive() && input.isNaive();
    boolean naiveLeader = both ? leader.zones().isEmpty() : leader.isNaive();
    boolean naiveInput = both ? input.zones().isEmpty() : input.isNaive();
    boolean timed = !input.sightings.forms().isEmpty();
    return new Rivals(
        input.hasDates() && leader.mayHaveTimesOfDay() ? input.options.zone() : null,
        !leader.sightings.days().isEmpty(),
        timed && naiveLeader != naiveInput ? zones : List.of(),
        naiveLeader,
        Set.copyOf(standIns.keySet()),
        timed ? leader.sightings.shifts() : List.of(),
        input.sightings.shifts());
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

  /**
   * A leader row's time under another zone. Moving the input's times one way is moving the leader's
   * the other.
   */
  long moved(long time, LocalDays zone) {
    long offset = zone.local(time) - time;
    return naiveLeader ? time - offset : time + offset;
  }

  /** Whether another zone would censor other rows of the leader, as far as its days show that. */
  public boolean censorOtherwise(Collection<DayRows> leader, LongPredicate uncensored) {
    List<TimeSpan> kept = NeededDays.kept(leader, TimeSpan.ALL, uncensored);
    return zones.stream()
        .map(ZoneId::of)
        .map(LocalDays::new)
        .anyMatch(
            zone ->
                !kept.equals(
                    NeededDays.kept(
                        leader, TimeSpan.ALL, time -> uncensored.test(moved(time, zone)))));
  }

  public boolean none() {
    return datesIn == null
        && zones.isEmpty()
        && standIns.isEmpty()
        && leaderShifts.isEmpty()
        && shifts.isEmpty();
  }
}
