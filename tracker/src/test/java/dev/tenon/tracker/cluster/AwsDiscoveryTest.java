package dev.tenon.tracker.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Tracker;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.remote.RemoteLink;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a mock on loopback, which also plays the metadata service. */
@Timeout(120)
class AwsDiscoveryTest {
  private final Properties before = (Properties) System.getProperties().clone();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile String mode = "paged";
  private HttpServer mock;
  private URI url;
  @TempDir Path dir;

  @BeforeEach
  void start() throws IOException {
    mock = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mock.createContext("/", this::answer);
    mock.start();
    url = URI.create("http://127.0.0.1:" + mock.getAddress().getPort());
    System.setProperty("aws.accessKeyId", "KEYID");
    System.setProperty("aws.secretAccessKey", "secret");
    System.setProperty("aws.ec2MetadataServiceEndpoint", url.toString());
  }

  @AfterEach
  void stop() {
    mock.stop(0);
    System.setProperties(before);
  }

  /** The only master is on the second page. */
  private void answer(HttpExchange http) throws IOException {
    String body = URLDecoder.decode(new String(http.getRequestBody().readAllBytes(), UTF_8), UTF_8);
    String path = http.getRequestURI().getPath();
    String action = String.valueOf(http.getRequestHeaders().getFirst("X-Amz-Target"));
    requests.add(path + " " + body + " " + http.getRequestHeaders().getFirst("Authorization"));
    boolean second = body.contains("page2");
    String host = second ? "127.0.0.1" : "127.0.0.2";
    String text;
    if (path.startsWith("/latest")) {
      text =
          path.endsWith("/role")
              ? "{\"AccessKeyId\":\"ROLEID\",\"SecretAccessKey\":\"s\",\"Token\":\"t\",\"Expiration\":\"2999-01-01T00:00:00Z\"}"
              : "role";
    } else if (action.endsWith("ListTasks")) {
      text =
          second
              ? "{\"taskArns\":[\"page2\"]}"
              : "{\"taskArns\":[\"first\"],\"nextToken\":\"page2\"}";
    } else if (action.endsWith("DescribeTasks")) {
      text =
          "{\"tasks\":[{\"containers\":[{\"networkInterfaces\":[{\"privateIpv4Address\":\""
              + host
              + "\"}]}]}]}";
    } else if (mode.equals("403")) {
      text =
          "<Response><Errors><Error><Code>UnauthorizedOperation</Code><Message>Not"
              + " allowed</Message></Error></Errors></Response>";
    } else {
      text =
          "<DescribeInstancesResponse>"
              + (mode.equals("empty")
                  ? ""
                  : "<reservationSet><item><instancesSet><item><privateIpAddress>"
                      + host
                      + "</privateIpAddress></item></instancesSet></item></reservationSet>"
                      + (second ? "" : "<nextToken>page2</nextToken>"))
              + "</DescribeInstancesResponse>";
    }
    http.sendResponseHeaders(text.contains("Unauthorized") ? 403 : 200, text.length());
    try (OutputStream out = http.getResponseBody()) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private Network network(int mastersPort) {
    return new Network(
        "tenon",
        Network.LOOPBACK,
        0,
        null,
        new Discovery.Aws("eu-west-1", "tenon=master", null, null, null, mastersPort, false, url),
        ClusterSecret.NONE,
        false);
  }

  @Test
  void aWorkerFindsItsMasterOnTheSecondPageAndAsksNoMetadata() {
    try (SqlStore store = new SqlStore("jdbc:sqlite:" + dir.resolve("db"));
        Master master =
            new Master(Network.loopback(0, List.of()), store, 1, Services.DEFAULT_KEEP);
        RemoteLink worker =
            HazelcastTransport.worker(
                network(URI.create("//" + master.address()).getPort()), "w#1")) {
      assertThat(RetryPolicy.USUAL.call(worker.tracker()::cluster).masters())
          .containsExactly(master.address());
    }
    assertThat(requests)
        .isNotEmpty()
        .allSatisfy(
            request ->
                assertThat(request)
                    .startsWith("/ ")
                    .contains("Name=tag:tenon", "Value.1=master", "Credential=KEYID"));
  }

  @ParameterizedTest
  @CsvSource({"403,Status Code: 403", "empty,lists no running host"})
  void aMasterWhoseDiscoveryFailsIsNotReadyUntilItWorks(String failure, String reason) {
    mode = failure;
    try (SqlStore store = new SqlStore("jdbc:sqlite:" + dir.resolve("db"));
        Master master = new Master(network(1), store, 1, Services.DEFAULT_KEEP)) {
      Tracker tracker = master.link().tracker();
      assertThat(tracker.cluster().notReady()).contains(reason);
      assertThatThrownBy(() -> tracker.submit(JobRequest.of("t", 1))).hasMessageContaining(reason);
      mode = "paged";
      assertThat(RetryPolicy.USUAL.call(tracker::workers)).isEmpty();
    }
  }

  @Test
  void ecsTasksAreListedPageByPage() {
    assertThat(
            AwsHosts.list(
                new Discovery.Aws("eu-west-1", null, null, "c", "masters", 5701, false, url)))
        .containsExactly("127.0.0.2", "127.0.0.1");
    assertThat(requests.get(0)).contains("\"serviceName\":\"masters\"");
  }

  @Test
  void aRoleSignsTheSearchByASecurityGroup() {
    assumeTrue(
        System.getenv().keySet().stream().noneMatch(name -> name.startsWith("AWS_CONTAINER")),
        "a real task role would be asked");
    assertThat(
            AwsHosts.list(
                new Discovery.Aws("eu-west-1", null, "sg-1", null, null, 5701, true, url)))
        .hasSize(2);
    assertThat(requests.get(requests.size() - 1))
        .contains("instance.group-id", "Credential=ROLEID");
  }
}
