package dev.tenon.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
    byte[] row = new byte[6];
    MappedFile.of(Storage.anywhere(), Storage.anywhere().describe(file), "test")
        .copy(offset, 6, row, 0);
    assertThat(row).asString(UTF_8).isEqualTo("across");
  }

  @Test
  void aRevokedFolderTakesNoMoreWritesHoweverBusyItsWriterIs() throws Exception {
    Storage storage = Storage.anywhere();
    Path run = Files.createDirectory(folder.resolve("run"));
    CountDownLatch busy = new CountDownLatch(200);
    CompletableFuture<IOException> writer =
        CompletableFuture.supplyAsync(
            () -> {
              try {
                for (int file = 0; file < 100_000; file++) {
                  storage.create(run.resolve("f" + file)).close();
                  busy.countDown();
                }
                return null;
              } catch (IOException e) {
                return e;
              }
            });
    busy.await();
    storage.revoke(run);
    assertThat(run).doesNotExist();
    assertThat(writer.get()).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void nothingIsDeletedWithAPermitThatIsRevoked() throws IOException {
    Storage storage = Storage.anywhere();
    Path permit = Files.createDirectory(folder.resolve("permit"));
    Path block = Files.writeString(folder.resolve("block"), "old");
    storage.deleteWhile(block, permit);
    storage.deleteWhile(block, permit);
    assertThat(permit).isEmptyDirectory();
    storage.revoke(permit);
    Files.writeString(block, "new", StandardOpenOption.CREATE_NEW);
    assertThatThrownBy(() -> storage.deleteWhile(block, permit))
        .hasMessageContaining("has taken over");
    assertThat(block).hasContent("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a/b.csv", "a//b.csv", "/a", "a/./../b", "∅/∅./x", "a/.../∅x"})
  void everyS3KeyHasAPathOfItsOwn(String key) {
    Path path =
        Path.of(
            "s3://bucket", Stream.of(key.split("/", -1)).map(S3Paths::name).toArray(String[]::new));
    assertThat(S3Paths.key(path.normalize())).isEqualTo(key);
  }
}
