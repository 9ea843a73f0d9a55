package dev.tenon.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A week of made-up ad logs, the same each time, and the file that builds a training set of them.
 */
final class DemoLogs {
  private static final int IMPRESSIONS = 100_000;
  private static final int USERS = 2_000;
  private static final int ADS = 50;
  private static final int HOUR = 3_600;
  private static final int WEEK = 7 * 24 * HOUR;
  private static final LocalDateTime START = LocalDateTime.of(2024, 3, 1, 0, 0);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  private static final String BUILD =
      """
      leader: {input: impressions.csv}
      add:
        - label: {input: clicks.csv, key: example_id, window: 1h, observed: ..2024-03-08T01:00}
        - latest: {input: plans.csv, key: user}
        - history:
            input: purchases.csv
            key: user
            columns:
              bought_7d: {count: '*', window: 7d}
      out: training
      """;

  /** Times are seconds from the start. One who upgrades after the week stays on the free plan. */
  private record User(String name, int upgradesAt, List<Integer> purchases) {
    long boughtInWeekBefore(int time) {
      return purchases.stream().filter(at -> at >= time - WEEK && at < time).count();
    }
  }

  private record Event(int time, String key, String rest) {}

  private final SplittableRandom random = new SplittableRandom(1);
  private final List<Event> impressions = new ArrayList<>();
  private final List<Event> clicks = new ArrayList<>();
  private final List<Event> plans = new ArrayList<>();
  private final List<Event> purchases = new ArrayList<>();

  private DemoLogs() {}

  static void write(Path folder) throws IOException {
    DemoLogs logs = new DemoLogs();
    List<User> users = IntStream.range(0, USERS).mapToObj(logs::user).toList();
    IntStream.range(0, IMPRESSIONS).forEach(row -> logs.show(row, users));
    Files.createDirectories(folder);
    write(
        folder.resolve("impressions.csv"),
        "example_id,event_time,user,ad,position",
        logs.impressions);
    write(folder.resolve("clicks.csv"), "example_id,event_time,dwell_seconds", logs.clicks);
    write(folder.resolve("plans.csv"), "user,event_time,plan", logs.plans);
    write(folder.resolve("purchases.csv"), "user,event_time,cents", logs.purchases);
    Files.writeString(folder.resolve("training.yaml"), BUILD);
  }

  private User user(int number) {
    User user =
        new User(
            "u" + number,
            random.nextInt(3 * WEEK),
            random.ints(random.nextInt(7), -WEEK, WEEK).boxed().toList());
    plans.add(new Event(-WEEK, user.name, "free"));
    if (user.upgradesAt < WEEK) {
      plans.add(new Event(user.upgradesAt, user.name, "paid"));
    }
    for (int time : user.purchases) {
      purchases.add(new Event(time, user.name, String.valueOf(random.nextInt(100, 5_000))));
    }
    return user;
  }

  /**
   * A click is likelier near the top, on the paid plan and after purchases, so a model has
   * something to learn.
   */
  private void show(int row, List<User> users) {
    int time = (int) ((long) row * WEEK / IMPRESSIONS);
    User user = users.get(random.nextInt(USERS));
    int position = random.nextInt(1, 9);
    impressions.add(
        new Event(time, "i" + row, user.name + ",ad" + random.nextInt(ADS) + "," + position));
    double logOdds =
        -1.5
            - 0.4 * position
            + (time >= user.upgradesAt ? 1 : 0)
            + 0.5 * user.boughtInWeekBefore(time);
    if (random.nextDouble() < 1 / (1 + StrictMath.exp(-logOdds))) {
      clicks.add(
          new Event(
              time + random.nextInt(HOUR), "i" + row, String.valueOf(random.nextInt(1, 120))));
    }
  }

  private static void write(Path file, String header, List<Event> events) throws IOException {
    Stream<String> rows =
        events.stream()
            .sorted(Comparator.comparingInt(Event::time))
            .map(
                event ->
                    event.key
                        + ","
                        + TIME.format(START.plusSeconds(event.time))
                        + ","
                        + event.rest);
    Files.write(file, Stream.concat(Stream.of(header), rows).toList());
  }
}
