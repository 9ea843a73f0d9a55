package dev.tenon.cli;

import static dev.tenon.cli.Cli.column;
import static dev.tenon.cli.Cli.rows;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Cli.write;
import static dev.tenon.cli.Cli.writeExamples;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.cli.NaiveJoin.Row;
import dev.tenon.join.CityHash32;
import dev.tenon.records.Bytes;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.service.Services;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random input and options through the whole job, against nested loops. */
class JoinPropertyTest {
  @TempDir Path dir;

  static IntStream seeds() {
    return IntStream.range(0, 80);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theJoinIsTheNaiveOne(int seed) throws IOException {
    Random random = new Random(seed);
    List<Row> leader = log(random);
    List<Row> follower = log(random);
    String duplicates = List.of("all", "first", "last").get(random.nextInt(3));
    int partitions = 1 + random.nextInt(3);
    boolean merge = random.nextBoolean();
    boolean negatives = random.nextBoolean();
    Path out = dir.resolve("out");
    JoinSpec spec =
        JoinSpec.of(
                save("l", leader, random).toString(),
                save("f", follower, random).toString(),
                out.toString())
            .with("duplicates", duplicates.toUpperCase(Locale.ROOT))
            .with("partitions", partitions)
            .with("merge", merge)
            .with("negativeRate", negatives ? 1 : 0)
            .with("blockRows", 20 + random.nextInt(200));
    // A few hundred bytes make every table spill.
    JoinReport report = run(spec, random.nextBoolean() ? 1 << 20 : 400 + random.nextInt(2000));

    List<NaiveJoin> naive =
        IntStream.range(0, partitions)
            .mapToObj(
                at ->
                    new NaiveJoin(
                        share(leader, at, partitions), share(follower, at, partitions), duplicates))
            .toList();
    assertThat(pairs(out, merge))
        .isEqualTo(naive.stream().flatMap(part -> part.rows(negatives).stream()).toList());
    assertThat(report.leader())
        .isEqualTo(
            naive.stream()
                .map(NaiveJoin::leaderCounts)
                .reduce(JoinReport.Counts::plus)
                .orElseThrow());
    assertThat(report.follower())
        .isEqualTo(
            naive.stream()
                .map(NaiveJoin::followerCounts)
                .reduce(JoinReport.Counts::plus)
                .orElseThrow());
    tenon("verify", out).ok();
  }

  private JoinReport run(JoinSpec spec, long memory) {
    try (Services services = Services.inProcess()) {
      Worker worker =
          Worker.start(
              services,
              new WorkerSettings(WorkerInfo.newSession("w"), 2, List.of(), List.of(dir), memory),
              Worker.installedTypes());
      try (worker) {
        long id = services.tracker().submit(spec.request()).id();
        await()
            .pollInterval(Duration.ofMillis(5))
            .atMost(Processes.PATIENCE)
            .until(() -> services.tracker().job(id).ended());
        assertThat(services.tracker().job(id).failure()).isNull();
        return services.tracker().job(id).result().as(JoinReport.class);
      }
    }
  }

  static List<String> pairs(Path out, boolean merge) {
    List<String> leaders = column(out.resolve(merge ? "merged" : "leader"), "l");
    List<String> followers = column(out.resolve(merge ? "merged" : "follower"), "f");
    return IntStream.range(0, leaders.size())
        .mapToObj(at -> leaders.get(at) + "-" + followers.get(at))
        .toList();
  }

  /** With repeats, one hot key, ties and disorder. */
  static List<Row> log(Random random) {
    int keys = 1 + random.nextInt(60);
    return IntStream.range(0, random.nextInt(120))
        .mapToObj(
            n ->
                new Row(
                    n,
                    "k" + (random.nextInt(6) == 0 ? 0 : random.nextInt(keys)),
                    1000 + n + random.nextInt(30)))
        .toList();
  }

  private static List<Row> share(List<Row> rows, int partition, int partitions) {
    return rows.stream()
        .filter(row -> CityHash32.partition(Bytes.of(row.key()), partitions) == partition)
        .toList();
  }

  /** Cuts a side into files of one format. */
  private Path save(String side, List<Row> rows, Random random) throws IOException {
    boolean csv = random.nextBoolean();
    int from = 0;
    for (int file = 0; file == 0 || from < rows.size(); file++) {
      int to = Math.min(rows.size(), from + random.nextInt(80));
      save(dir.resolve(side + "/part-" + (100 + file)), side, rows.subList(from, to), csv);
      from = to;
    }
    return dir.resolve(side);
  }

  static Path save(Path file, String side, List<Row> rows, boolean csv) throws IOException {
    return csv
        ? write(
            file,
            rows.stream()
                .map(row -> row.n() + "," + row.key() + "," + row.time() + "\n")
                .collect(Collectors.joining("", side + ",example_id,event_time\n", "")))
        : writeExamples(
            file,
            rows.stream()
                .map(
                    row -> Map.of(side, row.n(), "example_id", row.key(), "event_time", row.time()))
                .toList());
  }
}
