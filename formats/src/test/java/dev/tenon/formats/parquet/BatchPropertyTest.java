package dev.tenon.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBuilder;
import dev.tenon.formats.batch.BatchBytes;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.RowCopies;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds what can be done to batches against the same on lists of values. */
class BatchPropertyTest {
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 100));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void pickedRowsKeepTheirValuesAndSizesWhereverTheyGo(int seed) {
    Random random = new Random(seed * 7919L);
    RandomRows shape = new RandomRows(random);
    List<List<Object>> expected = new ArrayList<>();
    List<Batch> parts = new ArrayList<>();
    BatchBuilder builder = BatchBuilder.ofTable(random.nextInt(200));
    for (int part = random.nextInt(4); part >= 0; part--) {
      List<List<Object>> rows = shape.rows(random.nextInt(20));
      int[] first = random.ints(random.nextInt(60), -1, rows.size()).toArray();
      int[] second = random.ints(random.nextInt(60), -1, first.length).toArray();
      boolean picks = random.nextInt(4) > 0;
      for (int row :
          picks
              ? Arrays.stream(second).map(at -> at < 0 ? at : first[at]).toArray()
              : Vector.range(0, rows.size())) {
        expected.add(row < 0 ? Collections.nCopies(shape.columns.size(), null) : rows.get(row));
      }
      parts.add(picks ? shape.batch(rows).pick(first).pick(second) : shape.batch(rows));
      builder.add(parts.get(parts.size() - 1));
    }

    Batch whole = Batch.concat(parts);
    Bytes stored = new Bytes();
    BatchBytes.write(whole.compact(), stored);
    Batch read = BatchBytes.read(ByteBuffer.wrap(stored.array).order(ByteOrder.LITTLE_ENDIAN));
    for (Batch batch : List.of(whole, builder.finish(), read)) {
      assertThat(shape.rowsOf(batch)).isEqualTo(expected);
      ColumnsBuilder copied = new ColumnsBuilder(shape.columns);
      for (int row = 0; row < batch.size; row++) {
        Bytes copy = new Bytes();
        RowCopies.write(batch, row, copy);
        assertThat(batch.bytes(row, row + 1))
            .isEqualTo(copy.length)
            .isEqualTo(RowCopies.read(copy.array, 0, copied))
            .isLessThanOrEqualTo(batch.largestRow());
      }
      assertThat(shape.rowsOf(copied.finish())).isEqualTo(expected);
      int from = random.nextInt(batch.size + 1);
      int to = random.nextInt(from, batch.size + 1);
      long bytes = IntStream.range(from, to).mapToLong(row -> batch.bytes(row, row + 1)).sum();
      assertThat(batch.bytes(from, to)).isEqualTo(bytes);
      if (to > from) {
        assertThat(batch.endAt(from, bytes)).isEqualTo(to);
      }
    }
  }

  @Test
  void manyPicksOfALargeValueAreCutBeforeTheyAreCopied() throws IOException {
    TextsBuilder texts = new TextsBuilder();
    for (int entry = 0; entry < 100; entry++) {
      texts.add(new byte[entry == 0 ? 1 << 20 : 1], 0, entry == 0 ? 1 << 20 : 1);
    }
    List<Integer> sizes = new ArrayList<>();
    Batch.of(texts.finish()).pick(new int[20]).inPieces(8 << 20, piece -> sizes.add(piece.size));
    assertThat(sizes).containsExactly(8, 8, 4);
  }

  /**
   * The numbers reach both ends of an int, and one beyond them comes in the batch of this number.
   */
  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1, 19})
  void aTableGivesItsNumbersBackWhetherOrNotAllFitInAnInt(int wideBatch) {
    for (long beyond :
        new long[] {Integer.MAX_VALUE + 1L, Integer.MIN_VALUE - 1L, Long.MIN_VALUE}) {
      Random random = new Random(1);
      long[] all = random.ints(20 * 100).asLongStream().toArray();
      all[1] = Integer.MAX_VALUE;
      all[2] = Integer.MIN_VALUE;
      if (wideBatch >= 0) {
        all[wideBatch * 100 + 7] = beyond;
      }
      // It expects too few rows, and so has to grow.
      BatchBuilder builder = BatchBuilder.ofTable(17 * 100);
      for (int from = 0; from < all.length; from += 100) {
        builder.add(Batch.of(Vector.of(Arrays.copyOfRange(all, from, from + 100))));
      }
      Vector table = builder.finish().column(0);
      int[] picks = random.ints(1000, 0, all.length).toArray();
      picks[5] = Vector.NULL;
      long[] picked = Arrays.stream(picks).mapToLong(row -> row < 0 ? 0 : all[row]).toArray();

      assertThat(Arrays.mismatch(table.longs(), all)).isEqualTo(-1);
      assertThat(((Numbers) table.store).get(2)).isEqualTo(Integer.MIN_VALUE);
      assertThat(table.pick(picks).longs()).isEqualTo(picked);
      assertThat(table.pick(picks).flat().longs()).isEqualTo(picked);
    }
  }
}
