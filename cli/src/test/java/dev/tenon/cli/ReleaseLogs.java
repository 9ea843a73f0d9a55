package dev.tenon.cli;

import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * Seeded logs for the release tests. The stored digests depend on every byte of them. They have no
 * null key, rounded float or ambiguous time, since the result of such input may be corrected.
 */
final class ReleaseLogs {
  static final long START = 1_700_000_000;

  private static final List<String> NOTES =
      List.of("plain", "a,b", "said \"yes\"", "two\nlines", "é中", "", "long ".repeat(60) + "end");

  private ReleaseLogs() {}

  /** Rows over a span of seconds, a little out of order, with keys that repeat. */
  static List<Map<String, Object>> leader(long seed, int rows, long from, int span) {
    Random random = new Random(seed);
    List<Map<String, Object>> log = new ArrayList<>();
    for (int at = 0; at < rows; at++) {
      Map<String, Object> row = new LinkedHashMap<>();
      row.put("example_id", "k" + random.nextInt(rows));
      row.put("event_time", from + (long) at * span / rows + random.nextInt(60));
      row.put("user", "u" + random.nextInt(rows / 10));
      row.put("ad", random.nextInt(4));
      row.put("click", random.nextInt(3) == 0 ? "" : "c" + random.nextInt(rows));
      // 7 is coprime to every row count in use, so this key never repeats.
      row.put("serial", at * 7 % rows + random.nextInt(2) * rows);
      row.put("price", random.nextInt(400) / 4f);
      row.put("note", NOTES.get(random.nextInt(NOTES.size())));
      log.add(row);
    }
    return log;
  }

  /** As the leader, and with a column of its own. */
  static List<Map<String, Object>> follower(long seed, int rows, long from, int span) {
    List<Map<String, Object>> log = leader(~seed, rows, from, span);
    log.forEach(row -> row.put("label", 1));
    return log;
  }

  static Path csv(Path file, List<Map<String, Object>> rows) throws IOException {
    StringBuilder text = new StringBuilder(String.join(",", rows.get(0).keySet())).append('\n');
    for (Map<String, Object> row : rows) {
      text.append(row.values().stream().map(ReleaseLogs::cell).collect(Collectors.joining(",")));
      text.append('\n');
    }
    return Logs.write(file, text.toString());
  }

  private static String cell(Object value) {
    String text = value.toString();
    return text.contains(",") || text.contains("\"") || text.contains("\n")
        ? '"' + text.replace("\"", "\"\"") + '"'
        : text;
  }
}
