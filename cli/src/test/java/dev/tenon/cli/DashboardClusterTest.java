package dev.tenon.cli;

import static dev.tenon.cli.Processes.until;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.rest.RestServer;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.cluster.Master;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

/** The dashboard on real masters: over HTTPS, on S3, and when one of them goes. */
class DashboardClusterTest extends InBrowser {
  @Test
  void theWorkerCommandWorksAsPastedOverHttpsAndOnS3AndAKilledWorkerIsListed() throws Exception {
    int port = Processes.freePort();
    try (Seaweed s3 = new Seaweed(Files.createDirectories(dir.resolve("s3")));
        Processes processes = new Processes(dir)) {
      String log = s3.upload(Logs.writeLog(dir.resolve("log.csv"), 100, 1), "log.csv");
      processes.environment.putAll(Seaweed.KEYS);
      List<Object> storage = List.of("--root", "s3://bucket", s3.flags());
      Process master =
          processes.start(
              "master",
              "--data-dir",
              "data",
              "--cluster",
              "blue",
              "--port",
              Processes.freePort(),
              "--http-port",
              port,
              "--token",
              "admin-secret",
              "--https-keystore",
              Certificates.of(dir, "master"),
              "--https-password",
              Certificates.PASSWORD,
              storage);
      processes.awaitLog(master, "Ready");
      browser.driver.get("https://127.0.0.1:" + port + "/");
      browser.type("token", "admin-secret");
      browser.press("Sign in");
      browser.sees("--cluster blue", "TENON_CLUSTER_SECRET");
      processes.environment.put("TENON_CLUSTER_SECRET", "admin-secret");
      String[] pasted = browser.driver.findElement(By.tagName("pre")).getText().split(" ", -1);
      Process worker =
          processes.start(List.of(pasted).subList(1, pasted.length), "--name", "pasted", storage);

      browser.press("New join");
      browser.type("leader", log);
      browser.type("follower", log);
      browser.type("out", "s3://bucket/out");
      browser.press("Submit");
      browser.sees("succeeded", "100 of 100 rows");
      browser.press("Blocks");
      browser.sees("Columns of leader", "k9");

      worker.destroyForcibly();
      browser.press("Workers");
      browser.sees("Lost within a day", "pasted", "It held no task");

      master.destroyForcibly().waitFor();
      browser.sees("The connection to the master is lost. What you see is from");
      browser.press("Sign out");
      browser.sees("This master needs a token");
      browser.type("token", "admin-secret");
      browser.press("Sign in");
      browser.sees("The master does not answer.");
      onlyRequestsHaveFailed();
    }
  }

  @Test
  void behindABalancerItGoesOnWithAnotherMasterAndKeepsWhatWasTyped() throws Exception {
    try (Resources resources = new Resources()) {
      SqlStore store = resources.add(new SqlStore("jdbc:sqlite:" + dir.resolve("db")));
      List<Master> masters = new ArrayList<>();
      List<RestServer> servers = new ArrayList<>();
      for (int number = 0; number < 3; number++) {
        masters.add(
            resources.add(
                new Master(
                    Network.loopback(0, masters.stream().map(Master::address).toList()),
                    store,
                    3,
                    Services.DEFAULT_KEEP)));
        servers.add(
            resources.add(
                MasterCommand.serve(
                    Endpoint.loopback(0, Tokens.NONE, List.of(dir)), masters.get(number).link())));
      }
      Wiretap balancer = resources.add(new Wiretap(URI.create(servers.get(0).url()).getPort()));
      browser.driver.get("http://127.0.0.1:" + balancer.port() + "/#/submit");
      for (String field : List.of("leader", "follower", "out")) {
        browser.type(field, dir.resolve(field));
      }
      servers.get(0).close();
      masters.get(0).close();
      browser.sees("connection to the master is lost");
      balancer.target = URI.create(servers.get(1).url()).getPort();
      browser.sees("Live");
      browser.press("Submit");
      browser.sees("Job 1", "leader + follower");
      until(() -> masters.get(2).link().tracker().cancel(1));
      browser.sees("cancelled");
      onlyRequestsHaveFailed();
    }
  }
}
