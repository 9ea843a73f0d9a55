package dev.tenon.cli;

import static dev.tenon.cli.Namespace.sh;
import static dev.tenon.cli.Processes.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.testing.Logs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** The Compose file's own commands and host names, with a network namespace for each container. */
@Tag("heavy")
@Tag("drill")
class ComposeTest {
  private static final List<String> HOSTS =
      List.of("master-1", "master-2", "master-3", "worker", "portless", "stranger");

  @Test
  void itsClusterFormsAndJoins(@TempDir Path dir) throws Exception {
    Files.copy(
        Path.of(System.getProperty("tenon.home"), "compose.yaml"), dir.resolve("compose.yaml"));
    Namespace.run(ComposeTest.class, "up", dir);
  }

  /** Each variable stands for its own name, so that no two have the same value. */
  private static String filledIn(JsonNode text) {
    return text.asText().replaceAll("\\$\\{(\\w+).*}", "$1");
  }

  static void up(Path dir) throws Exception {
    // The library reads YAML's anchors and merges, as Compose does.
    JsonNode services =
        Json.of(new Yaml().load(Files.readString(dir.resolve("compose.yaml"))))
            .as(JsonNode.class)
            .path("services");
    sh(
        "mkdir -p /run/netns; mount -t tmpfs tmpfs /run/netns; ip link add switch type bridge; ip"
            + " addr add 10.77.0.100/24 dev switch; ip link set switch up");
    // Otherwise a bridge takes its newest port's address if that is lower, and is lost to the rest.
    sh("ip link set switch address 02:00:00:00:00:01");
    Postgres database = Postgres.create(dir);
    database.sql("CREATE USER tenon");
    database.sql("CREATE DATABASE tenon OWNER tenon");
    Path names = Logs.write(dir.resolve("hosts"), "127.0.0.1 localhost\n10.77.0.100 database\n");
    Processes processes = new Processes(dir);
    List<Process> nodes = new ArrayList<>();
    for (String host : HOSTS) {
      String address = "10.77.0." + (nodes.size() + 1);
      sh(
          "ip netns add H; ip link add H type veth peer name eth0 netns H; ip link set H master switch up; ip -n H addr add A/24 dev eth0; ip -n H link set eth0 up; ip -n H link set lo up"
              .replace("H", host)
              .replace("A", address));
      // As in Docker, a name resolves only once its container is there.
      Files.writeString(names, address + " " + host + "\n", StandardOpenOption.APPEND);
      List<String> command = new ArrayList<>();
      JsonNode service = services.path(host.startsWith("master") ? host : "worker");
      service.path("command").forEach(word -> command.add(filledIn(word)));
      processes.environment.clear();
      processes.environment.put("JDK_JAVA_OPTIONS", "-Djdk.net.hosts.file=" + names);
      service
          .path("environment")
          .properties()
          .forEach(each -> processes.environment.put(each.getKey(), filledIn(each.getValue())));
      if (host.equals("stranger")) {
        processes.environment.remove("TENON_CLUSTER_SECRET");
        command.add("--insecure");
      }
      if (host.equals("portless")) {
        command.replaceAll(word -> word.replace(":5701", ""));
      }
      processes.prefix = List.of("ip", "netns", "exec", host);
      nodes.add(processes.start(command));
      processes.awaitLog(
          nodes.get(nodes.size() - 1),
          host.startsWith("master")
              ? "The master is up"
              : host.equals("stranger") ? "asks for a cluster secret" : "is connected");
    }
    for (Process master : nodes.subList(0, 3)) {
      until(
          () ->
              assertThat(processes.log(master))
                  .containsPattern("Ready, with the masters [^,]+,[^,]+,[^,]+"));
    }
    assertThat(processes.exit(nodes.get(HOSTS.indexOf("stranger")))).isEqualTo(2);
    processes.environment.put("TENON_TOKEN", "TENON_TOKEN");
    Path log = Logs.writeLog(dir.resolve("log.csv"), 100, 1);
    Process join =
        processes.start(
            "join",
            "--leader",
            log,
            "--follower",
            log,
            "--out",
            "out",
            "--server",
            "http://master-2:8080");
    assertThat(processes.exit(join)).as(processes.log(join)).isZero();
    assertThat(processes.log(join)).contains("100 pairs");
  }
}
