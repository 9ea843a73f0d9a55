package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Storage;
import dev.tenon.rest.RestServer;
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
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Start a master and two workers on loopback, and join two generated logs there.",
    footer = {"", "Example:", "  tenon demo --serve"})
final class DemoCommand extends Subcommand {
  private static final int IMPRESSIONS = 200_000;

  @Option(names = "--serve", description = "Leave the cluster up until Ctrl-C.")
  private boolean serve;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the logs and blocks go (default: a new temporary folder).")
  private @Nullable Path dir;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Storage.real(dir == null ? Files.createTempDirectory("tenon-demo-") : dir);
    if (!Storage.anywhere().list(folder).isEmpty()) {
      throw badInput("%s is not empty; give --dir a new folder.", folder);
    }
    try (Resources resources = new Resources()) {
      resources.closeOnExit();
      err().println("Starting a master and two workers...");
      Master master =
          resources.add(
              new Master(
                  Network.loopback(0, List.of()),
                  MasterCommand.openSqlite(folder.resolve("tracker"), resources),
                  1,
                  Services.DEFAULT_KEEP));
      RestServer rest =
          resources.add(
              MasterCommand.serve(
                  Endpoint.loopback(0, Tokens.NONE, List.of(folder)), master.link()));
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
      Path impressions = folder.resolve("impressions.csv");
      Path clicks = folder.resolve("clicks.csv");
      Path out = folder.resolve("out");
      writeLogs(impressions, clicks);
      err().println("Joining " + impressions + " with " + clicks.getFileName() + "...");
      JobOptions job = new JobOptions();
      job.servers = List.of(rest.url());
      job.run(
          this,
          JoinSpec.of(impressions.toString(), clicks.toString(), out.toString())
              .with("partitions", 4)
              .request(),
          0,
          result -> ReportText.of(result.as(JoinReport.class), new Output(out), false));
      err().println("\nLook at it with: tenon cat --limit 3 " + out.resolve("leader"));
      if (serve) {
        err().println("The cluster stays up until Ctrl-C. Its dashboard is at " + rest.url());
        new CountDownLatch(1).await();
      }
    }
    return 0;
  }

  /**
   * One impression in eight is clicked, up to an hour later, so the clicks come in another order.
   */
  private static void writeLogs(Path impressions, Path clicks) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    List<String> shown = new ArrayList<>(List.of("example_id,event_time,user,ad,position"));
    List<String> clicked = new ArrayList<>();
    for (int row = 0; row < IMPRESSIONS; row++) {
      String id = HexFormat.of().toHexDigits(random.nextLong());
      long time = 1_700_000_000L + row / 10;
      shown.add(
          id
              + ","
              + time
              + ",u"
              + random.nextInt(20_000)
              + ",ad"
              + random.nextInt(500)
              + ","
              + random.nextInt(1, 9));
      if (random.nextInt(8) == 0) {
        clicked.add((time + random.nextInt(3600)) + "," + id + "," + random.nextInt(1, 120));
      }
    }
    Collections.sort(clicked);
    clicked.add(0, "event_time,example_id,dwell_seconds");
    Files.write(impressions, shown);
    Files.write(clicks, clicked);
  }
}
