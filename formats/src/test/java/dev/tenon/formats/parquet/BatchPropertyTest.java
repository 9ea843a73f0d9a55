package dev.tenon.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBuilder;
import dev.tenon.formats.batch.BatchBytes;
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
    BatchBuilder builder = new BatchBuilder(random.nextInt(200));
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
}
