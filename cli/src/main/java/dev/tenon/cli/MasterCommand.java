package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Endpoint;
import dev.tenon.peer.PeerSettings;
import dev.tenon.rest.RestServer;
import dev.tenon.storage.Storage;
import dev.tenon.tracker.cluster.ClusterSecret;
import dev.tenon.tracker.cluster.Master;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.remote.Keyring;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "master",
    description = "Run a master: the tracker and its REST API.",
    footer = {"", "Example:", "  tenon master --data-dir tracker"})
final class MasterCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(MasterCommand.class);

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where the SQLite database lies, unless there is a --store.")
  private @Nullable Path dataDir;

  @Option(
      names = "--store",
      paramLabel = "JDBC_URL",
      description = "A PostgreSQL database, which several masters can share.")
  private @Nullable String store;

  @Option(
      names = "--masters",
      paramLabel = "N",
      description = "How many masters there are; a majority must be up (default: 1).")
  private int masters = 1;

  @Mixin private HttpOptions httpOptions = new HttpOptions();

  @Option(
      names = "--keep-jobs",
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description = "How long a job is remembered after it ends (default: 30d).")
  private long keep = Services.DEFAULT_KEEP.toMillis();

  @Option(
      names = "--peer-listen",
      order = 800,
      paramLabel = "HOST:PORT",
      description = "The port for all joins with other parties (default: none).")
  private @Nullable String peerListen;

  @Mixin private PeerOptions security = new PeerOptions();

  @Mixin private NetworkOptions options = new NetworkOptions();

  Network network(ClusterSecret secret) {
    if (store == null && dataDir == null) {
      throw badInput("A master needs --data-dir, or --store for PostgreSQL.");
    }
    if (masters < 1
        || (masters > 1 && store == null)
        || (store != null && !store.startsWith("jdbc:postgresql:"))) {
      throw badInput(
          "--masters is 1, or more with a database that they share: --store"
              + " jdbc:postgresql://HOST:PORT/DATABASE.");
    }
    if (keep < 1000) {
      throw badInput("--keep-jobs is at least 1s.");
    }
    return options.network(Network.MASTER_PORT, List.of(), secret, security.insecure);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Logging.serve(options.logFormat);
    Supplier<TokenOptions.Credentials> credentials =
        httpOptions.tokens.credentials(options.config, true);
    Network network = network(new ClusterSecret(() -> credentials.get().secrets()));
    Supplier<Keyring> keyring = () -> credentials.get().keyring();
    Endpoint http = httpOptions.endpoint(8080, options.roots(), keyring.get().admin());
    PeerSettings peers = peerListen == null ? null : security.settings(peerListen);
    try (Resources resources = new Resources()) {
      resources.closeOnExit();
      SqlStore database =
          store == null
              ? openSqlite(requireNonNull(dataDir), resources)
              : resources.add(new SqlStore(store));
      Master master =
          resources.add(new Master(network, database, masters, Duration.ofMillis(keep)));
      RestServer rest =
          resources.add(
              new RestServer(http, keyring, master.link(), new MasterInstallation(http.roots())));
      if (peers != null) {
        PeerOptions.open(peers, master.link(), options.roots(), master::leads, resources);
      }
      LOG.info(
          "The master is up: dashboard and REST at {}, workers join at {}.",
          rest.url(),
          master.address());
      if (network.isUnguarded()) {
        LOG.warn(
            "The cluster port {} is open beyond loopback, and asks for no secret. Whoever reaches"
                + " it can do all that the admin can; set TENON_CLUSTER_SECRET on every node.",
            master.address());
      }
      master.serve();
    }
    return 0;
  }

  /** With tokens that never change. */
  static RestServer serve(Endpoint http, Services services) {
    return new RestServer(
        http, () -> Keyring.of(http.tokens()), services, new MasterInstallation(http.roots()));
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
