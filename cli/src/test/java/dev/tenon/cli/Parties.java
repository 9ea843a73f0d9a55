package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.engine.plan.Side;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Two parties' commands, which write into one {@code out}. */
final class Parties {
  final int leaderPort = Processes.freePort();
  final int followerPort = Processes.freePort();
  int toLeader = leaderPort;
  int toFollower = followerPort;
  final Path out;

  private final List<String> common;

  /** Each of their commands gets these options. */
  Parties(Path out, String... common) {
    this.out = out;
    this.common = List.of(common);
  }

  List<String> command(Side role, Object input, Object... options) {
    return Cli.flat(
        "join",
        "--json",
        "--role",
        role,
        "--input",
        input,
        "--out",
        out,
        "--listen",
        "127.0.0.1:" + role.pick(leaderPort, followerPort),
        "--peer",
        "127.0.0.1:" + role.pick(toFollower, toLeader),
        common,
        List.of(options));
  }

  Future<Cli> start(Side role, Object input, Object... options) {
    return CompletableFuture.supplyAsync(
        () -> Cli.tenon(command(role, input, options)),
        work -> {
          Thread thread = new Thread(work);
          thread.setDaemon(true);
          thread.start();
        });
  }

  static Cli end(Future<Cli> party) throws Exception {
    return party.get(Processes.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** The same data and metas as one party wrote. */
  void assertSameAs(Path alone) {
    for (String side : List.of("leader/data_block", "follower/data_block")) {
      Cli.assertSameBytes(out.resolve(side), alone.resolve(side));
    }
    assertThat(Cli.tenon("verify", out).ok().out())
        .contains("both sides aligned", "digest as reported");
  }

  /** Rows with repeated keys, two key columns, some blank, and a column that must stay private. */
  static Path log(Path file, int rows, long seed) throws IOException {
    Random random = new Random(seed);
    return Logs.write(
        file,
        IntStream.range(0, rows)
            .mapToObj(
                row ->
                    String.format(
                        "key%06d,%d,ad%d,%s,PRIVATE%d\n",
                        random.nextInt(rows),
                        1_700_000_000 + row + random.nextInt(50),
                        random.nextInt(2),
                        random.nextInt(3) == 0 ? "" : "u" + random.nextInt(rows),
                        row))
            .collect(Collectors.joining("", "example_id,event_time,ad,user,hidden\n", "")));
  }
}
