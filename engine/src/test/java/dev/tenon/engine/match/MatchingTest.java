package dev.tenon.engine.match;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each joiner on keys alone, against nested loops, in memory and spilled. */
class MatchingTest {
  private static final long MINUTE = 60_000_000;

  @TempDir Path dir;
  private final Storage storage = Storage.anywhere();

  private record Row(String key, long time) {}

  private Keys keys(List<Row> rows) throws IOException {
    Path file = dir.resolve(UUID.randomUUID().toString());
    try (KeyWriter out = new KeyWriter(Files.newOutputStream(file), 1, 1 << 20)) {
      for (Row row : rows) {
        out.append(
            0,
            RowKeys.of(Bytes.of(row.key()))
                .withTimes(new Moments(new long[] {row.time()}, null), new long[1]));
      }
    }
    return Keys.of(storage, file, 0);
  }

  /** The partners of each leader row. */
  private List<List<Integer>> match(Rule rule, List<Row> leaders, List<Row> followers, long memory)
      throws IOException {
    return outcome(rule, leaders, followers, memory).partners;
  }

  private record Outcome(List<List<Integer>> partners, BitSet eligible, Map<String, Long> gaps) {}

  private Outcome outcome(Rule rule, List<Row> leaders, List<Row> followers, long memory)
      throws IOException {
    Keys leading = keys(leaders);
    Matching matching = new Matching(rule, memory, new Scratch.Staging(storage, dir), () -> {});
    Partners partners = matching.partners(leading, keys(followers));
    List<List<Integer>> all =
        Stream.<List<Integer>>generate(ArrayList::new).limit(leaders.size()).toList();
    KeyCursor cursor = leading.open();
    for (RowKeys next; (next = cursor.nextRows(1 + leaders.size() / 3)) != null; ) {
      RowKeys rows = next;
      partners.find(
          rows,
          pairs -> {
            for (int at = 0; at < pairs.size; at++) {
              all.get((int) rows.indices[pairs.leaders[at]]).add((int) pairs.indices[at]);
            }
          });
    }
    BitSet eligible = new BitSet();
    partners.finish(index -> eligible.set((int) index));
    return new Outcome(all, eligible, matching.gaps.byWindow());
  }

  private static boolean near(Rule rule, Row leader, Row follower) {
    long later = follower.time() - leader.time();
    return leader.key().equals(follower.key())
        && (!rule.timed() || (later >= -rule.before() && later <= rule.after()));
  }

  private static List<Integer> naive(
      Rule rule, List<Row> leaders, int leader, List<Row> followers) {
    List<Integer> found =
        IntStream.range(0, followers.size())
            .filter(at -> near(rule, leaders.get(leader), followers.get(at)))
            .filter(
                at ->
                    rule.joiner() != Rule.Joiner.ATTRIBUTION
                        || leader
                            == IntStream.range(0, leaders.size())
                                .filter(rival -> near(rule, leaders.get(rival), followers.get(at)))
                                .reduce(
                                    (one, other) ->
                                        leaders.get(other).time() >= leaders.get(one).time()
                                            ? other
                                            : one)
                                .orElseThrow())
            .boxed()
            .toList();
    return found.isEmpty()
            || rule.joiner() == Rule.Joiner.ATTRIBUTION
            || rule.duplicates() == Rule.Duplicates.ALL
        ? found
        : List.of(found.get(rule.duplicates() == Rule.Duplicates.FIRST ? 0 : found.size() - 1));
  }

  private static List<Row> rows(Random random, Rule rule) {
    Stream<Row> rows =
        Stream.generate(
                () -> new Row("k" + random.nextInt(1 + random.nextInt(20)), random.nextInt(60)))
            .limit(random.nextInt(100));
    return (rule.joiner() == Rule.Joiner.SORT_RUN
            ? rows.sorted(Comparator.comparing(Row::key))
            : rows)
        .toList();
  }

