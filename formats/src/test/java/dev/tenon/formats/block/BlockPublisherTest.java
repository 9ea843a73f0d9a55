package dev.tenon.formats.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.Block;
import dev.tenon.storage.Storage;
import dev.tenon.storage.Volume;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockPublisherTest {
  @TempDir Path dir;

  @Test
  void closingWaitsForAStalledUploadAndStartsNoOther() throws Exception {
    Semaphore stalled = new Semaphore(0);
    Semaphore answered = new Semaphore(0);
    Volume slow =
        (Volume)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Volume.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("publish")) {
                    stalled.release();
                    // A socket's read ignores an interrupt too.
                    answered.acquireUninterruptibly();
                  }
                  return method.getName().equals("force")
                      ? null
                      : method.invoke(Volume.disk(), arguments);
                });
    BlockFolder folder = new BlockFolder(dir.resolve("data_block"));
    Files.createDirectories(folder.metas(0));
    BlockPublisher publisher =
        new BlockPublisher(
            new Storage(List.of(dir), path -> slow), dir, List.of(folder), List.of(), blocks -> {});
    publisher.add(
        new BlockPublisher.Staged(
            new Block(0, 0, "big", 1, 0, 0, List.of(new Block.Data(1L << 30, 0))),
            List.of(Files.createFile(dir.resolve("data"))),
            Files.createFile(dir.resolve("meta"))));
    stalled.acquire();

    Thread closer = new Thread(publisher::close);
    closer.start();
    await().until(() -> closer.getState() == Thread.State.TIMED_WAITING);
    closer.interrupt();
    await()
        .until(
            () ->
                !closer.isAlive()
                    || (!closer.isInterrupted()
                        && closer.getState() == Thread.State.TIMED_WAITING));
    assertThat(closer.isAlive()).isTrue();
    answered.release(2);
    closer.join();
    assertThat(folder.metas(0).toFile().list()).containsExactly("big.data");
  }

  @ParameterizedTest
  @CsvSource({"same rows, true, old", ", true, newer", "other rows, true,", "same rows, false,"})
  void aBlockOfAnEarlierVersionStandsIfItsMetaAgrees(String oldMeta, boolean inherited, String kept)
      throws IOException {
    Storage storage = Storage.anywhere();
    BlockFolder folder = new BlockFolder(dir.resolve("data_block"));
    Files.createDirectories(folder.metas(0));
    Path target = Files.writeString(folder.data(0, "b"), "old");
    if (oldMeta != null) {
      Files.writeString(folder.metas(0).resolve("meta"), oldMeta);
    }
    Path data = Files.writeString(dir.resolve("data"), "newer");
    try (BlockPublisher publisher =
        new BlockPublisher(
            storage, dir, List.of(folder), inherited ? List.of(folder) : List.of(), blocks -> {})) {
      publisher.add(
          new BlockPublisher.Staged(
              new Block(0, 0, "b", 1, 0, 0, List.of(Digest.measure(storage, data))),
              List.of(data),
              Files.writeString(dir.resolve("meta"), "same rows")));
      if (kept == null) {
        assertThatThrownBy(publisher::finish).hasMessageContaining("other content");
      } else {
        assertThat(publisher.finish().get(0).files())
            .containsExactly(Digest.measure(storage, target));
      }
    }
    assertThat(target).hasContent(kept == null ? "old" : kept);
  }
}
