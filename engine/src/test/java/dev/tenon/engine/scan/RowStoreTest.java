package dev.tenon.engine.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowStoreTest {
  @TempDir Path dir;
  private final Storage storage = Storage.anywhere();

  private Keys scan(InputFile file) throws IOException {
    Input input =
        new Input(
            Side.LEADER,
            "-",
            new Origin.Files("-"),
            InputOptions.keysOnly(List.of(List.of("example_id")), List.of(), InputSpec.USUAL));

    Shape shape = new InputShapes(storage, input).table(List.of(file), null).shape();
    Scanner.Result scanned =
        new Scanner(storage, input, true, shape, () -> null, Scanner.Rest.KEPT, 0)
            .scan(
                Scanner.Work.of(0, file, new Spread(1, 0), Long.MIN_VALUE),
                new Scratch(storage, dir).staging(),
                (fraction, rows) -> {});
    return Keys.of(storage, scanned.keys(), 0);
  }

  @Test
  void aRowThatHasChangedSinceItsCheckIsRefusedThoughTheFileKeepsItsSizeAndTime()
      throws IOException {
    Path file =
        Files.writeString(dir.resolve("a.csv"), "example_id,x\n" + "key,value\n".repeat(200_000));
    InputFile described = storage.describe(file);
    RowKeys rows = scan(described).open().nextRows();
    FileTime time = Files.getLastModifiedTime(file);
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.write(
          ByteBuffer.wrap("VALUE".getBytes(UTF_8)), "example_id,x\nkey,value\nkey,".length());
    }
    Files.setLastModifiedTime(file, time);

    RowStore payloads =
        new RowStore(
            storage, dir, new TreeMap<>(Map.of(0, new RowStore.Piece(described, 0, null))), null);
    assertThat(payloads.fetch(rows.places, rows.extents, 0, 1).view(0, new Slice()))
        .hasToString("key,value");
    assertThatThrownBy(() -> payloads.fetch(rows.places, rows.extents, 0, 2))
        .hasMessageContaining("a.csv has changed");
  }

  @Test
  void aFileOfATebibyteIsRefusedUnread() throws IOException {
    Path file = Files.writeString(dir.resolve("a.csv"), "example_id\na\n");
    assertThatThrownBy(() -> scan(new InputFile(file.toString(), 1L << 40, 0)))
        .hasMessageContaining("1 TiB");
    assertThatThrownBy(() -> FilePlace.of(0, 1L << 40)).hasMessageContaining("1 TiB");
    assertThat(FilePlace.file(FilePlace.of(5, (1L << 40) - 1))).isEqualTo(5);
  }
}
