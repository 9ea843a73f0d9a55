package dev.tenon.engine.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnswersTest {
  @TempDir Path dir;

  /** Each answer is its origin and its partition. */
  private Keys stored(List<long[]> partitions) throws IOException {
    Path file = dir.resolve(UUID.randomUUID().toString());
    try (BatchFileWriter out =
        new BatchFileWriter(Files.newOutputStream(file), partitions.size(), 0)) {
      for (int part = 0; part < partitions.size(); part++) {
        long[] origins = partitions.get(part);
        long[] values = new long[origins.length];
        Arrays.fill(values, part);
        out.add(
            part,
            new Keyed(
                KeyVectors.nulls(origins.length),
                new Moments(origins, null),
                origins,
                Batch.of(Vector.of(values))));
      }
    }
    List<Segment> segments = new ArrayList<>();
    for (int part = 0; part < partitions.size(); part++) {
      segments.addAll(Keys.of(Storage.anywhere(), file, part).segments());
    }
    return new Keys(Storage.anywhere(), segments);
  }

  @Test
  void answersComeInTheOrderOfAStableSort() throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      int parts = seed % 4 == 0 ? 300 : 1 + random.nextInt(5);
      // Origins repeat thousands of times, lie close, or lie in different files.
      long bound = new long[] {3, 10_000, 1L << 45}[seed % 3];
      List<long[]> partitions =
          Stream.generate(
                  () -> random.longs(random.nextInt(20_000 / parts), 0, bound).sorted().toArray())
              .limit(parts)
              .toList();
      List<List<Long>> expected =
          IntStream.range(0, parts)
              .boxed()
              .flatMap(
                  part ->
                      Arrays.stream(partitions.get(part))
                          .mapToObj(origin -> List.of(origin, (long) part)))
              .sorted(Comparator.comparing(answer -> answer.get(0)))
              .toList();
      Answers answers = new Answers(stored(partitions));
      List<List<Long>> found = new ArrayList<>();
      for (long last : new long[] {bound / 3, bound / 2, bound}) {
        for (Keyed some; (some = answers.next(last)) != null; ) {
          long[] values = some.values.column(0).longs();
          for (int at = 0; at < some.size; at++) {
            found.add(List.of(some.origins[at], values[at]));
          }
        }
        assertThat(found)
            .as("seed %d", seed)
            .isEqualTo(expected.stream().filter(answer -> answer.get(0) <= last).toList());
      }
    }
  }

  @Test
  void aRowWithNoAnswerGetsTheAbsentOne() throws IOException {
    Answers answers = new Answers(stored(List.of(new long[] {2, 5, 9}, new long[] {3, 7})));
    Batch absent = Batch.of(Vector.of(new long[] {-1}));
    assertThat(answers.take(new long[] {1, 3, 4, 5}, absent).values.column(0).longs())
        .containsExactly(-1, 1, -1, 0);
    assertThat(answers.take(new long[] {9, 10}, absent).values.column(0).longs())
        .containsExactly(0, -1);
  }
}
