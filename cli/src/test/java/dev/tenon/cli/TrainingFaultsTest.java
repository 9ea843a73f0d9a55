package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobView;
import dev.tenon.api.WorkerView;
import dev.tenon.testing.Logs;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
@Tag("drill")
class TrainingFaultsTest {
  @TempDir Path dir;

  @Test
  void aKilledWorkerAndAKilledMasterChangeNothing() throws Exception {
    Random random = new Random(1);
    Path log =
        Logs.write(
            dir.resolve("a.csv"),
            IntStream.range(0, 40_000)
                .mapToObj(
                    row ->
                        "k"
                            + row
                            + ","
                            + random.nextGaussian()
                            + ",c"
                            + random.nextInt(3000)
                            + ","
                            + random.nextInt(2)
                            + "\n")
                .collect(Collectors.joining("", "example_id,x,c,y\n", "")));
    Cli.join(log, log, dir.resolve("out")).ok();
    List<Object> train =
        List.of(
            "train",
            "--input",
            dir.resolve("out/leader"),
            "--label",
            "y",
            "--rounds",
            40,
            "--patience",
            0);
    Cli.tenon(train, "--out", dir.resolve("alone")).ok();
    int port = Processes.freePort();
    int http = Processes.freePort();
    Servers rest = new Servers(List.of("127.0.0.1:" + http));
    try (Processes processes = new Processes(dir)) {
      List<Object> master =
          List.of("master", "--data-dir", "tracker", "--port", port, "--http-port", http);
      List<Process> victims =
          List.of(
              processes.start("worker", "--join", "127.0.0.1:" + port, "--slots", 1),
              processes.start(master));
      processes.start("worker", "--join", "127.0.0.1:" + port, "--slots", 1);
      Processes.until(() -> assertThat(rest.list("workers", WorkerView.class)).hasSize(2));
      Cli.tenon(train, "--out", dir.resolve("m"), "--server", "127.0.0.1:" + http, "--detach").ok();
      for (Process victim : victims) {
        int round = 5 + 10 * victims.indexOf(victim);
        Processes.until(
            () ->
                assertThat(rest.get("jobs/1/rounds", JsonNode.class).get("round").asInt())
                    .isBetween(round, 40));
        victim.destroyForcibly().waitFor();
      }
      processes.start(master);
      Processes.until(
          () ->
              assertThat(rest.get("jobs/1", JobView.class).state())
                  .isEqualTo(JobView.State.SUCCEEDED));
    }
    assertThat(dir.resolve("m/model.json")).hasSameBinaryContentAs(dir.resolve("alone/model.json"));
  }
}
