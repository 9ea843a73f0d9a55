package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Why few rows have matched, in the user's own spelling. */
class HintsTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          u007,a    | u7,a       | ['id']      | leading zeros: the leader has 'u007' where the follower has 'u7'
          ÉCOLE,a   | école,a    | ['id']      | letter case: the leader has 'ÉCOLE' where the follower has 'école'
          u1,Ad9    | u1,ad9     | ['id','ad'] | letter case: the leader has ('u1', 'Ad9') where the follower has ('u1', 'ad9')
          u1,07.0   | u1,07      | ['id','ad'] | a decimal point: the leader has ('u1', '07.0') where
          1700000000000,a | 1700000000,a | ['id'] | seconds against milliseconds
          """)
  void namesTheCause(String leader, String follower, String key, String hint) throws IOException {
    try (Joins joins = new Joins(dir)) {
      assertThat(
              joins
                  .ok("id,ad\n" + leader + "\n", "id,ad\n" + follower + "\n", "'key': " + key)
                  .warnings())
          .anyMatch(warning -> warning.contains(hint));
    }
  }

  @Test
  void looksBeyondTheFirstKeysAndLeavesKeysThatRightlyDiffer() throws IOException {
    String leader =
        IntStream.range(0, 2000)
            .mapToObj(at -> "U" + at + "\n")
            .collect(Collectors.joining("", "id\n", ""));
    String strangers =
        IntStream.range(0, 2000)
            .mapToObj(at -> "x" + at + "\n")
            .collect(Collectors.joining("", "id\n", ""));
    try (Joins joins = new Joins(dir)) {
      assertThat(joins.ok(leader, strangers + leader.substring(3).replace('U', 'u'), "").warnings())
          .anyMatch(warning -> warning.contains("letter case"));
      assertThat(joins.ok("id\nu10\nv1.05\n", "id\nu1\nv1.5\n", "").warnings())
          .noneMatch(warning -> warning.contains("Keys differ"));
    }
  }
}
