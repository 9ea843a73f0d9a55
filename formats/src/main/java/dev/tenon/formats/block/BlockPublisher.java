package dev.tenon.formats.block;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Makes staged blocks visible, a batch at a time and on a thread of its own: everything is forced
 * to disk, then the data files get their names, then the metas, in block order.
 */
public final class BlockPublisher implements Closeable {
  private static final int BATCH_BLOCKS = 64;
  private static final long BATCH_BYTES = 64 << 20;

  private final Storage storage;
  private final Path run;
  private final List<BlockFolder> folders;
  private final Consumer<List<Block>> committed;
  private final List<BlockFolder> inherited;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final List<Block> blocks = new ArrayList<>();
  private final List<Staged> batch = new ArrayList<>();
  private Future<?> inFlight = CompletableFuture.completedFuture(null);
  private long batchBytes;

  record Staged(Block block, List<Path> data, Path meta) {}

  /**
   * Publishes one partition's blocks on each side, and then tells the listener.
   *
   * @param inherited by side, where an earlier version may have put the same rows in other bytes;
   *     empty for a run of this version
   */
  public BlockPublisher(
      Storage storage,
      Path run,
      List<BlockFolder> folders,
      List<BlockFolder> inherited,
      Consumer<List<Block>> committed) {
    this.inherited = inherited;
    this.run = run;
    this.storage = storage;
    this.folders = folders;
    this.committed = committed;
  }

  void add(Staged written) throws IOException {
    Staged staged = inherited.isEmpty() ? written : asPublished(written);
    batch.add(staged);
    blocks.add(staged.block());
    batchBytes += staged.block().files().stream().mapToLong(Block.Data::length).sum();
    if (batch.size() == BATCH_BLOCKS || batchBytes >= BATCH_BYTES) {
      handOver();
    }
  }

  /**
   * A published block never changes, so it takes the place of the one just written if their metas
   * agree. A data file that has no meta yet was never published, and goes.
   */
  private Staged asPublished(Staged staged) throws IOException {
    Block block = staged.block();
    Path meta = inherited.get(0).metas(block.partition()).resolve(staged.meta().getFileName());
    boolean published = storage.exists(meta);
    if (published
        && !Digest.measure(storage, meta).equals(Digest.measure(storage, staged.meta()))) {
      return staged;
    }
    List<Block.Data> files = new ArrayList<>(block.files());
    for (int side = 0; side < folders.size(); side++) {
      Path target = inherited.get(side).data(block.partition(), block.id());
      if (!storage.exists(target) || Digest.measure(storage, target).equals(files.get(side))) {
        continue;
      }
      if (published) {
        storage.delete(staged.data().get(side));
        try (InputStream in = storage.read(target);
            OutputStream out = storage.create(staged.data().get(side))) {
          in.transferTo(out);
        }
        files.set(side, Digest.measure(storage, target));
      } else {
        storage.delete(target);
      }
    }
    return new Staged(
        new Block(
            block.partition(),
            block.number(),
            block.id(),
            block.rows(),
            block.startTime(),
            block.endTime(),
            List.copyOf(files)),
        staged.data(),
        staged.meta());
  }

  /** Returns all the blocks, once they are visible and committed. */
  public List<Block> finish() throws IOException {
    if (!batch.isEmpty()) {
      handOver();
    }
    ReadAhead.await(inFlight);
    return List.copyOf(blocks);
  }

  private void handOver() throws IOException {
    ReadAhead.await(inFlight);
    List<Staged> ready = List.copyOf(batch);
    batch.clear();
    batchBytes = 0;
    inFlight =
        thread.submit(
            () -> {
              publish(ready);
              return null;
            });
  }

  private void publish(List<Staged> ready) throws IOException {
    // On S3 an overwrite cannot delete this attempt's staged files, which lie on its own machine.
    if (!storage.isFolder(run)) {
      throw new TenonException(
          ErrorCode.CONFLICT, run + " is gone: the join has been overwritten.");
    }
    for (Staged staged : ready) {
      for (Path data : staged.data()) {
        storage.force(data);
      }
      storage.force(staged.meta());
    }
    int partition = ready.get(0).block().partition();
    for (int side = 0; side < folders.size(); side++) {
      for (Staged staged : ready) {
        publish(staged.data().get(side), folders.get(side).data(partition, staged.block().id()));
      }
      storage.force(folders.get(side).dataFolder(partition));
    }
    for (Staged staged : ready) {
      for (BlockFolder folder : folders) {
        publish(staged.meta(), folder.metas(partition).resolve(staged.meta().getFileName()));
      }
    }
    for (BlockFolder folder : folders) {
      storage.force(folder.metas(partition));
    }
    for (Staged staged : ready) {
      for (Path data : staged.data()) {
        storage.delete(data);
      }
      storage.delete(staged.meta());
    }
    committed.accept(ready.stream().map(Staged::block).toList());
  }

  private void publish(Path staged, Path target) throws IOException {
    if (thread.isShutdown()) {
      throw new InterruptedIOException();
    }
    publishOnce(storage, staged, target);
  }

  /**
   * A name that is taken was published by an earlier attempt, which must have had the same bytes.
   */
  public static void publishOnce(Storage storage, Path staged, Path target) throws IOException {
    if (!storage.publish(staged, target)
        && !Digest.measure(storage, staged).equals(Digest.measure(storage, target))) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          target
              + " exists with other content than this job gives; run it again with --overwrite.");
    }
  }

  /**
   * Nothing is published after this returns. An upload cannot be interrupted, so it is waited for;
   * the client's own time limits end it.
   */
  @Override
  public void close() {
    thread.shutdownNow();
    boolean interrupted = false;
    while (!thread.isTerminated()) {
      try {
        thread.awaitTermination(1, TimeUnit.MINUTES);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
