package dev.tenon.tracker.service;

import static dev.tenon.tracker.service.FaultyMasters.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Exchange;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.state.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Two programs and a task publish to one source, while the task keeps losing its lease. Every file
 * must be there once, and in a place that never changes.
 */
final class SourceSimulation {
  /** Together they fill several pages. */
  private static final int FILES = 70;

  private final FaultyMasters masters;
  private final List<Publisher> programs = List.of(new Publisher("a"), new Publisher("b"));
  private final WorkerInfo worker = new WorkerInfo(null, "w#1", 1, List.of(), List.of("sim"));
  private final Set<String> confirmed = new HashSet<>();

  /** The attempt that made each of the task's requests. */
  private final Map<String, LeaseId> attempts = new HashMap<>();

  private List<Publication> seen = List.of();
  private LeaseId lease;
  private long claims;
  private int watched;

  SourceSimulation(long seed, boolean fenced) {
    masters = new FaultyMasters(seed);
    masters.fenced = fenced;
    masters.check = this::checkWrite;
    masters.meanwhile =
        () -> {
          if (masters.fault(3)) {
            takeTheTaskAnew();
          }
        };
  }

  void run() {
    Sources stored = masters.sound.sources();
    stored.create(SourceSpec.of("s", 2));
    masters.sound.tracker().submit(JobRequest.of("sim", 1));
    takeTheTaskAnew();
    for (int step = 0; confirmed.size() < 3 * FILES; step++) {
      assertThat(step).as("every file is published once the faults stop").isLessThan(5000);
      masters.chaos = step < 1000;
      masters.step(
          () -> {
            switch (masters.random.nextInt(4)) {
              case 0 -> watch();
              case 1 -> read();
              default -> masters.pick(programs).publish();
            }
          });
    }
    masters.chaos = false;
    stored.finish("s", null);
    // Late copies of calls still come.
    for (int step = 0; step < 300; step++) {
      masters.step(() -> {});
    }
    read();
    assertThat(seen).extracting(Publication::path).containsExactlyInAnyOrderElementsOf(confirmed);
    for (Publisher program : programs) {
      assertThat(
              seen.stream()
                  .map(Publication::path)
                  .filter(path -> path.startsWith("/" + program.name)))
          .isSorted();
    }
    assertThat(stored.show("s").partitions())
        .allMatch(partition -> partition.finished() && partition.files() == 3 * FILES / 2);
  }

  private static Publication file(String request, String folder, int number) {
    return new Publication(
        request,
        String.format(Locale.ROOT, "/%s/%03d", folder, number),
        number % 2,
        null,
        null,
        null,
        null,
        null);
  }

  /** It repeats a request until that is answered. */
  private final class Publisher {
    final String name;
    int next;

    Publisher(String name) {
      this.name = name;
    }

    void publish() {
      if (next < FILES) {
        Publication file = file(name + next, name, next);
        check(
            masters.call(master -> master.sources().publish("s", file, false)),
            "a repeated request gets the first answer");
        confirmed.add(file.path());
        next++;
      }
    }
  }

  /** As a folder's watcher does: a new request each time, and files that are known are skipped. */
  private void watch() {
    if (watched < FILES) {
      LeaseId attempt = lease;
      Publication file = file("watch" + attempts.size(), "watched", watched);
      attempts.put(file.request(), attempt);
      try {
        masters.call(master -> master.sources(attempt).publish("s", file, true));
      } catch (TenonException e) {
        takeTheTaskAnew();
        throw e;
      }
      confirmed.add(file.path());
      watched++;
    }
  }

  private void takeTheTaskAnew() {
    masters.sound.tracker().retry(1);
    List<Report> reports = lease == null ? List.of() : List.of(new Report.HandedBack(lease));
    masters
        .sound
        .dispatch()
        .exchange(new Exchange(worker, reports, ++claims, 1))
        .forEach(got -> lease = got.id());
  }

  private void read() {
    List<Publication> all = new ArrayList<>();
    while (all.size() < masters.any().sources().show("s").publications()) {
      all.addAll(masters.any().sources().publications("s", all.size()));
    }
    check(
        all.size() >= seen.size() && all.subList(0, seen.size()).equals(seen),
        "a publication keeps its place");
    check(
        all.stream().map(Publication::path).collect(Collectors.toSet()).containsAll(confirmed),
        "what was confirmed is stored");
    seen = all;
  }

  private void checkWrite(String key, Entries.Entry old, String json) {
    if (!key.equals(Sources.event("s"))) {
      return;
    }
    List<Publication> before = Json.parse(old.json(), Source.class).recent();
    Json.parse(json, Source.class).recent().stream()
        .filter(added -> !before.contains(added) && attempts.containsKey(added.request()))
        .forEach(
            added ->
                check(
                    attempts.get(added.request()).equals(lease),
                    "only the current attempt publishes"));
  }
}
