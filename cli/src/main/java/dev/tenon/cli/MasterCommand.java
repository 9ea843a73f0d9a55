package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.records.storage.Storage;
import dev.tenon.rest.RestServer;
import dev.tenon.tracker.cluster.Master;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "master", description = "Run a master: the tracker and its REST API.")
final class MasterCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(MasterCommand.class);

  @Option(
      names = "--data-dir",
      required = true,
      paramLabel = "DIR",
      description = "Where the tracker's SQLite database lies.")
  private Path dataDir = Path.of("");

  @Option(names = "--port", paramLabel = "PORT", description = "The cluster port (default: 5701).")
  private int port = Network.MASTER_PORT;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "The REST port (default: 8080).")
  private int httpPort = 8080;

  @Option(
      names = "--root",
      paramLabel = "DIR",
      description = "A folder that jobs may touch; repeatable (default: the working folder).")
  private List<Path> roots = List.of(Path.of(""));

  @Override
  public Integer call() throws IOException, InterruptedException {
    Logging.serve();
    try (Resources resources = new Resources()) {
      resources.closeOnExit();
      Master master =
          resources.add(
              new Master(
                  Network.loopback(port, List.of()),
                  openSqlite(dataDir, resources),
                  Services.DEFAULT_KEEP));
      RestServer rest =
          resources.add(
              new RestServer(
                  new RestServer.Settings(
                      Network.LOOPBACK,
                      httpPort,
                      Servers.token(),
                      roots.stream().map(Storage::real).toList()),
                  master.link().tracker()));
      LOG.info("The master is up: REST at {}, workers join at {}.", rest.url(), master.address());
      new CountDownLatch(1).await();
    }
    return 0;
  }

  /** Locks the folder, since two masters on one file would not know of each other. */
  static SqlStore openSqlite(Path folder, Resources resources) throws IOException {
    Storage.anywhere().createFolders(folder);
    FileChannel lock =
        resources.add(
            FileChannel.open(
                folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
    if (lock.tryLock() == null) {
      throw badInput("Another master is using %s; stop it, or choose another --data-dir.", folder);
    }
    return resources.add(
        new SqlStore("jdbc:sqlite:" + folder.toAbsolutePath().resolve("tracker.db").toUri()));
  }
}
