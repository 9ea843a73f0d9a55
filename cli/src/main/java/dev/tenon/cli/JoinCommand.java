package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "join",
    description = "Join two logs into aligned blocks.",
    footer = {
      "",
      "Example:",
      "  tenon join --leader impressions.csv --follower clicks.csv --key id --out out"
    })
final class JoinCommand extends Subcommand {
  @Option(
      names = "--leader",
      required = true,
      paramLabel = "PATH",
      description = "A file, folder, glob or source:NAME. Output follows its order.")
  private String leader = "";

  @Option(
      names = "--follower",
      required = true,
      paramLabel = "PATH",
      description = "The side that is matched to it.")
  private String follower = "";

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "Where the blocks and report.json go.")
  private String out = "";

  @Mixin private JoinOptions options = new JoinOptions();

  @Mixin private JobOptions job = new JobOptions();

  private String input(String given) {
    if (given.startsWith(JoinSpec.SOURCE) && job.servers.isEmpty()) {
      throw badInput("Sources live on a master; join %s with --server URL.", given);
    }
    return given.startsWith(JoinSpec.SOURCE) ? given : absolute(given);
  }

  @Override
  public Integer call() throws InterruptedException {
    JoinSpec spec =
        JoinSpec.from(
            Json.of(options)
                .with(
                    Json.of(
                        Map.of(
                            "leader",
                            input(leader),
                            "follower",
                            input(follower),
                            "out",
                            absolute(out)))));
    return job.run(
        this,
        spec.request(),
        spec.memory(),
        result -> ReportText.of(result.as(JoinReport.class), Path.of(out), spec.merge()));
  }
}
