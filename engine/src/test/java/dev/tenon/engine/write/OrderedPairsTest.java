package dev.tenon.engine.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrderedPairsTest {
  @TempDir Path dir;

  /** Each array has the leader rows whose pairs have come from one place, with rows of 10 bytes. */
  private long bytesIfOneEach(long[]... origins) throws IOException {
    Splitter splitter = new Splitter(new Scratch.Staging(Storage.anywhere(), dir), 0, () -> {});
    try (Splitter.Parts parts =
        splitter.write(
            origins.length,
            out -> {
              for (int part = 0; part < origins.length; part++) {
                long[] tens = new long[origins[part].length];
                Arrays.fill(tens, 10);
                out.add(
                    part,
                    new Keyed(
                        KeyVectors.nulls(tens.length),
                        new Moments(tens, null),
                        origins[part],
                        Batch.of(Vector.of(tens), Vector.of(tens), Vector.of(tens))));
              }
            })) {
      return OrderedPairs.bytesIfOneEach(parts.all());
    }
  }

  @Test
  void seesThatALeaderRowHasSeveralPairsWhereverTheyComeFrom() throws IOException {
    assertThat(bytesIfOneEach(new long[] {1, 3}, new long[] {2})).isEqualTo(30);
    assertThat(bytesIfOneEach(new long[] {1, 3}, new long[] {1})).isEqualTo(-1);
  }
}
