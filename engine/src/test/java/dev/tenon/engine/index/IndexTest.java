package dev.tenon.engine.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the index and the forms of keys against loops over texts. */
class IndexTest {
  private static final List<String> INTEGERS =
      List.of("0", "1", "-1", "7", "" + Long.MAX_VALUE, "" + Long.MIN_VALUE);

  /** These only look like the integers. */
  private static final List<String> TEXTS =
      List.of("07", "-0", "+1", "1 ", "9223372036854775808", "18446744073709551617", "-", "a");

  private static final long[] TIMES = {-Times.INFINITY, -1, 0, 1, 2, 3, Times.INFINITY};

  private record Row(String key, long micros, int nanos, long origin) {}

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 200));
  }

  private static List<Row> rows(Random random, int first, boolean nanos) {
    List<String> keys =
        random.nextBoolean() ? INTEGERS : Stream.concat(INTEGERS.stream(), TEXTS.stream()).toList();
    int some = 1 + random.nextInt(keys.size());
    return IntStream.range(first, first + random.nextInt(120))
        .mapToObj(
            number ->
                new Row(
                    keys.get(keys.size() - 1 - random.nextInt(some)),
                    TIMES[random.nextInt(TIMES.length)],
                    nanos ? random.nextInt(2) : 0,
                    number))
        .toList();
  }

  /**
   * The keys are integers or texts, with or without a dictionary, as chance and their values allow.
   */
  private static Keyed batch(List<Row> rows, Random random) {
    List<String> all = rows.stream().map(Row::key).toList();
    List<String> entries = random.nextBoolean() ? all : all.stream().distinct().toList();
    TextsBuilder texts = new TextsBuilder();
    entries.forEach(key -> texts.add(Bytes.of(key)));
    Vector keys =
        INTEGERS.containsAll(all) && random.nextBoolean()
            ? Vector.of(entries.stream().mapToLong(Long::parseLong).toArray())
            : texts.finish();
    long[] origins = rows.stream().mapToLong(Row::origin).toArray();
    return new Keyed(
        entries.size() == all.size()
            ? keys
            : keys.pick(all.stream().mapToInt(entries::indexOf).toArray()),
        new Moments(
            rows.stream().mapToLong(Row::micros).toArray(),
            rows.stream().anyMatch(row -> row.nanos > 0)
                ? rows.stream().mapToLong(Row::nanos).toArray()
                : null),
        origins,
        Batch.of(Vector.of(origins)));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aSearchFindsTheRowsOfItsKeyFromItsTimeOnInOrder(int seed) {
    Random random = new Random(seed * 7919L);
    List<Row> first = rows(random, 0, seed % 4 == 0);
    List<Row> second = rows(random, first.size(), seed % 8 == 1);
    Index.Builder builder = new Index.Builder(random.nextInt(200), true);
    builder.add(batch(first, random));
    builder.add(batch(second, random));
    Index index = builder.finish();
    List<Row> leaders = rows(random, 0, seed % 3 == 0);
    Keyed probes = batch(leaders, random);
    boolean later = random.nextBoolean();

    int[] keys = index.find(probes.key);
    int[] ends = index.starts(keys, 1);
    int[] places = index.firstFrom(index.starts(keys, 0), ends, probes.times, later);

    Comparator<Row> byTime = Comparator.comparingLong(Row::micros).thenComparingInt(Row::nanos);
    for (int at = 0; at < leaders.size(); at++) {
      Row leader = leaders.get(at);
      assertThat(index.values(Vector.range(places[at], ends[at])).column(0).longs())
          .isEqualTo(
              Stream.concat(first.stream(), second.stream())
                  .filter(
                      row ->
                          row.key.equals(leader.key)
                              && byTime.compare(row, leader) >= (later ? 1 : 0))
                  .sorted(byTime)
                  .mapToLong(Row::origin)
                  .toArray());
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aKeyHasOnePartitionAndPassesItsFilterInEveryForm(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    List<Row> rows = rows(random, 0, false);
    Keyed one = batch(rows, random);
    Keyed other = batch(rows, random);
    Iterator<Keyed> batches = Arrays.asList(one, null).iterator();

    assertThat(KeyVectors.partitions(one.key, 1000, 1))
        .isEqualTo(KeyVectors.partitions(other.key, 1000, 1));
    assertThat(new KeyFilter(batches::next, rows.size()).passing(KeyVectors.hashes(other.key)))
        .hasSize(rows.size());
  }

  @Test
  void aFilterStopsNearlyAllOtherKeysAndEachRoundSpreadsKeysAnew() throws IOException {
    long[] even = LongStream.range(0, 10_000).map(key -> key * 2).toArray();
    Iterator<Keyed> batches =
        Arrays.asList(new Keyed(Vector.of(even), new Moments(even, null), even), null).iterator();
    assertThat(
            new KeyFilter(batches::next, even.length)
                .passing(Arrays.stream(even).map(key -> key + 1).toArray()))
        .hasSizeLessThan(200);

    int[] first = KeyVectors.partitions(Vector.of(even), 4, 0);
    int[] second = KeyVectors.partitions(Vector.of(even), 4, 1);
    assertThat(
            IntStream.range(0, even.length)
                .filter(row -> first[row] == 0 && second[row] == 0)
                .count())
        .isBetween(500L, 750L);
  }
}
