package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.tracker.cluster.Network;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/**
 * Runs the usual commands once on loopback, so that the launcher can archive the classes that they
 * load.
 */
final class ClassPreload {
  private ClassPreload() {}

  /** The one argument is a new folder. */
  public static void main(String[] arguments) throws IOException {
    Path dir = Path.of(arguments[0]);
    int status = run("demo", "--dir", dir.toString());
    String clicks = dir.resolve("clicks.csv").toString();
    status |=
        run(
            "aggregate",
            "--csv",
            "--input",
            clicks,
            "--group-by",
            "dwell_seconds",
            "--sum",
            "dwell_seconds");
    String[] ports = {freeAddress(), freeAddress()};
    IntFunction<Integer> party =
        own ->
            run(
                "join",
                "--role",
                own == 0 ? "leader" : "follower",
                "--input",
                clicks,
                "--out",
                dir.resolve("parties").toString(),
                "--out-format",
                "tfrecord",
                "--listen",
                ports[own],
                "--peer",
                ports[1 - own]);
    CompletableFuture<Integer> leader = CompletableFuture.supplyAsync(() -> party.apply(0));
    status |= party.apply(1) | leader.join();
    String table = dir.resolve("table").toString();
    status |=
        run(
            "join",
            "--leader",
            clicks,
            "--follower",
            clicks,
            "--merge",
            "--out-format",
            "parquet",
            "--out",
            table);
    status |=
        run(
            "join",
            "--leader",
            table,
            "--follower",
            table,
            "--merge",
            "--where",
            "event_time is not null and not 1 > 2",
            "--out",
            table + "2");
    Path build =
        Files.writeString(
            dir.resolve("build.yaml"),
            """
            leader: {input: table}
            add: [history: {input: table, key: example_id, columns: {n: {sum: dwell_seconds, window: 1d}}}]
            out: built
            """);
    status |= run("build", build.toString());
    String records = dir.resolve("parties/leader").toString();
    System.exit(
        status
            | run(
                "join",
                "--json",
                "--leader",
                records,
                "--follower",
                records,
                "--merge",
                "--out",
                dir.resolve("merged").toString()));
  }

  private static String freeAddress() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return Network.LOOPBACK + ":" + socket.getLocalPort();
    }
  }

  private static int run(String... arguments) {
    PrintWriter log = new PrintWriter(System.err, true, UTF_8);
    return Main.run(log, log, arguments);
  }
}
