package dev.tenon.engine.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FollowerScannerTest {
  private static final Storage STORAGE = Storage.anywhere();
  @TempDir Path dir;
  private final List<String> keys = new ArrayList<>();
  private final List<Double> shares = new ArrayList<>();

  private FollowerScanner.Result scan(String text, long rangeBytes, int cores, long memory)
      throws IOException {
    InputFile file = STORAGE.describe(Files.writeString(dir.resolve("f.csv"), text));
    Input input =
        new Input(
            Side.FOLLOWER,
            "f.csv",
            new Origin.Files(file.path()),
            InputOptions.keysOnly(List.of(List.of("id")), List.of(), InputSpec.USUAL));
    Shape shape = new InputShapes(STORAGE, input).table(List.of(file), dir).shape();
    keys.clear();
    shares.clear();
    return new FollowerScanner(
            STORAGE, input, shape, () -> null, 7, new Allowance(memory, memory, () -> {}), () -> {})
        .scan(
            FileRange.cut(STORAGE, file, rangeBytes, new KeyReader(input).reading(shape)).stream()
                .map(range -> new FollowerScanner.Piece(0, List.of(range)))
                .toList(),
            cores,
            (part, share) -> {
              shares.add(share);
              for (Batch batch : part.batches) {
                for (int row = 0; row < batch.size; row++) {
                  keys.add(KeyVectors.text(batch.column(0), row, new Bytes()).toString());
                }
              }
            });
  }

  private static String counting(int rows) {
    return IntStream.range(0, rows)
        .mapToObj(row -> "k" + row + ",v\n")
        .collect(Collectors.joining("", "id,text\n", ""));
  }

  static IntStream seeds() {
    return IntStream.range(0, 24);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rowsComeOnceAndInOrderWhereverThePiecesBegin(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    StringBuilder text = new StringBuilder("id,text\n");
    List<String> expected = new ArrayList<>();
    for (int row = 0; row < 200; row++) {
      String key = random.nextInt(20) == 0 ? "" : "k" + random.nextInt(150);
      String decoys = "\"\n" + "decoy,x\n".repeat(random.nextInt(120)) + "\"";
      text.append(key).append(',').append(random.nextInt(12) == 0 ? decoys : "v").append('\n');
      expected.add(key);
    }
    expected.removeIf(String::isEmpty);

    FollowerScanner.Result read =
        scan(text.toString(), 100 + random.nextInt(900), 1 + seed % 4, 1 << 20);

    assertThat(keys).isEqualTo(expected);
    assertThat(read.summaries().stream().mapToLong(ScanSummary::rows).sum()).isEqualTo(200);
    assertThat(shares).isSorted().endsWith(1.0);
  }

  @Test
  void aBadRowInALaterPieceIsNamedAsInAWholeFile() {
    String text = counting(500) + "k,too,many\n" + "k,v\n".repeat(100);
    String whole = catchThrowable(() -> scan(text, Long.MAX_VALUE, 1, 1 << 20)).getMessage();
    assertThat(whole).contains("row 502");
    assertThatThrownBy(() -> scan(text, 300, 3, 1 << 20))
        .isInstanceOf(TenonException.class)
        .hasMessage(whole);
  }

  @Test
  void onlyThePiecesInHandCountAgainstTheAllowance() throws IOException {
    scan(counting(3000), 500, 2, 20_000);
    assertThat(keys).hasSize(3000);
    assertThatThrownBy(() -> scan(counting(3000), Long.MAX_VALUE, 2, 20_000))
        .isInstanceOf(Allowance.Exceeded.class);
  }

  @ParameterizedTest
  @ValueSource(longs = {700_000, Long.MAX_VALUE})
  void oneCoreGivesALargePieceInSlicesThatSayHowFarItHasCome(long rangeBytes) throws IOException {
    String text = counting(150_000);
    FollowerScanner.Result ahead = scan(text, rangeBytes, 2, 64 << 20);
    List<String> expected = List.copyOf(keys);

    // A whole piece would not fit in this allowance.
    FollowerScanner.Result sliced = scan(text, rangeBytes, 1, 1 << 20);

    assertThat(keys).hasSize(150_000).isEqualTo(expected);
    assertThat(sliced).isEqualTo(ahead);
    assertThat(shares).hasSizeGreaterThan(8).isSorted().endsWith(1.0);
    assertThat(shares.get(0)).isBetween(0.09, 0.11);
  }

  @Test
  void shortRowsAtTheStartDoNotStandForTheWholeFollower() throws IOException {
    scan(
        counting(20_000) + ("k," + "v".repeat(400) + "\n").repeat(20_000),
        Long.MAX_VALUE,
        1,
        64 << 20);

    assertThat(shares.get(0)).isBetween(1.0 / 16, 0.07);
  }

  /** The rows of the larger file stay where they lie, and those of the smaller are held. */
  @ParameterizedTest
  @ValueSource(ints = {300, 150_000})
  void theChecksumShowsOneChangedValue(int rows) throws IOException {
    String text = counting(rows);
    long first = scan(text, rows, 2, 64 << 20).checksum();
    assertThat(scan(text, rows, 4, 64 << 20).checksum()).isEqualTo(first);
    assertThat(scan(text.replace("k200,v", "k200,w"), rows, 2, 64 << 20).checksum())
        .isNotEqualTo(first);
  }
}