  @ParameterizedTest
  @EnumSource(Rule.Joiner.class)
  void findsThePartnersOfNestedLoopsWithAnyMemory(Rule.Joiner joiner) throws IOException {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      Rule rule =
          new Rule(
              joiner,
              List.of(Rule.Duplicates.ALL, Rule.Duplicates.FIRST, Rule.Duplicates.LAST)
                  .get(seed % 3),
              random.nextInt(8),
              random.nextInt(8),
              1,
              Long.MAX_VALUE);
      List<Row> leaders = rows(random, rule);
      List<Row> followers = rows(random, rule);
      List<List<Integer>> expected =
          IntStream.range(0, leaders.size())
              .mapToObj(at -> naive(rule, leaders, at, followers))
              .toList();
      for (long memory : new long[] {1 << 20, 800}) {
        assertThat(match(rule, leaders, followers, memory)).as("seed %d", seed).isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = Rule.Duplicates.class,
      names = {"ALL", "FIRST", "LAST"})
  void aKeyOfManyTablesKeepsTheFollowersOrder(Rule.Duplicates duplicates) throws IOException {
    Rule rule = new Rule(Rule.Joiner.EXACT, duplicates, 0, 0, 1, Long.MAX_VALUE);
    List<Row> leaders = List.of(new Row("hot", 0), new Row("none", 0), new Row("hot", 0));
    List<Row> followers = Collections.nCopies(20_000, new Row("hot", 0));
    assertThat(match(rule, leaders, followers, 300_000))
        .isEqualTo(
            IntStream.range(0, 3).mapToObj(at -> naive(rule, leaders, at, followers)).toList());
  }

  /** Looking at every row in each window would take 10^11 steps. */
  @Test
  void picksOneOfManyRowsOfAKeyWithoutLookingAtEach() throws IOException {
    int count = 400_000;
    List<Row> rows = IntStream.range(0, count).mapToObj(at -> new Row("k", count - at)).toList();
    Rule rule = new Rule(Rule.Joiner.STREAM, Rule.Duplicates.FIRST, count / 2, count / 2, 1, 1);
    assertThat(match(rule, rows, rows, 1 << 30).stream().mapToInt(found -> found.get(0)).toArray())
        .isEqualTo(IntStream.range(0, count).map(at -> Math.max(0, at - count / 2)).toArray());
  }

  @Test
  void aKeyWithTooManyPairsIsRefusedBeforeAnyIsMade() {
    List<Row> rows = Collections.nCopies(200, new Row("hot", 0));
    assertThatThrownBy(
            () ->
                match(
                    new Rule(Rule.Joiner.EXACT, Rule.Duplicates.ALL, 0, 0, 1, 39_999),
                    rows,
                    rows,
                    1 << 20))
        .hasMessageContaining("'hot' would give 40,000 pairs");
  }

  private static List<Row> mostlyOneKey(Random random, int count, int minutes) {
    return Stream.generate(
            () ->
                new Row(random.nextInt(9) == 0 ? "cold" : "hot", random.nextInt(minutes) * MINUTE))
        .limit(count)
        .toList();
  }

  private static Rule rule(Rule.Joiner joiner, int seed, long before, long after) {
    return new Rule(
        joiner,
        List.of(Rule.Duplicates.FIRST, Rule.Duplicates.LAST, Rule.Duplicates.ALL).get(seed % 3),
        before,
        after,
        1,
        Long.MAX_VALUE);
  }

  @ParameterizedTest
  @EnumSource(
      value = Rule.Joiner.class,
      names = {"EXACT", "STREAM", "ATTRIBUTION"})
  void aKeyInSlicesGivesWhatOneTableGives(Rule.Joiner joiner) throws IOException {
    for (int seed = 0; seed < 18; seed++) {
      Random random = new Random(seed);
      int minutes = List.of(3, 100, 5000).get(random.nextInt(3));
      Rule rule =
          rule(
              joiner, seed, random.nextInt(minutes) / 4 * MINUTE, random.nextInt(minutes) * MINUTE);
      List<Row> leaders = mostlyOneKey(random, random.nextBoolean() ? 3 : 60, minutes);
      List<Row> followers = mostlyOneKey(random, 400, minutes);

      assertThat(outcome(rule, leaders, followers, 5000))
          .as("seed %d", seed)
          .isEqualTo(outcome(rule, leaders, followers, 1 << 20));
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = Rule.Joiner.class,
      names = {"EXACT", "STREAM", "ATTRIBUTION"})
  void fourTimesTheRowsOfALargeKeyMoveAboutFourTimesTheBytes(Rule.Joiner joiner)
      throws IOException {
    long[] read = new long[2];
    for (int size = 0; size < 2; size++) {
      List<Row> rows = mostlyOneKey(new Random(1), 5000 << (2 * size), 100_000);
      storage.traffic().read.reset();
      outcome(rule(joiner, 0, 50_000 * MINUTE, 50_000 * MINUTE), rows, rows, 100_000);
      read[size] = storage.traffic().read.sum();
    }

    assertThat(read[1]).isBetween(3 * read[0], 6 * read[0]);
  }

  @Test
  void thePairsOfAKeyAreCountedOverAllItsSlices() {
    List<Row> followers = IntStream.range(0, 4000).mapToObj(at -> new Row("hot", at)).toList();
    List<Row> leaders = List.of(new Row("hot", 3000), new Row("hot", 1000));
    Rule rule = new Rule(Rule.Joiner.STREAM, Rule.Duplicates.ALL, 0, 499, 1, 999);

    for (long memory : new long[] {1 << 20, 20_000}) {
      assertThatThrownBy(() -> match(rule, leaders, followers, memory))
          .hasMessageContaining("'hot' would give 1,000 pairs");
    }
  }
}
