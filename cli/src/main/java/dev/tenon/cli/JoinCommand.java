package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.join.JoinInput;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.Output;
import dev.tenon.jobs.join.JoinJob;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.peer.PeerSettings;
import dev.tenon.worker.WorkerSettings;
import java.nio.file.Path;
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
  @Mixin private SpecFlags flags = new SpecFlags(JoinSpec.class);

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

  private String side(String given) {
    if (given.startsWith(JoinInput.SOURCE) && job.servers.isEmpty()) {
      throw badInput("Sources live on a master; join %s with --server URL.", given);
    }
    return given.startsWith(JoinInput.SOURCE) ? given : input(given, job);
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
        : flags.typed("leader") != null || flags.typed("follower") != null) {
      throw badInput(
          "Give either --leader and --follower, or --role with --input, --listen and --peer.");
    }
    ObjectNode given = flags.given(this::side);
    if (role != null) {
      given
          .put(role.pick("follower", "leader"), JoinInput.PEER + need(peer, "--peer"))
          .put(role.word(), side(need(input, "--input")));
    }
    JoinSpec spec = SpecReader.read(JoinSpec.class, given, Notation.FILE);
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
    Output output = new Output(Path.of(String.valueOf(flags.typed("out"))), spec.role());
    job.type = new JoinJob();
    return job.run(
        this,
        JobRequest.of(JoinSpec.TYPE, spec.json()),
        spec.run().memory(),
        result -> ReportText.of(result.as(JoinReport.class), output, spec.blocks().merge()));
  }
}
