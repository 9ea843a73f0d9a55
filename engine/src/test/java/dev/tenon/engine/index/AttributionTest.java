package dev.tenon.engine.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AttributionTest {
  private record Row(long key, long time) {}

  private static List<Row> rows(Random random, int count) {
    return Stream.generate(() -> new Row(random.nextInt(3), random.nextInt(12)))
        .limit(count)
        .toList();
  }

  /** Half of the seeds take the rows themselves as the leader. */
  @Test
  void aRowGoesToTheLatestLeaderRowOfItsKeyThatIsNotItself() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed * 7919L);
      boolean shared = seed % 2 == 0;
      List<Row> rows = rows(random, 1 + random.nextInt(25));
      List<Row> leaders = shared ? rows : rows(random, random.nextInt(25));
      Index.Builder builder = new Index.Builder(rows.size(), true);
      for (Row row : rows) {
        builder.add(
            seed % 3 == 0 && random.nextBoolean()
                ? KeyVectors.texts(Vector.of(new long[] {row.key}))
                : Vector.of(new long[] {row.key}),
            new Moments(new long[] {row.time}, null),
            new Batch(List.of(), 1));
      }
      Index index = builder.finish();
      List<Integer> byPlace = IntStream.range(0, index.size).map(index::row).boxed().toList();
      Attribution rule = new Attribution(index, shared);
      for (int number = 0; number < leaders.size(); number++) {
        Row leader = leaders.get(number);
        int key = index.find(Vector.of(new long[] {leader.key}))[0];
        int first = key == Index.ABSENT ? -1 : index.firstFrom(key, leader.time, 0);
        if (first >= 0 && first < index.start(key + 1)) {
          rule.offer(first, leader.time, 0, number, shared ? byPlace.indexOf(number) : -1);
        }
      }
      rule.settle();

      for (int place = 0; place < index.size; place++) {
        assertThat(rule.owner(place))
            .as("seed %d", seed)
            .isEqualTo(latest(leaders, rows.get(index.row(place)), shared ? index.row(place) : -1));
      }
    }
  }

  private static int latest(List<Row> leaders, Row row, int self) {
    int best = Attribution.NOBODY;
    for (int number = 0; number < leaders.size(); number++) {
      Row leader = leaders.get(number);
      if (number != self
          && leader.key == row.key
          && leader.time <= row.time
          && (best < 0 || leader.time >= leaders.get(best).time)) {
        best = number;
      }
    }
    return best;
  }
}
