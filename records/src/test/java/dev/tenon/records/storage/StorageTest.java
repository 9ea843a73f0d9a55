package dev.tenon.records.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.records.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageTest {
  @TempDir Path folder;

  @Test
  void neitherDotsNorLinksLeadOutOfARoot() throws IOException {
    Path root = Files.createDirectory(folder.resolve("root"));
    Path secret = Files.writeString(folder.resolve("secret"), "x");
    Files.createSymbolicLink(root.resolve("door"), folder);
    Storage storage = new Storage(List.of(root));
    for (Path path : List.of(secret, root.resolve("../secret"), root.resolve("door/secret"))) {
      assertThatThrownBy(() -> storage.readAll(path))
          .hasMessageContaining("outside the worker's roots");
      assertThatThrownBy(() -> storage.createFolders(path.resolveSibling("new/deep")))
          .hasMessageContaining("outside the worker's roots");
    }
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void theFirstToPublishWins() throws IOException {
    Storage storage = Storage.anywhere();
    assertThat(storage.publish("first", folder, folder.resolve("f"))).isTrue();
    assertThat(storage.publish("second", folder, folder.resolve("f"))).isFalse();
    assertThat(storage.list(folder))
        .singleElement()
        .satisfies(file -> assertThat(file).hasContent("first"));
  }

  @Test
  void aRowAcrossAGigabyteBoundaryIsReadWhole() throws IOException {
    Path file = folder.resolve("sparse");
    long offset = (5L << 30) - 3;
    try (FileChannel channel =
        FileChannel.open(
            file,
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.WRITE,
            StandardOpenOption.SPARSE)) {
      channel.write(ByteBuffer.wrap("across".getBytes(UTF_8)), offset);
    }
    Bytes row = new Bytes();
    MappedFile.of(Storage.anywhere(), Storage.anywhere().describe(file), "test")
        .copy(offset, 6, row);
    assertThat(row).hasToString("across");
  }

  @Test
  void aFolderOrAGlobListsItsVisibleFilesInPathOrder() throws IOException {
    for (String name :
        List.of(
            "partition_0001/b.csv",
            "partition_0000/z.csv",
            "partition_0000/a.rd",
            "partition_0000/_SUCCESS",
            ".git/x",
            "odd[1].csv/_x")) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), "x");
    }
    assertThat(names(folder.toString())).containsExactly("a.rd", "z.csv", "b.csv");
    assertThat(names(folder + "/part*/*.csv")).containsExactly("z.csv", "b.csv");
    assertThat(Listing.of(Storage.anywhere(), folder + "/**.csv").partitions())
        .containsOnlyKeys(0, 1);
    assertThat(names(Files.writeString(folder.resolve("log[2].csv"), "x").toString()))
        .containsExactly("log[2].csv");
    assertThatThrownBy(() -> names(folder + "/*.txt")).hasMessageContaining("holds no files");
  }

  private static List<String> names(String input) throws IOException {
    return Listing.of(Storage.anywhere(), input).files().stream()
        .map(file -> file.toPath().getFileName().toString())
        .toList();
  }
}
