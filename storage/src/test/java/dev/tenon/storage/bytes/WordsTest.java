package dev.tenon.storage.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Holds all that goes eight bytes at a time against the library's plain ways. */
class WordsTest {
  private final Random random = new Random(1);

  private String text(String letters, int length) {
    return random
        .ints(length, 0, letters.length())
        .mapToObj(at -> letters.substring(at, at + 1))
        .collect(Collectors.joining());
  }

  @Test
  void aNumberIsWrittenAsTheLibraryWritesIt() {
    Bytes out = new Bytes(0);
    LongStream.concat(
            LongStream.range(-10, 100_000),
            random.longs(100_000).map(value -> value >> random.nextInt(64)))
        .flatMap(value -> LongStream.of(value, 100_000_000 - value))
        .forEach(
            value ->
                assertThat(out.clear().put('x').putDecimal(value).toString())
                    .isEqualTo("x" + value));
  }

  @Test
  void onlyOneToSixteenDigitsAreANumber() {
    for (int round = 0; round < 50_000; round++) {
      String digits =
          text(
              round % 2 == 0 ? "0123456789" : "0123456789999999/:- \u00b0\u00ff",
              random.nextInt(19));
      byte[] bytes = ("1" + digits + text("1,\u00ff", 8)).getBytes(StandardCharsets.ISO_8859_1);

      assertThat(Words.number(bytes, 1, digits.length()))
          .as(digits)
          .isEqualTo(digits.matches("[0-9]{1,16}") ? Long.parseLong(digits) : -1);
    }
  }

  @Test
  void aByteIsFoundOnlyWithinItsBounds() {
    for (int round = 0; round < 20_000; round++) {
      String all = text("aaaaaaaaaa+-\u00ac,", random.nextInt(40));
      int end = random.nextInt(all.length() + 1);
      int from = random.nextInt(end + 1);

      assertThat(Words.indexOf(all.getBytes(StandardCharsets.ISO_8859_1), from, end, ','))
          .isEqualTo((all.substring(0, end) + ",").indexOf(',', from));
    }
  }

  @Test
  void bytesAreEqualAndHashAlikeWhateverLiesAroundThem() {
    for (int round = 0; round < 50_000; round++) {
      String one = text("a\0", random.nextInt(20));
      String other =
          random.nextBoolean()
              ? one
              : text("a\0", random.nextInt(4) == 0 ? random.nextInt(20) : one.length());
      Slice first = amid(one);
      Slice second = amid(other);

      assertThat(first.sameAs(second.array, second.offset, second.length))
          .isEqualTo(one.equals(other));
      assertThat(BytesTable.longHash(first) == BytesTable.longHash(second))
          .isEqualTo(one.equals(other));
    }
  }

  private Slice amid(String text) {
    int before = random.nextInt(10);
    return Slice.of(
        Bytes.of(text("xy", before) + text + text("xy", random.nextInt(10))).copy(),
        before,
        text.length());
  }
}
