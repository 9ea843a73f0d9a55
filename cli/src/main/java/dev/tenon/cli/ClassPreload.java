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
import java.util.stream.Stream;
import org.xerial.snappy.OSInfo;

/**
 * Runs the usual commands once on loopback, so that the launcher can archive the classes that they
 * load.
 */
final class ClassPreload {
  private ClassPreload() {}

  /**
   * The arguments are {@code jobs} or {@code servers}, and a folder to work in. After {@code jobs}
   * comes one more, for Snappy's native library.
   */
  public static void main(String[] arguments) throws IOException {
    Path dir = Files.createDirectories(Path.of(arguments[1], arguments[0]));
    if (arguments[0].equals("servers")) {
      System.exit(runServers(dir));
    }
    unpackSnappy(Path.of(arguments[2]));
    System.exit(runOnRows(dir) | runOnParquet(dir));
  }

  private static int runServers(Path dir) throws IOException {
    int status = run("demo", "--dir", dir.toString());
    String[] ports = {freeAddress(), freeAddress()};
    IntFunction<Integer> party =
        own ->
            run(
                "join",
                "--role",
                own == 0 ? "leader" : "follower",
                "--input",
                dir.resolve("clicks.csv").toString(),
                "--out",
                dir.resolve("parties").toString(),
                "--listen",
                ports[own],
                "--peer",
                ports[1 - own]);
    CompletableFuture<Integer> leader = CompletableFuture.supplyAsync(() -> party.apply(0));
    return status | party.apply(1) | leader.join();
  }

  private static int runOnRows(Path dir) throws IOException {
    String log =
        Files.writeString(
                dir.resolve("log.csv"), "example_id,event_time,n\na,1700000000,1\nb,1700000001,2\n")
            .toString();
    Path records = dir.resolve("records");
    return run("aggregate", "--csv", "--input", log, "--group-by", "n", "--sum", "n")
        | join(log, log, dir.resolve("lines"), "--merge", "--json")
        | join(log, log, records, "--out-format=tfrecord", "--partitions=2")
        | join(records + "/leader", records + "/follower", dir.resolve("again"));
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
        join(
            events,
            events,
            Path.of(table),
            "--merge",
            "--out-format=parquet",
            "--type=event_time=timestamp",
            "--type=user=int32",
            "--type=price=float",
            "--type=paid=decimal(9,2)");
    Path file = Listing.of(Storage.anywhere(), table).files().get(0).toPath();
    for (String day : List.of("dt=2024-01-01", "dt=2024-01-02")) {
      Files.copy(
          file, Files.createDirectories(dir.resolve("log").resolve(day)).resolve("part.parquet"));
    }
    for (String where : List.of("true", "seen and event_time is not null and not 1 > 2")) {
      status |=
          join(
              dir.resolve("log").toString(),
              table,
              Path.of(table + where.length()),
              "--merge",
              "--negative-rate=1",
              "--where=" + where);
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

  private static int join(String leader, String follower, Path out, String... options) {
    return run(
        Stream.concat(
                Stream.of(
                    "join", "--leader", leader, "--follower", follower, "--out", out.toString()),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private static int run(String... arguments) {
    PrintWriter log = new PrintWriter(System.err, true, UTF_8);
    return Main.run(log, log, arguments);
  }
}
