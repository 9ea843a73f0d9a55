package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Output;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Parquet leader sends only the keys that may match, unless an option needs them all. */
class SieveTest {
  @TempDir Path dir;

  private static String table(Random random, int rows, int keys, String value) {
    return IntStream.range(0, rows)
        .mapToObj(
            row -> (random.nextInt(20) == 0 ? "" : "k" + random.nextInt(keys)) + "," + row + "\n")
        .collect(Collectors.joining("", "id," + value + "\n", ""));
  }

  private static Path parquet(Joins joins, String csv) throws IOException {
    joins.ok(csv, "id\nnone\n", "'outFormat': 'PARQUET', 'negativeRate': 1, 'mark': 'gone'");
    return joins.out.resolve("leader");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void theRowsAndCountsAreThoseOfAJoinThatSendsEveryKey(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    try (Joins joins =
        new Joins(dir, new Movement(64 << 20, () -> 0, 32 << 20, 1 + seed * seed * 5))) {
      Path leader = parquet(joins, table(random, 300, 200, "n"));
      String follower = table(random, 60, 100, "v");
      boolean merge = seed % 3 > 0;
      String options = "'drop': ['gone'], 'negativeRate': " + seed % 2 + ", 'merge': " + merge;
      List<String> sides = merge ? List.of("merged") : List.of("leader", "follower");

      JoinReport all = joins.ok(leader, follower, options + ", 'stats': ['v']");
      assertThat(
              Run.find(Storage.anywhere(), new Output(joins.out)).orElseThrow().manifest().sieved())
          .isFalse();
      List<List<String>> expected = new ArrayList<>();
      for (String side : sides) {
        expected.add(joins.rows(side));
      }

      JoinReport some = joins.ok(leader, follower, options);
      assertThat(
              Run.find(Storage.anywhere(), new Output(joins.out)).orElseThrow().manifest().sieved())
          .isTrue();
      assertThat(
              List.of(
                  some.pairs(), some.negatives(), some.leader(), some.follower(), some.digest()))
          .isEqualTo(
              List.of(all.pairs(), all.negatives(), all.leader(), all.follower(), all.digest()));
      for (String side : sides) {
        assertThat(joins.rows(side)).isNotEmpty().isEqualTo(expected.get(sides.indexOf(side)));
      }
    }
  }

  @Test
  void aKeyThatWasHeldBackIsStillNamedAsTheLikelyCause() throws IOException {
    try (Joins joins = new Joins(dir)) {
      assertThat(joins.ok(parquet(joins, "id\nAbc\n"), "id\nabc\n", "'drop': ['gone']").warnings())
          .anyMatch(text -> text.contains("letter case"));
    }
  }
}
