package dev.tenon.formats.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LineEndsTest {
  /** Any byte can occur, but most are letters, so that some searches pass several tiles. */
  private static Window text(Random random, char delimiter) {
    int rare = 1 + random.nextInt(random.nextBoolean() ? 40 : 2 * LineEnds.TILE_BYTES);
    byte[] bytes = new byte[random.nextInt(5 * LineEnds.TILE_BYTES)];
    for (int at = 0; at < bytes.length; at++) {
      bytes[at] =
          (byte)
              (random.nextInt(rare) == 0
                  ? random.nextInt(256)
                  : random.nextInt(3) == 0 ? delimiter : 'x');
    }
    Window window = Window.detached();
    window.load(Slice.of(bytes, 0, bytes.length));
    Arrays.fill(
        window.bytes,
        window.limit,
        window.bytes.length,
        (byte) (random.nextBoolean() ? '\n' : delimiter));
    return window;
  }

  @Test
  void itStopsAndCountsAsALookAtEveryByteDoes() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed * 7919L);
      char delimiter = ",;\t|".charAt(seed % 4);
      LineEnds ends = new LineEnds(delimiter);
      for (int round = 0; round < 2; round++) {
        Window in = text(random, delimiter);
        ends.begin(in);
        boolean ascii = true;
        for (int from = random.nextInt(9), at = from; from <= in.limit; from = ++at) {
          int delimiters = 0;
          for (; at < in.limit; at++) {
            int found = in.bytes[at] & 0xff;
            if (found != delimiter && (found < ' ' || found == '"')) {
              break;
            }
            delimiters += found == delimiter ? 1 : 0;
            ascii &= found < 0x80;
          }
          assertThat(ends.next(from)).as("seed %d", seed).isEqualTo(at);
          assertThat(ends.ascii).isEqualTo(ascii);
          if (at < in.limit) {
            assertThat(ends.delimiters).isEqualTo(delimiters);
          }
        }
      }
    }
  }
}
