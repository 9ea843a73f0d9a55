package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.cluster.ClusterSecret;
import dev.tenon.tracker.remote.Keyring;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** The tokens and the cluster secret of a master or a worker. */
final class TokenOptions {
  private static final Logger LOG = LoggerFactory.getLogger(TokenOptions.class);
  private static final long RELOAD_SECONDS = 1;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description = "The admin token; keep it in --config (default: TENON_TOKEN).")
  private List<String> admin = inEnvironment("TENON_TOKEN");

  @Option(
      names = "--read-token",
      paramLabel = "TOKEN",
      description = "A token that can only look (default: TENON_READ_TOKEN).")
  private List<String> reader = inEnvironment("TENON_READ_TOKEN");

  @Option(
      names = "--worker-token",
      paramLabel = "TOKEN",
      description =
          "A token that can only run tasks, for workers with --server (default:"
              + " TENON_WORKER_TOKEN).")
  private List<String> worker = inEnvironment("TENON_WORKER_TOKEN");

  @Option(
      names = "--cluster-secret",
      paramLabel = "SECRET",
      description =
          "What nodes prove to each other on the cluster port; keep it in --config (default:"
              + " TENON_CLUSTER_SECRET, or else the admin token).")
  private List<String> cluster = inEnvironment("TENON_CLUSTER_SECRET");

  /** What a node's HTTP port and its cluster port accept at one moment. */
  record Credentials(Keyring keyring, List<String> secrets) {
    Credentials {
      if (secrets.size() > ClusterSecret.MAX_SECRETS
          || secrets.stream().anyMatch(secret -> !secret.matches("[!-~]+"))) {
        throw badInput(
            "A node takes up to %d cluster secrets, of visible ASCII characters with no spaces.",
            ClusterSecret.MAX_SECRETS);
      }
      if (Stream.of(keyring.reader(), keyring.worker())
          .flatMap(List::stream)
          .anyMatch(secrets::contains)) {
        throw badInput(
            "The cluster secret allows all that the admin token does, so it must differ from the"
                + " read and worker tokens.");
      }
    }

    static Credentials of(Keyring keyring, List<String> cluster) {
      return new Credentials(keyring, cluster.isEmpty() ? keyring.admin() : cluster);
    }

    @Override
    public String toString() {
      return "credentials";
    }
  }

  private static List<String> inEnvironment(String name) {
    return Stream.ofNullable(System.getenv(name)).filter(token -> !token.isEmpty()).toList();
  }

  /** The one that a worker shows. */
  @Nullable String ofWorker() {
    return worker.isEmpty() ? null : worker.get(0);
  }

  /**
   * What the ports accept. The tokens and secrets that came from a config file follow its changes.
   *
   * @param forWorkers whether it serves workers
   */
  Supplier<Credentials> credentials(@Nullable Path config, boolean forWorkers) {
    Credentials first =
        Credentials.of(new Keyring(admin, reader, forWorkers ? worker : List.of()), cluster);
    if (config == null || first.secrets().isEmpty()) {
      return () -> first;
    }
    JsonNode before = YamlFile.readAsTyped(config).tree();
    AtomicReference<Credentials> latest = new AtomicReference<>(first);
    AtomicReference<String> trouble = new AtomicReference<>("");
    return Suppliers.memoizeWithExpiration(
        () -> {
          try {
            JsonNode now = YamlFile.readAsTyped(config).tree();
            Credentials next =
                Credentials.of(
                    new Keyring(
                        follow(admin, "token", before, now),
                        follow(reader, "read-token", before, now),
                        forWorkers ? follow(worker, "worker-token", before, now) : List.of()),
                    follow(cluster, "cluster-secret", before, now));
            if (next.keyring().admin().isEmpty()
                && !requireNonNull(latest.get()).keyring().admin().isEmpty()) {
              throw badInput("It has no admin token.");
            }
            if (next.secrets().isEmpty()) {
              throw badInput("It has no cluster secret.");
            }
            if (!next.equals(latest.getAndSet(next))) {
              LOG.info("The tokens in {} have changed, and now hold.", config);
            }
            trouble.set("");
          } catch (TenonException e) {
            if (!Objects.equals(trouble.getAndSet(e.getMessage()), e.getMessage())) {
              LOG.warn(
                  "The tokens stay as they were, since {} cannot be used: {}",
                  config,
                  e.getMessage());
            }
          }
          return latest.get();
        },
        RELOAD_SECONDS,
        TimeUnit.SECONDS);
  }

  /** Tokens from a flag or the environment stay. */
  private static List<String> follow(
      List<String> given, String key, JsonNode before, JsonNode now) {
    return given.equals(listed(before.path(key))) ? listed(now.path(key)) : given;
  }

  private static List<String> listed(JsonNode setting) {
    return (setting.isArray() ? setting.valueStream() : Stream.of(setting))
        .filter(value -> value.isValueNode() && !value.isNull())
        .map(JsonNode::asText)
        .toList();
  }
}
