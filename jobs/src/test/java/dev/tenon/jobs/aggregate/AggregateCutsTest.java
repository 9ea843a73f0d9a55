package dev.tenon.jobs.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same answer, or the same error, wherever a file is cut. */
class AggregateCutsTest {
  /** The cell of many lines looks like rows, so that guesses at a row's start go wrong. */
  private static final String NASTY =
      "\ufeffTitle\r\nk,n\r\né,1\r\n\"\n"
          + "é,7\n".repeat(5)
          + "\",2\n\r\n李😀,0.1\r\"a\"\"\r\n\",3\r\né,4\n李😀,0.2";

  @TempDir Path dir;

  /** Returns the one outcome that all sizes of range give, and so all places of the first cut. */
  private String everyCut(Path file, boolean skipInvalid, int step) throws Exception {
    Set<String> outcomes = new HashSet<>();
    try (JobRunner runner = new JobRunner(new AggregateJob(), dir, 2, 64 << 20)) {
      for (long cut = Files.size(file); cut > 0; cut -= step) {
        AggregateSpec spec =
            AggregateSpec.from(
                Json.of(
                    Map.of(
                        "input",
                        file.toString(),
                        "groupBy",
                        List.of("k"),
                        "sum",
                        List.of("n"),
                        "rangeBytes",
                        cut,
                        "skipInvalid",
                        skipInvalid)));
        JobView job = runner.run(spec.request());
        assertThat((long) job.stages().get(0).tasks())
            .isEqualTo((Files.size(file) + cut - 1) / cut);
        outcomes.add(job.failure() == null ? job.result().toString() : job.failure().message());
      }
    }
    assertThat(outcomes).hasSize(1);
    assertThat(dir.toFile().list()).as("what is left").hasSize(1);
    return outcomes.iterator().next();
  }

  @Test
  void inQuotesLineEndsAndCharacters() throws Exception {
    AggregateReport report =
        Json.parse(everyCut(Logs.write(dir.resolve("in"), NASTY), false, 1), AggregateReport.class);
    assertThat(
            report.groups().stream()
                .map(group -> group.as(JsonNode.class))
                .map(group -> group.get("k").asText() + "=" + group.get("sum_n")))
        .containsExactly("\n" + "é,7\n".repeat(5) + "=2", "a\"\r\n=3", "é=5", "李😀=0.3");
  }

  @Test
  void aBadRowKeepsItsNumber() throws Exception {
    Path file = Logs.write(dir.resolve("in"), "k,n\r\n\"a\nb\",1\r\n\r\nc,x\r\nd\r\ne,2\r\n");
    assertThat(everyCut(file, false, 1)).contains("row 4 has 'x' in n");
    assertThat(everyCut(file, true, 1)).contains("\"rows\":2,\"invalid\":2", "row 4 has 'x' in n");
  }

  @Test
  void inARecordThatHoldsARecord() throws Exception {
    byte[] example = Logs.example(Map.of("k", "a", "n", 5));
    byte[] inner = Logs.frame(example);
    // A field that an Example does not know, with a whole frame in it.
    byte[] payload = Logs.concat(example, new byte[] {0x7a, (byte) inner.length}, inner);
    Path file = Logs.write(dir.resolve("in"), Logs.frame(payload), inner);
    assertThat(everyCut(file, false, 5)).contains("{\"k\":\"a\",\"count\":2,\"sum_n\":10}");
  }
}
