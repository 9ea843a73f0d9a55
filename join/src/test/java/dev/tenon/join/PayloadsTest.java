package dev.tenon.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.records.Bytes;
import dev.tenon.records.Shape;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PayloadsTest {
  @TempDir Path dir;
  private final Storage storage = Storage.anywhere();
  private final JoinSpec spec = JoinSpec.of("-", "-", "-");

  private Keys scan(List<InputFile> files) throws IOException {
    Shape shape = new KeyReader(spec, Side.LEADER).firstShape(storage, files).orElseThrow();
    new Indexer(storage, spec, Side.LEADER, shape, false)
        .index(
            new Indexer.Batch(0, files, 1, Indexer.Share.ALL),
            dir.resolve("keys"),
            dir.resolve("rows"),
            (fraction, rows) -> {});
    return Keys.of(storage, List.of(dir.resolve("keys")), 0);
  }

  @Test
  void aRowThatHasChangedSinceItsCheckIsRefusedThoughTheFileKeepsItsSizeAndTime()
      throws IOException {
    Path file =
        Files.writeString(dir.resolve("a.csv"), "example_id,x\n" + "key,value\n".repeat(200_000));
    List<InputFile> files = List.of(storage.describe(file));
    KeyCursor rows = scan(files).open();
    FileTime time = Files.getLastModifiedTime(file);
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.write(
          ByteBuffer.wrap("VALUE".getBytes(UTF_8)), "example_id,x\nkey,value\nkey,".length());
    }
    Files.setLastModifiedTime(file, time);

    Payloads payloads =
        new Payloads(storage, Payloads.numbered(files), first -> dir.resolve("rows"), "test");
    Bytes out = new Bytes();
    rows.next();
    payloads.copy(rows.row, out);
    assertThat(out).hasToString("key,value");
    rows.next();
    assertThatThrownBy(() -> payloads.copy(rows.row, out))
        .hasMessageContaining("a.csv has changed");
  }

  @Test
  void aFileOfATebibyteIsRefusedUnread() throws IOException {
    Path file = Files.writeString(dir.resolve("a.csv"), "example_id\na\n");
    assertThatThrownBy(() -> scan(List.of(new InputFile(file.toString(), 1L << 40, 0))))
        .hasMessageContaining("1 TiB");
    assertThatThrownBy(() -> KeyRow.place(0, 1L << 40)).hasMessageContaining("1 TiB");
    assertThat(KeyRow.file(KeyRow.place(5, (1L << 40) - 1))).isEqualTo(5);
  }
}
