package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.formats.input.Listing;
import dev.tenon.storage.Storage;
import dev.tenon.tracker.cluster.Network;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.xerial.snappy.OSInfo;

/**
 * Runs the usual commands once on loopback, so that the launcher can archive the classes that they
 * load.
 */
final class ClassPreload {
  private ClassPreload() {}

  /** The arguments are two new folders: one to work in, and one for Snappy's native library. */
  public static void main(String[] arguments) throws IOException {
    unpackSnappy(Path.of(arguments[1]));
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
    status |= runOnParquet(dir);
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

  /**
   * A class that is missing costs opening every jar, so this log has the usual types, and lies in
   * folders by day.
   */
  private static int runOnParquet(Path dir) throws IOException {
    String events =
        Files.writeString(
                dir.resolve("events.jsonl"),
                """
                {"example_id": "a", "user": 1, "event_time": "2024-01-01 10:00:00", "tags": ["x"], "seen": true, "price": 1.5, "cost": 0.5, "paid": 1}
                {"example_id": "b", "user": 2, "event_time": "2024-01-01 11:00:00", "tags": [], "seen": false, "price": null}
                """)
            .toString();
    String table = dir.resolve("table").toString();
    int status =
        run(
            "join",
            "--leader",
            events,
            "--follower",
            events,
            "--merge",
            "--out-format",
            "parquet",
            "--type=event_time=timestamp",
            "--type=user=int32",
            "--type=price=float",
            "--type=paid=decimal(9,2)",
            "--out",
            table);
    Path file = Listing.of(Storage.anywhere(), table).files().get(0).toPath();
    for (String day : List.of("dt=2024-01-01", "dt=2024-01-02")) {
      Files.copy(
          file, Files.createDirectories(dir.resolve("log").resolve(day)).resolve("part.parquet"));
    }
    for (String where : List.of("true", "seen and event_time is not null and not 1 > 2")) {
      status |=
          run(
              "join",
              "--leader",
              dir.resolve("log").toString(),
              "--follower",
              table,
              "--merge",
              "--negative-rate=1",
              "--where",
              where,
              "--out",
              table + where.length());
    }
    Path build =
        Files.writeString(
            dir.resolve("build.yaml"),
            """
            leader: {input: log, where: seen}
            add:
              - label: {input: table, key: example_id, window: 1h, select: [price], prefix: next_, credit: last, observed: all}
              - latest: {input: table, key: user, select: [tags], prefix: last_}
              - lookup: {input: table, key: user, select: [seen], prefix: first_}
              - history: {input: table, key: user, columns: {n: {count: "*", window: 1d}, s: {sum: user, window: 1d}}}
            out: built
            """);
    return status | run("build", build.toString(), "--json");
  }

  /** The library appears by a rename, so that no command loads a part of it. */
  private static void unpackSnappy(Path folder) throws IOException {
    String name = System.mapLibraryName("snappyjava");
    try (InputStream library =
        OSInfo.class.getResourceAsStream(
            "native/" + OSInfo.getNativeLibFolderPathForCurrentOS() + "/" + name)) {
      if (library != null) {
        Path part = Files.createDirectories(folder).resolve("part");
        Files.copy(library, part);
        Files.move(part, folder.resolve(name));
      }
    }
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
