package dev.tenon.cli;

import static dev.tenon.cli.Namespace.sh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.tenon.api.Json;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A master with tokens, a worker with its secret and a stranger, each on a host of its own. */
@Tag("heavy")
@Tag("drill")
class DiscoveryTest {
  private static final String MASTER = "http://10.77.0.1:8080";

  @ParameterizedTest
  @ValueSource(strings = {"multicast", "aws"})
  void onlyNodesWithTheSecretFindEachOther(String discovery, @TempDir Path dir) throws Exception {
    Namespace.run(DiscoveryTest.class, discovery, dir);
  }

  static void multicast(Path dir) throws Exception {
    Processes processes = hosts(dir);
    List<String> discovery = List.of("--discovery", "multicast", "--interface", "10.77.*");
    // The stranger is the oldest member, which the others would wait to join if they heard it.
    Process stranger = startStranger(processes, discovery);
    processes.awaitLog(stranger, "One with another cluster secret would not");
    for (Process node : joinWithout(dir, processes, discovery)) {
      assertThat(processes.log(node))
          .as("it has heard nothing of the stranger")
          .doesNotContain("10.77.0.3");
    }
  }

  static void aws(Path dir) throws Exception {
    Processes processes = hosts(dir);
    byte[] instances =
        "<DescribeInstancesResponse><reservationSet><item><instancesSet><item><privateIpAddress>10.77.0.1</privateIpAddress></item></instancesSet></item></reservationSet></DescribeInstancesResponse>"
            .getBytes(UTF_8);
    HttpServer ec2 = HttpServer.create(new InetSocketAddress("10.77.0.100", 9000), 0);
    ec2.createContext(
        "/",
        http -> {
          try (http) {
            http.sendResponseHeaders(200, instances.length);
            http.getResponseBody().write(instances);
          }
        });
    ec2.start();
    processes.environment.putAll(Map.of("AWS_ACCESS_KEY_ID", "id", "AWS_SECRET_ACCESS_KEY", "key"));
    List<String> discovery =
        Cli.flat(
            List.of("--discovery", "aws", "--interface", "10.77.*", "--aws-region", "eu-west-1"),
            List.of("--aws-tag", "tenon=master", "--aws-endpoint", "http://10.77.0.100:9000"));
    Process stranger = startStranger(processes, discovery);
    Process master = joinWithout(dir, processes, discovery).get(0);
    processes.awaitLog(stranger, "10.77.0.1:5701 asks for a cluster secret");
    processes.awaitLog(master, "A caller at 10.77.0.3 was refused");
  }

  private static Processes hosts(Path dir) throws Exception {
    sh(
        """
        mkdir -p /run/netns; mount -t tmpfs tmpfs /run/netns
        ip link add switch address 02:00:00:00:00:01 type bridge mcast_snooping 0; ip link set switch up
        ip addr add 10.77.0.100/24 dev switch
        for n in 1 2 3; do
          ip netns add host$n; ip link add port$n type veth peer name eth0 netns host$n; ip link set port$n master switch up
          ip -n host$n addr add 10.77.0.$n/24 dev eth0; ip -n host$n link set eth0 up; ip -n host$n link set lo up
          ip -n host$n route add 224.0.0.0/4 dev eth0
        done\
        """);
    return new Processes(dir);
  }

  private static Process startOn(int host, Processes processes, Object... arguments)
      throws IOException {
    processes.prefix = List.of("ip", "netns", "exec", "host" + host);
    return processes.start(arguments);
  }

  private static Process startStranger(Processes processes, List<String> discovery)
      throws Exception {
    Process refused = startOn(3, processes, "worker", discovery);
    assertThat(processes.exit(refused)).isEqualTo(2);
    assertThat(processes.log(refused)).contains("needs a secret", "--insecure");
    return startOn(3, processes, "worker", discovery, "--name", "stranger", "--insecure");
  }

  /** Runs a join on a cluster that the stranger stays out of, and returns its master and worker. */
  private static List<Process> joinWithout(Path dir, Processes processes, List<String> discovery)
      throws Exception {
    processes.environment.put("TENON_CLUSTER_SECRET", "secret");
    Process worker =
        startOn(
            2,
            processes,
            "worker",
            discovery,
            "--name",
            "near",
            "--http-host",
            "10.77.0.2",
            "--http-port",
            9001);
    processes.awaitLog(worker, "No master of the cluster");
    processes.environment.putAll(Map.of("TENON_TOKEN", "admin", "TENON_READ_TOKEN", "look"));
    Process master =
        startOn(1, processes, "master", discovery, "--data-dir", "data", "--http-host", "0.0.0.0");
    processes.awaitLog(master, "Ready");
    Path log = Logs.writeLog(dir.resolve("log.csv"), 100, 1);
    Process join =
        processes.start(
            "join", "--leader", log, "--follower", log, "--out", "out", "--server", MASTER);
    assertThat(processes.exit(join)).as(processes.log(join)).isZero();

    String cluster =
        new String(get(MASTER + "/api/v1/cluster", "look").getInputStream().readAllBytes(), UTF_8);
    assertThat(Json.parse(cluster, JsonNode.class).findValuesAsText("worker"))
        .contains("near")
        .doesNotContain("stranger");
    Path block =
        Logs.files(dir.resolve("out/leader")).stream()
            .filter(file -> file.toString().endsWith(".data"))
            .findAny()
            .orElseThrow();
    String served = "http://10.77.0.2:9001/blocks?path=" + block;
    assertThat(get(served, "admin").getResponseCode()).isEqualTo(200);
    assertThat(get(served, "look").getResponseCode()).isEqualTo(403);
    assertThat(get(served, "secret").getResponseCode()).isEqualTo(401);
    return List.of(master, worker);
  }

  private static HttpURLConnection get(String url, String token) throws IOException {
    HttpURLConnection http = (HttpURLConnection) URI.create(url).toURL().openConnection();
    http.setRequestProperty("Authorization", "Bearer " + token);
    return http;
  }
}
