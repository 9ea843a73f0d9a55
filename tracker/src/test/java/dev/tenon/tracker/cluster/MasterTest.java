package dev.tenon.tracker.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Tracker;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.shared.Cells;
import dev.tenon.tracker.sql.SqlStore;
import dev.tenon.tracker.state.Cell;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class MasterTest {
  @TempDir Path dir;

  private SqlStore store(String name) {
    return new SqlStore("jdbc:sqlite:" + dir.resolve(name));
  }

  private static Master master(int port, SqlStore store, int masters, String... join) {
    return new Master(Network.loopback(port, List.of(join)), store, masters, Services.DEFAULT_KEEP);
  }

  @Test
  void aMasterWithAnotherStoreOrATakenPortIsRefusedByName() {
    try (SqlStore ours = store("ours.db");
        SqlStore theirs = store("theirs.db");
        Master first = master(0, ours, 1)) {
      long id = first.link().tracker().submit(JobRequest.of("t", 1)).id();
      assertThatThrownBy(() -> master(0, theirs, 1, first.address()))
          .hasMessageContainingAll(first.address(), "ours.db", "theirs.db");
      assertThatThrownBy(() -> master(0, ours, 3, first.address()))
          .hasMessageContaining("--masters 1, and this one 3");
      assertThatThrownBy(() -> master(URI.create("//" + first.address()).getPort(), ours, 1))
          .hasMessageContaining("port is taken");
      assertThat(RetryPolicy.USUAL.call(() -> first.link().tracker().cancel(id)).state())
          .isEqualTo(JobView.State.CANCELLED);
      assertThat(theirs.keys("", null, 10, false)).isEmpty();
    }
  }

  @Test
  void onlyAMajorityServes() {
    try (SqlStore store = store("db");
        Master first = master(0, store, 3)) {
      Tracker tracker = first.link().tracker();
      assertThat(tracker.cluster().notReady()).contains("1 of 3 masters");
      assertThatThrownBy(() -> tracker.submit(JobRequest.of("t", 1)))
          .hasMessageContaining("1 of 3 masters");
      try (Master second = master(0, store, 3, first.address())) {
        assertThat(second.link().tracker().job(tracker.submit(JobRequest.of("t", 1)).id()).type())
            .isEqualTo("t");
      }
    }
  }

  @Test
  void sharedStateIsNeverOlderThanAWriteThatItsMastersCacheHasMissed() {
    try (SqlStore store = store("db");
        Master one = master(0, store, 1);
        Master apart = master(0, store, 1)) {
      Cells writer = one.link().cells();
      Cells reader = apart.link().cells();
      Cells.Address address = new Cells.Address(Cell.Kind.REFERENCE, 0, "r");
      assertThat(apart.link().tracker().cluster().masters()).hasSize(1);
      for (int version = 0; version < 2; version++) {
        writer.write(address, new Cell.Write("a", version + 1, version, Json.of(version)), null);
        assertThat(reader.read(address, 0))
            .containsExactly(new Versioned(version + 1, Json.of(version)));
      }
      reader.read(address, 0);
      writer.write(address, new Cell.Write("a", 3, 2, Json.NULL), null);
      assertThat(reader.write(address, new Cell.Write("b", 1, 3, Json.NULL), null).version())
          .isEqualTo(4);
    }
  }

  @Test
  void aNewerSchemaIsRefused() throws SQLException {
    store("db").close();
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + dir.resolve("db"));
        Statement sql = connection.createStatement()) {
      sql.execute("UPDATE tenon_store SET version = 99");
    }
    assertThatThrownBy(() -> store("db")).hasMessageContaining("schema version 99");
  }

  @Test
  void aStoresPasswordIsNeverShown() {
    assertThatThrownBy(() -> new SqlStore("jdbc:postgresql://127.0.0.1:1/db?password=s3cret"))
        .hasMessageContaining("127.0.0.1:1/db")
        .hasMessageNotContaining("s3cret");
  }
}
