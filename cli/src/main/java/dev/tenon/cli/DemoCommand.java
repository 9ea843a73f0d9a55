package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.rest.RestServer;
import dev.tenon.storage.Storage;
import dev.tenon.tracker.cluster.HazelcastTransport;
import dev.tenon.tracker.cluster.Master;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.service.Services;
import dev.tenon.worker.BlockServer;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description =
        "Make up a week of ad logs. On a small cluster, join them, build a training set and train a"
            + " model.",
    footer = {"", "Example:", "  tenon demo --serve"})
final class DemoCommand extends Subcommand {
  /** As a user would type them in the demo's folder. */
  private static final List<String> COMMANDS =
      List.of(
          "join --leader ./impressions.csv --follower ./clicks.csv --partitions 4 --out ./out",
          "build ./training.yaml",
          "train --input ./training/merged --label joined --holdout 0.2 --out" + " ./model");

  @Option(names = "--serve", description = "Leave the cluster up until Ctrl-C.")
  private boolean serve;

  @Option(names = "--logs-only", description = "Write the logs for the tutorial, and run nothing.")
  private boolean logsOnly;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the logs and results go (default: a new temporary folder).")
  private @Nullable Path dir;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (serve && logsOnly) {
      throw badInput("--logs-only starts no cluster, so leave out --serve.");
    }
    Path folder = Storage.real(dir == null ? Files.createTempDirectory("tenon-demo-") : dir);
    if (!Storage.anywhere().list(folder).isEmpty()) {
      throw badInput("%s is not empty; give --dir a new folder.", folder);
    }
    DemoLogs.write(folder);
    err()
        .println(
            "Wrote impressions.csv, clicks.csv, plans.csv, purchases.csv and training.yaml in "
                + folder);
    if (logsOnly) {
      return 0;
    }
    try (Resources resources = new Resources()) {
      resources.closeOnExit();
      err().println("Starting a master and two workers...");
      String url = startCluster(folder, resources);
      for (String command : COMMANDS) {
        int status = run(command, folder, url);
        if (status != 0) {
          return status;
        }
      }
      err()
          .println(
              "\nLook at the training set with: tenon cat --limit 3 " + folder.resolve("training"));
      if (serve) {
        err().println("The cluster stays up until Ctrl-C. Its dashboard is at " + url);
        new CountDownLatch(1).await();
      }
    }
    return 0;
  }

  /** With {@code --json}, standard output has the join's report alone. */
  private int run(String command, Path folder, String url) {
    err().println("\n$ tenon " + command);
    List<String> words = new ArrayList<>();
    for (String word : command.split(" ", -1)) {
      words.add(word.startsWith("./") ? folder.resolve(word).normalize().toString() : word);
    }
    words.addAll(List.of("--server", url));
    boolean asJson = json && command.equals(COMMANDS.get(0));
    if (asJson) {
      words.add("--json");
    }
    return Main.run(json && !asJson ? err() : out(), err(), words.toArray(String[]::new));
  }

  /** Returns the master's URL. */
  private static String startCluster(Path folder, Resources resources) throws IOException {
    Master master =
        resources.add(
            new Master(
                Network.loopback(0, List.of()),
                MasterCommand.openSqlite(folder.resolve("tracker"), resources),
                1,
                Services.DEFAULT_KEEP));
    RestServer rest =
        resources.add(
            MasterCommand.serve(Endpoint.loopback(0, Tokens.NONE, List.of(folder)), master.link()));
    for (String name : List.of("worker-1", "worker-2")) {
      WorkerSettings settings =
          new WorkerSettings(
              WorkerInfo.newSession(name),
              1,
              List.of(),
              List.of(folder),
              WorkerSettings.defaultMemory() / 2);
      resources.add(
          Worker.start(
              resources.add(
                  HazelcastTransport.worker(
                      Network.loopback(0, List.of(master.address())), settings.session())),
              settings,
              Worker.installedTypes(),
              resources
                  .add(new BlockServer(Endpoint.loopback(0, Tokens.NONE, List.of(folder))))
                  .url()));
    }
    return rest.url();
  }
}
