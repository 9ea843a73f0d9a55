package dev.tenon.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.formats.input.Listing;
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
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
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

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFolderWhoseNameIsNotUtf8IsNotPassedOver() throws Exception {
    assumeTrue("UTF-8".equals(System.getProperty("sun.jnu.encoding")));
    assertThat(
            new ProcessBuilder(
                    "sh",
                    "-c",
                    "for d in good $(printf 'caf\\351'); do mkdir $d; echo id > $d/a.csv; done")
                .directory(folder.toFile())
                .start()
                .waitFor())
        .isZero();
    for (String input : List.of(folder.toString(), folder + "/*/*.csv")) {
      assertThatThrownBy(() -> names(input))
          .hasMessageContaining("has a name that is not UTF-8; rename it");
    }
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
