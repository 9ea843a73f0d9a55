package dev.tenon.tracker.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The contract on a PostgreSQL server of its own, on loopback. It needs root. */
@Tag("heavy")
class PostgresTrackerTest extends HazelcastTrackerTest {
  @TempDir static Path server;
  private static int port;
  private static int databases;

  private static void control(String arguments) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                "bash",
                "-ec",
                "chown postgres .; runuser -u postgres -- $(ls -d /usr/lib/postgresql/*/bin | tail"
                    + " -n 1)/pg_ctl -s -D data "
                    + arguments)
            .directory(server.toFile())
            .redirectErrorStream(true)
            .start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(said).isZero();
  }

  @BeforeAll
  static void startServer() throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    control("-o '-A trust --no-sync' init");
    control("-o '-k \"\" -h 127.0.0.1 -F -p " + port + "' -l log start");
  }

  @AfterAll
  static void stopServer() throws IOException, InterruptedException {
    control("-m immediate stop");
  }

  private static String url(String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=postgres";
  }

  @Override
  String emptyDatabase() {
    String name = "contract" + ++databases;
    try (Connection connection = DriverManager.getConnection(url("postgres"));
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE DATABASE " + name);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return url(name);
  }
}
