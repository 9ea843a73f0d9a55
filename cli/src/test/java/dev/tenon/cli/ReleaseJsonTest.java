package dev.tenon.cli;

import static dev.tenon.cli.ReleaseLogs.START;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Both versions do the same work, and today's JSON has each field of the release's, with its type.
 * This covers what OpenAPI does not describe: commands' output, jobs' specs and results, and the
 * routes that answer with a map.
 */
@Tag("heavy")
class ReleaseJsonTest {
  /** What these hold depends on the moment of the answer. OpenAPI describes them. */
  private static final Set<String> PASSING = Set.of("waitingFor", "stages", "tasks");

  @TempDir Path dir;

  @Test
  void theJsonOnlyGrows() throws Exception {
    Set<String> old = fields(Release.OLD);
    Set<String> now = fields(Release.NEW);
    assertThat(old).contains("explain.follower[].row NUMBER", "train job.spec.label STRING");
    assertThat(old).filteredOn(field -> !now.contains(field)).as("what is gone").isEmpty();
  }

  private Set<String> fields(Release release) throws Exception {
    Path own = dir.resolve(release.name());
    try (ReleaseCluster cluster = new ReleaseCluster(release, own)) {
      cluster.startMaster();
      cluster.startWorker("w", "--command", "check=test -d {}");
      Tour tour = new Tour(cluster, own);
      tour.join();
      tour.readFiles();
      tour.otherJobs();
      tour.sources();
      tour.feeds();
      tour.cluster();
      return tour.fields;
    }
  }

  private static final class Tour {
    final Set<String> fields = new TreeSet<>();
    private final ReleaseCluster cluster;
    private final Path dir;
    private final Path leader;
    private final Path follower;
    private final Path out;

    Tour(ReleaseCluster cluster, Path dir) throws IOException {
      this.cluster = cluster;
      this.dir = dir;
      leader = ReleaseLogs.csv(dir.resolve("l.csv"), ReleaseLogs.leader(1, 600, START, 7200));
      follower = ReleaseLogs.csv(dir.resolve("f.csv"), ReleaseLogs.follower(1, 600, START, 7200));
      out = dir.resolve("out");
    }

    void join() throws Exception {
      job(
          "join",
          List.of("--leader", leader, "--follower", follower, "--out", out, "--merge"),
          List.of("--joiner", "stream", "--negative-rate", 0.5, "--stats", "ad"));
      file("report.json", out.resolve("report.json"));
      file("columns.json", out.resolve("merged/columns.json"));
      add("jobs JOB", cluster.tenon("jobs", 1));
    }

    void readFiles() throws Exception {
      local("verify", 0, out);
      local("explain", 0, out, matchedKey());
      local(
          "cat",
          0,
          out.resolve("merged/data_block/partition_0000/joined.partition_0000.00000000.meta"));
      local("partition", 0, "--input", leader, "--out", dir.resolve("parts"), "--partitions", 2);
      local("join", 2, "--leader", dir.resolve("absent"), "--follower", follower, "--out", out);
    }

    private String matchedKey() {
      return Cli.rows(out.resolve("merged")).stream()
          .filter(row -> row.path("joined").asInt() == 1)
          .findFirst()
          .orElseThrow()
          .path("example_id")
          .asText();
    }

    void otherJobs() throws Exception {
      Path model = dir.resolve("model");
      long training =
          job(
              "train",
              List.of("--input", out.resolve("merged"), "--out", model, "--label", "joined"),
              List.of("--features", "price,ad", "--categorical", "ad"),
              List.of("--rounds", 2, "--holdout", 0.2),
              List.of("--per-entity", "user", "--entity-features", "price"));
      route("GET", "jobs/" + training + "/model", null);
      file("model.json", model.resolve("model.json"));
      job("score", "--input", leader, "--model", model, "--out", dir.resolve("scores"));
      job(
          "aggregate",
          List.of("--input", leader, "--group-by", "ad", "--where", "price>1"),
          List.of("--sum", "price", "--min", "price", "--max", "price", "--mean", "price"),
          List.of("--scratch", dir.resolve("scratch")));
      job("exec", "check", dir);
      Path request =
          Logs.write(
              dir.resolve("job.yaml"),
              "{type: exec, labels: [absent], spec: {command: check, arguments: [x]}}");
      JsonNode waiting = cluster.tenon("submit", request, "--detach");
      add("submit", waiting);
      add("cancel", cluster.tenon("cancel", waiting.path("id")));
      add("retry", cluster.tenon("retry", waiting.path("id")));
      cluster.call("POST", "jobs/" + waiting.path("id") + "/cancel", null);
    }

    void sources() throws Exception {
      add("source create", cluster.tenon("source", "create", "s"));
      add("source publish", cluster.tenon("source", "publish", "s", leader));
      route("POST", "sources/s/publications", Map.of("path", follower.toString()));
      route("POST", "sources/s/allocate", Map.of("track", "SYNC", "holder", "w"));
      add("source finish", cluster.tenon("source", "finish", "s"));
      add("source show", cluster.tenon("source", "show"));
      add("source show NAME", cluster.tenon("source", "show", "s"));
      add("source delete", cluster.tenon("source", "delete", "s"));
    }

    void feeds() throws Exception {
      add("feed create", cluster.tenon("feed", "create", "f", "--dataset", out));
      JsonNode position = cluster.tenon("feed", "save", "f");
      add("feed save", position);
      Path saved = Logs.write(dir.resolve("position.json"), position.toString());
      add("feed restore", cluster.tenon("feed", "restore", "f", saved));
      add("feed close", cluster.tenon("feed", "close", "f"));
      add("feed show", cluster.tenon("feed", "show"));
      add("feed show NAME", cluster.tenon("feed", "show", "f"));
      add("feed delete", cluster.tenon("feed", "delete", "f"));
    }

    void cluster() throws Exception {
      add("status", cluster.tenon("status"));
      add("jobs", cluster.tenon("jobs"));
      add("workers", cluster.tenon("workers"));
      add("workers disable", cluster.tenon("workers", "disable", "w"));
      route("POST", "counters/c", Map.of("amount", 1));
      for (String path : List.of("jobs/counts", "/healthz", "/readyz")) {
        route("GET", path, null);
      }
    }

    /** Runs a job's command, and notes the job too, which has the spec that the command sent. */
    private long job(String command, Object... options) throws Exception {
      add(command, cluster.tenon(command, List.of(options)));
      JsonNode job = cluster.get("jobs?limit=1").at("/items/0");
      add(command + " job", job);
      return job.path("id").asLong();
    }

    private void local(String command, int status, Object... options) throws Exception {
      Cli result = cluster.release.tenon(command, "--json", List.of(options));
      assertThat(result.status()).as(result.err()).isEqualTo(status);
      add(command, Json.parse(result.out(), JsonNode.class));
    }

    private void route(String method, String path, Object body) throws Exception {
      add(method + " " + path, cluster.call(method, path, body));
    }

    private void file(String name, Path file) throws IOException {
      add(name, Json.parse(Files.readString(file), JsonNode.class));
    }

    private void add(String name, JsonNode value) {
      if (!value.isNull()) {
        fields.add(name + " " + value.getNodeType());
      }
      if (value.isArray()) {
        value.forEach(item -> add(name + "[]", item));
      }
      for (Map.Entry<String, JsonNode> field : value.properties()) {
        if (!PASSING.contains(field.getKey())) {
          add(name + "." + field.getKey(), field.getValue());
        }
      }
    }
  }
}
