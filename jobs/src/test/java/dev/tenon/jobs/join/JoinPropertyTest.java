package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.engine.scan.Movement;
import dev.tenon.jobs.join.NaiveJoin.Row;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random input and options through the whole job, against nested loops. The seed chooses the
 * joiner.
 */
class JoinPropertyTest {
  @TempDir Path dir;
  private Random random;
  private JoinSpec spec;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 48));
  }

  private void choose(int seed) {
    random = new Random(seed * 7919L);
    spec =
        JoinSpec.of(dir + "/l", dir + "/f", dir + "/out")
            .with("joiner", List.of("EXACT", "SORT_RUN", "STREAM", "ATTRIBUTION").get(seed % 4))
            .with("duplicates", List.of("ALL", "FIRST", "LAST").get(random.nextInt(3)))
            .with("partitions", 1 + random.nextInt(3))
            .with("merge", random.nextBoolean())
            .with("negativeRate", random.nextInt(2))
            .with("blockRows", 5 + random.nextInt(60));
    spec = spec.matching().joiner().timed() ? spec.with("window", random.nextInt(25) * 1000) : spec;
    spec = spec.matching().joiner().timed() && seed % 3 == 1 ? spec.with("observed", "all") : spec;
    if (spec.matching().joiner() == JoinSpec.Joiner.ATTRIBUTION) {
      spec = spec.with("early", random.nextInt(3) * 2000);
      spec =
          random.nextBoolean()
              ? spec.with("partitions", 1).with("orKeys", List.of(List.of("other")))
              : spec;
    }
  }

  /** A few hundred bytes make every table spill, and cut every file into ranges. */
  private JobRunner cluster() {
    long inPlaceBytes = random.nextBoolean() ? Long.MAX_VALUE : 0;
    Movement movement =
        random.nextInt(3) == 0
            ? Movement.USUAL
            : new Movement(150 + random.nextInt(600), () -> inPlaceBytes);
    return new JobRunner(
        new JoinJob(movement, Storage::new),
        dir,
        1 + random.nextInt(2),
        random.nextInt(3) > 0 ? 1 << 20 : 1600 + random.nextInt(3000));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void onPlainFilesTheJoinIsTheNaiveOne(int seed) throws IOException {
    choose(seed);
    List<List<Row>> leader = cut(log());
    List<List<Row>> follower = cut(log());
    save("l", leader);
    save("f", follower);
    try (JobRunner cluster = cluster()) {
      JobView job = cluster.run(spec.request());
      if (isRefusedAsCensored(job, leader, follower, false)) {
        return;
      }
      JoinReport report = JobRunner.report(job);
      assertNaive(report, leader, follower, false);
      if (spec.matching().joiner().timed()) {
        JoinSpec minute = spec.with("window", 60_000).with("duplicates", "ALL");
        assertThat(report.windows().get(0).matched())
            .isEqualTo(
                IntStream.range(0, spec.blocks().partitions())
                    .mapToLong(
                        at ->
                            new NaiveJoin(
                                    share(leader, at, false),
                                    share(follower, at, false),
                                    minute,
                                    Long.MAX_VALUE)
                                .followerCounts()
                                .matched())
                    .sum());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void onSourcesNeitherTimingNorCrashesChangeAByte(int seed) throws IOException {
    choose(seed);
    spec =
        spec.with("leader", "source:l")
            .with("follower", "source:f")
            .with("lateness", random.nextBoolean() ? 30_000 : random.nextInt(15) * 1000);
    List<List<Row>> leader = cut(log());
    List<List<Row>> follower = cut(log());
    // A timer may cut blocks anywhere, but changes no row.
    spec = spec.with("blockInterval", seed % 3 == 0 ? 1 : 0);
    Map<String, Deque<Path>> files = Map.of("l", save("l", leader), "f", save("f", follower));
    try (JobRunner cluster = cluster()) {
      files
          .keySet()
          .forEach(
              name ->
                  cluster
                      .services
                      .sources()
                      .create(SourceSpec.of(name, spec.blocks().partitions())));
      long job = cluster.submit(spec.request());
      for (List<String> open = new ArrayList<>(List.of("l", "f")); !open.isEmpty(); ) {
        String name = open.get(random.nextInt(open.size()));
        if (files.get(name).isEmpty()) {
          cluster.services.sources().finish(name, null);
          open.remove(name);
        } else {
          cluster
              .services
              .sources()
              .publish(name, Publication.of(files.get(name).poll(), null), false);
        }
        LockSupport.parkNanos(random.nextInt(15_000_000));
        switch (random.nextInt(6)) {
          case 0 -> cluster.replaceWorker();
          case 1 -> {
            cluster.services.tracker().cancel(job);
            cluster.replaceWorker();
            job = cluster.submit(spec.request());
          }
          case 2 -> {}
          default -> cluster.awaitIdle(job);
        }
      }
      if (isRefusedAsCensored(cluster.end(job), leader, follower, true)) {
        return;
      }
      assertNaive(JobRunner.report(cluster.end(job)), leader, follower, true);
      if (spec.blocks().blockInterval().toMillis() == 0) {
        JobRunner.report(cluster.run(spec.with("out", dir + "/at-once").request()));
        Logs.assertSameBytes(dir.resolve("out"), dir.resolve("at-once"));
      }
    }
  }

  private void assertNaive(
      JoinReport report, List<List<Row>> leader, List<List<Row>> follower, boolean source)
      throws IOException {
    List<NaiveJoin> naive =
        IntStream.range(0, spec.blocks().partitions())
            .mapToObj(
                at ->
                    new NaiveJoin(
                        share(leader, at, source),
                        share(follower, at, source),
                        spec,
                        end(follower)))
            .toList();
    Path out = dir.resolve("out");
    List<String> leaders =
        Logs.column(out.resolve(spec.blocks().merge() ? "merged" : "leader"), "l");
    List<String> followers =
        Logs.column(out.resolve(spec.blocks().merge() ? "merged" : "follower"), "f");
    assertThat(
            IntStream.range(0, leaders.size())
                .mapToObj(at -> leaders.get(at) + "-" + followers.get(at))
                .toList())
        .isEqualTo(naive.stream().flatMap(part -> part.rows().stream()).toList());
    assertThat(report.leader())
        .isEqualTo(withLate(naive.stream().map(NaiveJoin::leaderCounts), leader));
    assertThat(report.follower())
        .isEqualTo(withLate(naive.stream().map(NaiveJoin::followerCounts), follower));
    Logs.assertVerified(out);
  }

  /** Where the follower's log ends, if that censors rows. */
  private long end(List<List<Row>> follower) {
    return spec.matching().joiner().timed()
            && spec.negatives().negativeRate() > 0
            && spec.times().observed() == null
        ? follower.stream().flatMap(List::stream).mapToLong(Row::time).max().orElse(Long.MIN_VALUE)
        : Long.MAX_VALUE;
  }

  /**
   * Whether some leader rows are on time and all of those are censored, in which case the job must
   * be refused.
   */
  private boolean isRefusedAsCensored(
      JobView job, List<List<Row>> leader, List<List<Row>> follower, boolean source) {
    List<Row> rows =
        IntStream.range(0, spec.blocks().partitions())
            .boxed()
            .flatMap(at -> share(leader, at, source).stream())
            .toList();
    NaiveJoin all = new NaiveJoin(rows, List.of(), spec, end(follower));
    boolean censored = !rows.isEmpty() && all.leaderCounts().censored() == rows.size();
    if (censored) {
      assertThat(job.failure().message()).contains("Every leader row is censored");
    }
    return censored;
  }

  private static JoinReport.Counts withLate(
      Stream<JoinReport.Counts> parts, List<List<Row>> files) {
    JoinReport.Counts counts = parts.reduce(JoinReport.Counts::plus).orElseThrow();
    long late = files.stream().mapToLong(List::size).sum() - counts.rows();
    return counts.plus(new JoinReport.Counts(late, 0, 0, 0, late, 0, 0, 0));
  }

  /**
   * A partition's rows. On a source, without those behind the watermark of the files before theirs.
   */
  private List<Row> share(List<List<Row>> files, int partition, boolean source) {
    List<Row> rows = new ArrayList<>();
    for (List<Row> file : files) {
      long watermark =
          source && spec.matching().joiner().timed()
              ? rows.stream().mapToLong(Row::time).max().orElse(0)
                  - spec.times().lateness().toMillis() / 1000
              : 0;
      file.stream()
          .filter(
              row ->
                  CityHash32.partition(Bytes.of(row.key()), spec.blocks().partitions()) == partition
                      && row.time() >= watermark)
          .forEach(rows::add);
    }
    return rows;
  }

  /** With repeats, one hot key, ties and disorder. */
  private List<Row> log() {
    int keys = 1 + random.nextInt(25);
    Stream<Row> rows =
        IntStream.range(0, random.nextInt(130))
            .mapToObj(
                n ->
                    new Row(
                        n,
                        "k" + (random.nextInt(6) == 0 ? 0 : random.nextInt(keys)),
                        1000 + n + random.nextInt(30),
                        random.nextInt(4) == 0 ? "" : "o" + random.nextInt(10)));
    return (spec.matching().joiner() == JoinSpec.Joiner.SORT_RUN
            ? rows.sorted(Comparator.comparing(Row::key))
            : rows)
        .toList();
  }

  private List<List<Row>> cut(List<Row> rows) {
    List<List<Row>> files = new ArrayList<>();
    for (int from = 0;
        files.isEmpty() || from < rows.size();
        from += files.get(files.size() - 1).size()) {
      files.add(rows.subList(from, Math.min(rows.size(), from + random.nextInt(40))));
    }
    return files;
  }

  private Deque<Path> save(String side, List<List<Row>> files) throws IOException {
    boolean csv = random.nextBoolean();
    Deque<Path> saved = new ArrayDeque<>();
    for (List<Row> rows : files) {
      Path file = dir.resolve(side + "/part-" + (100 + saved.size()));
      saved.add(
          csv
              ? Logs.write(
                  file,
                  rows.stream()
                      .map(
                          row ->
                              row.n()
                                  + ","
                                  + row.key()
                                  + ","
                                  + row.time()
                                  + ","
                                  + row.other()
                                  + "\n")
                      .collect(Collectors.joining("", side + ",example_id,event_time,other\n", "")))
              : Logs.write(
                  file,
                  rows.stream()
                      .map(
                          row ->
                              Logs.frame(
                                  Logs.example(
                                      Map.of(
                                          side,
                                          row.n(),
                                          "example_id",
                                          row.key(),
                                          "event_time",
                                          row.time(),
                                          "other",
                                          row.other()))))
                      .toArray(byte[][]::new)));
    }
    return saved;
  }
}
