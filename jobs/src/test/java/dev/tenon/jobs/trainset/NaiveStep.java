package dev.tenon.jobs.trainset;

import dev.tenon.api.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One step, as a build names it and as nested loops work it out.
 *
 * @param window in minutes, hours or days, or all
 * @param delay in hours
 * @param choice a lookup's last duplicate, or else whether the step is strict
 * @param dates null where its times are instants
 * @param whole whether a label's log is said to be whole
 */
record NaiveStep(
    String kind,
    String prefix,
    List<String> key,
    List<String> leaderKey,
    String window,
    int delay,
    boolean choice,
    String credit,
    String dates,
    boolean whole,
    List<Map<String, Object>> rows) {

  static final ZoneId ZONE = ZoneId.of("America/New_York");

  /** The loops ask for each time again and again. */
  private static final Map<String, Instant> INSTANTS = new HashMap<>();

  String json(String input) {
    Map<String, Object> fields =
        new LinkedHashMap<>(
            Map.of("input", input, "prefix", prefix, "key", key, "leader-key", leaderKey));
    Map<String, Object> columns = new LinkedHashMap<>();
    columns.put("rows", Map.of("count", "*", "window", window));
    for (String measure :
        List.of("count_v", "sum_v", "sum_x", "mean_v", "min_x", "max_v", "last_v", "min_ts")) {
      columns.put(
          measure, Map.of(measure.split("_", -1)[0], measure.split("_", -1)[1], "window", window));
    }
    List<String> select = List.of("n", "b");
    fields.putAll(
        switch (kind) {
          case "lookup" -> Map.of("duplicates", choice ? "last" : "first", "select", select);
          case "latest" ->
              Map.of("strict", choice, "delay", delay + "h", "select", select, "max-age", window);
          case "label" ->
              Map.of(
                  "strict",
                  choice,
                  "window",
                  window,
                  "mark",
                  prefix + "mark",
                  "count",
                  prefix + "count",
                  "select",
                  select);
          default -> Map.of("delay", delay + "h", "columns", columns);
        });
    if (kind.equals("label")) {
      fields.put("credit", credit);
      fields.put("observed", whole ? "all" : null);
    }
    if (!kind.equals("lookup")) {
      fields.put("dates", dates);
    }
    return Json.of(Map.of(kind, fields)).toString();
  }

  Instant time(Map<String, Object> row) {
    String text = (String) row.get("ts");
    if (text.endsWith("Z")) {
      return INSTANTS.computeIfAbsent(text, Instant::parse);
    }
    ZonedDateTime start = LocalDate.parse(text).atStartOfDay(ZONE);
    return (dates.equals("end") ? start.plusDays(1).minusNanos(1) : start).toInstant();
  }

  /** So many windows after a time. */
  private Instant moved(Instant time, int windows) {
    if (window.equals("all")) {
      return Instant.MIN;
    }
    long count = windows * Long.parseLong(window.substring(0, window.length() - 1));
    return time.atZone(ZONE)
        .plus(
            count,
            window.endsWith("d")
                ? ChronoUnit.DAYS
                : window.endsWith("h") ? ChronoUnit.HOURS : ChronoUnit.MINUTES)
        .toInstant();
  }

  /** The end of a log is known to the microsecond. */
  boolean censors(Map<String, Object> leader) {
    Instant end = moved(time(leader), 1).truncatedTo(ChronoUnit.MICROS);
    return kind.equals("label") && !whole && rows.stream().allMatch(row -> time(row).isBefore(end));
  }

  private boolean meets(Map<String, Object> leader, Map<String, Object> row) {
    for (int at = 0; at < key.size(); at++) {
      Object value = row.get(key.get(at));
      if (value == null || !value.equals(leader.get(leaderKey.get(at)))) {
        return false;
      }
    }
    return true;
  }

  /** The flag says whether this step's rows are the leader's own. */
  void add(Map<String, Object> leader, List<Map<String, Object>> leaders, boolean own) {
    Instant at = time(leader);
    Instant known = at.minus(delay, ChronoUnit.HOURS);
    List<Map<String, Object>> same = rows.stream().filter(row -> meets(leader, row)).toList();
    Function<Predicate<Map<String, Object>>, List<Map<String, Object>>> chosen =
        test -> same.stream().filter(test).sorted(Comparator.comparing(this::time)).toList();
    switch (kind) {
      case "lookup" -> take(leader, same, choice);
      case "latest" ->
          take(
              leader,
              chosen.apply(
                  row ->
                      (time(row).isBefore(known) || (!choice && time(row).equals(known)))
                          && !time(row).isBefore(moved(at, -1))),
              true);
      case "label" -> {
        List<Map<String, Object>> credited =
            chosen.apply(
                row ->
                    credit.equals("all")
                        ? follows(row, leader, own) && time(row).isBefore(moved(at, 1))
                        : !time(row).isAfter(moved(at, 1))
                            && leader.equals(owner(row, leaders, own)));
        leader.put(prefix + "mark", credited.isEmpty() ? 0L : 1L);
        take(leader, credited, false);
        leader.put(prefix + "count", (long) credited.size());
      }
      default ->
          measure(
              leader,
              chosen.apply(
                  row -> time(row).isBefore(known) && !time(row).isBefore(moved(known, -1))));
    }
  }

  private boolean follows(Map<String, Object> row, Map<String, Object> leader, boolean own) {
    return meets(leader, row)
        && !(own && row.get("n").equals(leader.get("n")))
        && (time(row).isAfter(time(leader)) || (!choice && time(row).equals(time(leader))));
  }

  private Map<String, Object> owner(
      Map<String, Object> row, List<Map<String, Object>> leaders, boolean own) {
    Map<String, Object> best = null;
    for (Map<String, Object> leader : leaders) {
      if (follows(row, leader, own) && (best == null || !time(leader).isBefore(time(best)))) {
        best = leader;
      }
    }
    return best;
  }

  private void take(Map<String, Object> leader, List<Map<String, Object>> found, boolean last) {
    for (String name : List.of("n", "b")) {
      leader.put(
          prefix + name, found.isEmpty() ? null : found.get(last ? found.size() - 1 : 0).get(name));
    }
  }

  private void measure(Map<String, Object> leader, List<Map<String, Object>> found) {
    List<Long> integers =
        found.stream().map(row -> (Long) row.get("v")).filter(Objects::nonNull).toList();
    List<Double> floats =
        found.stream().map(row -> (Double) row.get("x")).filter(Objects::nonNull).toList();
    long sum = integers.stream().reduce(0L, Math::addExact);
    leader.put(prefix + "count_v", (long) integers.size());
    leader.put(prefix + "last_v", integers.isEmpty() ? null : integers.get(integers.size() - 1));
    leader.put(prefix + "max_v", integers.stream().max(Long::compare).orElse(null));
    leader.put(prefix + "mean_v", integers.isEmpty() ? null : (double) sum / integers.size());
    leader.put(prefix + "min_ts", found.isEmpty() ? null : found.get(0).get("ts"));
    leader.put(prefix + "min_x", floats.stream().min(Double::compare).orElse(null));
    leader.put(prefix + "rows", (long) found.size());
    leader.put(prefix + "sum_v", sum);
    leader.put(
        prefix + "sum_x",
        Double.parseDouble(
            floats.stream()
                .map(BigDecimal::new)
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .toString()));
  }
}
