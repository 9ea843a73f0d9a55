package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Logs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** No text of a user's reaches the terminal with characters that would steer it. */
class TerminalTest {
  private static final String HOSTILE =
      "a" + (char) 0x9b + "2J" + (char) 0x202e + (char) 0x1b + "é";
  private static final String STEERING = "[\\p{Cc}\\p{Cf}&&[^\\n]]";

  @TempDir Path dir;

  private Path log() throws IOException {
    return Logs.write(dir.resolve("log.csv"), "example_id,n\n" + (HOSTILE + ",1\n").repeat(2));
  }

  @Test
  void rowsReportsAndErrorsAreEscaped() throws IOException {
    Path log = log();
    try (LocalCluster cluster = new LocalCluster(dir, 64 << 20)) {
      List<String> server = cluster.server();
      for (Cli run :
          List.of(
              Cli.tenon("cat", log),
              Cli.tenon("aggregate", "--input", log, "--group-by", "example_id", server),
              Cli.tenon("aggregate", "--input", log, "--group-by", "example_id", "--json"),
              Cli.join(log, log, dir.resolve("out"), "--duplicates", "error", server),
              Cli.tenon("jobs", server),
              Cli.tenon("jobs", 1, server),
              Cli.tenon("jobs", "--json", server),
              Cli.tenon("cat", log, "--" + HOSTILE))) {
        assertThat(run.out() + run.err()).contains("\\u202e", "é").doesNotContainPattern(STEERING);
      }
    }
  }

  @Test
  void dataKeepsItsMeaning() throws IOException {
    assertThat(Cli.column(log(), "example_id")).containsOnly(HOSTILE);
    assertThat(Cli.tenon("aggregate", "--input", log(), "--group-by", "example_id", "--csv").out())
        .contains(HOSTILE);
  }

  @Test
  void aLogIsEscaped() {
    PrintStream before = System.err;
    ByteArrayOutputStream logged = new ByteArrayOutputStream();
    System.setErr(new PrintStream(logged, true, UTF_8));
    try {
      Logging.configure(false);
      LoggerFactory.getLogger(TerminalTest.class).warn("A task has failed: {}", HOSTILE);
    } finally {
      System.setErr(before);
    }
    assertThat(logged.toString(UTF_8)).contains("a\\u009b2J\\u202e\\u001bé");
  }

  @Test
  void aCommandStillLearnsThatNobodyReads() throws IOException {
    Writer closed = Writer.nullWriter();
    closed.close();
    PrintWriter out = new EscapingWriter(new PrintWriter(closed), false);
    out.println("row");
    assertThat(out.checkError()).isTrue();
  }
}
