package dev.tenon.tracker.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.TaskView;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.Tenon;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.sql.SqlStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database as version 1 wrote it. The file never changes; a new version adds its own. */
class StoredFormatTest {
  @Test
  void version1OpensWhole(@TempDir Path dir) throws Exception {
    String url = "jdbc:sqlite:" + dir.resolve("db");
    try (Connection connection = DriverManager.getConnection(url);
        Statement sql = connection.createStatement()) {
      for (String line :
          Files.readAllLines(Path.of(getClass().getResource("/store-v1.sql").toURI()))) {
        sql.execute(line);
      }
    }
    try (SqlStore store = new SqlStore(url);
        Master master =
            new Master(Network.loopback(0, List.of()), store, 1, Duration.ofDays(36_500));
        Tenon tenon = Tenon.connect(master.address())) {
      Tracker tracker = tenon.tracker();
      assertThat(tracker.submit(JobRequest.of("test", "spec").withKey("first")).failure())
          .isEqualTo(new Failure(ErrorCode.BAD_INPUT, "bad"));
      assertThat(tracker.tasks(1, null, 10).items())
          .extracting(TaskView::state)
          .containsExactly(
              TaskView.State.DONE,
              TaskView.State.PARKED,
              TaskView.State.FAILED,
              TaskView.State.QUEUED,
              TaskView.State.QUEUED);
      assertThat(tracker.blocks(1, null, 10).items())
          .containsExactly(new Block(0, 0, "b", 3, 1, 2, List.of(new Block.Data(10, 99))));
      assertThat(tracker.submit(JobRequest.of("test", "next")).id()).isEqualTo(2);
      assertThat(tenon.state().counter("sum").add(1)).isEqualByComparingTo("3.5");
      assertThat(tenon.state().reference("model").get()).isEqualTo(new Versioned(1, Json.of("v1")));
      assertThat(tenon.state().topic("log").read(0))
          .containsExactly(new Versioned(1, Json.of("hello")));
      assertThat(tenon.sources().publications("clicks", 0))
          .extracting(Publication::path)
          .containsExactly("/srv/a.csv");
      assertThat(tenon.sources().show("clicks").partitions().get(1).sync().step())
          .isEqualTo(SourceView.Step.DONE);
      assertThat(
              master
                  .link()
                  .dispatch()
                  .heartbeat(
                      new Heartbeat(
                          WorkerView.Usage.NONE,
                          new WorkerInfo(null, "w#2", 1, List.of(), List.of()),
                          false,
                          0,
                          List.of()))
                  .mode())
          .isEqualTo(WorkerView.Mode.DISABLED);
    }
  }
}
