package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.storage.Storage;
import dev.tenon.tracker.cluster.ClusterSecret;
import dev.tenon.tracker.cluster.Discovery;
import dev.tenon.tracker.cluster.Network;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that masters and workers share. */
final class NetworkOptions {
  enum Kind {
    TCP,
    MULTICAST,
    AWS
  }

  @Option(
      names = ConfigFile.FLAG,
      paramLabel = "FILE",
      description = "YAML whose keys are these options; see config/. Flags win over it.")
  @Nullable Path config;

  @Option(
      names = "--root",
      paramLabel = "DIR",
      description = "A folder that jobs may touch; repeatable (default: the working folder).")
  private List<Path> roots = List.of(Path.of(""));

  @Option(
      names = "--log-format",
      paramLabel = "FORMAT",
      description = "text (default), or json for one object on each line.")
  Logging.Format logFormat = Logging.Format.TEXT;

  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      description = "Only nodes with the same name join each other (default: tenon).")
  private String cluster = "tenon";

  @Option(
      names = "--interface",
      paramLabel = "NAME",
      description =
          "A name, an address or a pattern such as 10.0.*.* (default: 127.0.0.1). Use a private"
              + " network only.")
  private String face = Network.LOOPBACK;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The cluster port (default: 5701 for a master, any free one for a worker).")
  private @Nullable Integer port;

  @Option(
      names = "--public-address",
      paramLabel = "HOST:PORT",
      description = "Where others reach this node through NAT or Docker.")
  private @Nullable String publicAddress;

  @Option(
      names = "--discovery",
      paramLabel = "KIND",
      description = "tcp (default), multicast or aws.")
  private Kind kind = Kind.TCP;

  @Option(
      names = "--join",
      split = ",",
      paramLabel = "HOST:PORT",
      description = "tcp: the masters' cluster addresses (a worker's default: 127.0.0.1:5701).")
  private @Nullable List<String> join;

  @Option(
      names = "--multicast-group",
      paramLabel = "ADDRESS",
      description = "multicast: default 224.2.2.3.")
  private String group = "224.2.2.3";

  @Option(
      names = "--multicast-port",
      paramLabel = "PORT",
      description = "multicast: default 54327.")
  private int groupPort = 54_327;

  @Option(
      names = "--multicast-trusted",
      split = ",",
      paramLabel = "PATTERN",
      description = "multicast: the senders that count (default: all).")
  private List<String> trusted = List.of();

  @Option(names = "--aws-region", paramLabel = "REGION", description = "aws: required.")
  private String region = "";

  @Option(names = "--aws-tag", paramLabel = "KEY=VALUE", description = "aws: the masters' EC2 tag.")
  private @Nullable String tag;

  @Option(
      names = "--aws-security-group",
      paramLabel = "GROUP",
      description = "aws: the masters' EC2 security group, by name or id.")
  private @Nullable String securityGroup;

  @Option(
      names = "--aws-ecs-cluster",
      paramLabel = "NAME",
      description = "aws: look among this ECS cluster's tasks.")
  private @Nullable String ecsCluster;

  @Option(
      names = "--aws-ecs-service",
      paramLabel = "NAME",
      description = "aws: the masters' ECS service.")
  private @Nullable String ecsService;

  @Option(
      names = "--aws-port",
      paramLabel = "PORT",
      description = "aws: the masters' cluster port (default: 5701).")
  private int awsPort = Network.MASTER_PORT;

  @Option(
      names = "--aws-iam-role",
      description =
          "aws: use the instance's or task's role, and not AWS_ACCESS_KEY_ID and"
              + " AWS_SECRET_ACCESS_KEY.")
  private boolean iamRole;

  @Option(
      names = "--aws-endpoint",
      paramLabel = "URL",
      description = "aws: in place of the region's API.")
  private @Nullable URI endpoint;

  List<Path> roots() {
    roots.stream()
        .filter(root -> !Storage.isS3(root) && !Files.isDirectory(root))
        .findAny()
        .ifPresent(
            root -> {
              throw badInput("--root %s is no folder.", root);
            });
    return roots.stream().map(Storage::real).toList();
  }

  boolean namesCluster() {
    return join != null || kind != Kind.TCP;
  }

  Network network(
      int defaultPort, List<String> defaultJoin, ClusterSecret secret, boolean insecure) {
    if ((join != null && kind != Kind.TCP) || (!region.isEmpty() && kind != Kind.AWS)) {
      throw badInput("--join goes with --discovery tcp, and --aws-region with --discovery aws.");
    }
    return new Network(
        cluster,
        face,
        requireNonNullElse(port, defaultPort),
        publicAddress,
        switch (kind) {
          case TCP -> new Discovery.Tcp(requireNonNullElse(join, defaultJoin));
          case MULTICAST -> new Discovery.Multicast(group, groupPort, trusted);
          case AWS ->
              new Discovery.Aws(
                  region, tag, securityGroup, ecsCluster, ecsService, awsPort, iamRole, endpoint);
        },
        secret,
        insecure);
  }
}
