package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.Output;
import dev.tenon.jobs.join.JoinJob;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.peer.PeerSettings;
import dev.tenon.worker.WorkerSettings;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "join",
    description = "Join two logs into aligned blocks, here or with another party.",
    footer = {
      "",
      "Each option from --format to --exclude-keys has a twin for the follower, such as"
          + " --follower-where. Without it, an option holds for both sides, but --where, --select,"
          + " --drop and --header only for the leader, or for a party's own input.",
      "",
      "Examples:",
      "  tenon join --leader impressions.csv --follower clicks.csv --key id --out out",
      "  tenon join --role leader --input impressions.csv --key id --out out \\",
      "      --listen 127.0.0.1:50051 --peer 127.0.0.1:50052"
    })
final class JoinCommand extends Subcommand {
  @Option(
      names = "--leader",
      paramLabel = "PATH",
      description = "A file, folder, glob, pipe, - or source:NAME. Output follows its order.")
  private @Nullable String leader;

  @Option(
      names = "--follower",
      paramLabel = "PATH",
      description = "The side that is matched to it.")
  private @Nullable String follower;

  @Option(names = "--out", paramLabel = "DIR", description = "Where the blocks and report.json go.")
  private @Nullable String out;

  @Mixin private JoinOptions options = new JoinOptions();

  final ReadOptions.Filtered followers = new ReadOptions.Filtered();

  @Option(
      names = "--role",
      order = 800,
      paramLabel = "ROLE",
      description = "leader or follower: join as one of two parties.")
  private @Nullable Side role;

  @Option(names = "--input", order = 801, paramLabel = "PATH", description = "This party's side.")
  private @Nullable String input;

  @Option(
      names = "--listen",
      order = 802,
      paramLabel = "HOST:PORT",
      description = "This party's port. With --server, the masters' --peer-listen serves.")
  private @Nullable String listen;

  @Option(
      names = "--peer",
      order = 803,
      paramLabel = "HOST:PORT",
      description = "The other party's port, or Fedlearner's master.")
  private @Nullable String peer;

  @Mixin private PeerOptions security = new PeerOptions();

  @Option(
      names = ConfigFile.FLAG,
      order = 820,
      paramLabel = "FILE",
      description = "YAML whose keys are these options. Flags win over it.")
  @Nullable Path config;

  @Mixin private JobOptions job = new JobOptions();

  private String side(Side side) {
    if (role != null && side != role) {
      return JoinSpec.PEER + need(peer, "--peer");
    }
    String given =
        role != null
            ? need(input, "--input")
            : side == Side.LEADER ? need(leader, "--leader") : need(follower, "--follower");
    if (given.startsWith(JoinSpec.SOURCE) && job.servers.isEmpty()) {
      throw badInput("Sources live on a master; join %s with --server URL.", given);
    }
    return given.startsWith(JoinSpec.SOURCE) ? given : input(given, job);
  }

  private static String need(@Nullable String value, String flag) {
    if (value == null) {
      throw badInput("This join needs %s; see 'tenon join --help'.", flag);
    }
    return value;
  }

  @Override
  public Integer call() throws InterruptedException {
    if (role == null
        ? input != null || peer != null || listen != null
        : leader != null || follower != null) {
      throw badInput(
          "Give either --leader and --follower, or --role with --input, --listen and --peer.");
    }
    JoinSpec spec =
        JoinSpec.from(
            Json.of(options)
                .with(
                    Json.of(
                        Map.of(
                            "leader",
                            side(Side.LEADER),
                            "follower",
                            side(Side.FOLLOWER),
                            "options",
                            Map.of("follower", followers.spec()),
                            "out",
                            absolute(need(out, "--out"))))));
    if (role != null && job.servers.isEmpty()) {
      PeerSettings settings = security.settings(need(listen, "--listen"));
      settings.check(Plans.of(spec).peer().orElseThrow());
      job.beside =
          (link, resources) ->
              PeerOptions.open(
                  settings, link, WorkerSettings.local(0).roots(), () -> true, resources);
    } else if (listen != null || security.given()) {
      throw badInput(
          "--listen, --insecure and the TLS files are for a party in this process; on a cluster,"
              + " give them to 'tenon master' with --peer-listen.");
    }
    Output output = new Output(Path.of(need(out, "--out")), spec.role());
    job.type = new JoinJob();
    return job.run(
        this,
        spec.request(),
        spec.memory(),
        result -> ReportText.of(result.as(JoinReport.class), output, spec.merge()));
  }
}
