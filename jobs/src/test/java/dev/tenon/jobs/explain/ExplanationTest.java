package dev.tenon.jobs.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.jobs.join.JoinJob;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExplanationTest {
  @Test
  void aFileJoinedWithItselfNamesEachPlaceOnce(@TempDir Path dir) throws IOException {
    String file = Logs.counting(dir.resolve("a.csv"), 0, 2, 1).toString();
    try (JobRunner runner = new JobRunner(new JoinJob(), dir, 1, 1 << 20)) {
      JobRunner.report(runner.run(JoinSpec.of(file, file, dir + "/out").request()));
    }
    JoinExplanation explained =
        JoinExplanation.of(Storage.anywhere(), dir.resolve("out"), List.of("k1"));
    String place = "matched: block joined.partition_0000.00000000.1000-1001 row 2";
    assertThat(explained.leader()).extracting(JoinExplanation.Found::fate).containsExactly(place);
    assertThat(explained.follower()).extracting(JoinExplanation.Found::fate).containsExactly(place);
  }
}
