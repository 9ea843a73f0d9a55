package dev.tenon.formats.block;

import dev.tenon.api.Block;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/** Writes one side's blocks whose metas are given, as the leader's are by the other party. */
public final class DictatedBlocks implements Closeable {
  private final Storage storage;
  private final Path staging;
  private final BlockPublisher publisher;
  private final String dataset;
  private final DataFile file;
  private final MetaText text = new MetaText(true, false);

  public DictatedBlocks(Storage storage, Path staging, String dataset, BlockPublisher publisher) {
    this.storage = storage;
    this.staging = staging;
    this.dataset = dataset;
    this.publisher = publisher;
    file = new DataFile(storage);
  }

  /** Returns where the block's records go. */
  public DataFile begin(DataBlockMeta meta, DataFile.Form form) throws IOException {
    file.open(staging.resolve(meta.getDataBlockIndex() + ".data"), form);
    return file;
  }

  /** File names come from the meta's numbers, never from its text. */
  public void end(DataBlockMeta meta) throws IOException {
    BlockName name =
        new BlockName(dataset, (int) meta.getPartitionId(), (int) meta.getDataBlockIndex());
    Block block =
        new Block(
            name.partition(),
            name.number(),
            name.id(meta.getStartTime(), meta.getEndTime()),
            meta.getIndicesCount(),
            meta.getStartTime(),
            meta.getEndTime(),
            List.of(file.finish()));
    Path metaFile = staging.resolve(name.meta());
    try (OutputStream out = storage.create(metaFile)) {
      text.print(block.id(), meta).drainTo(out);
    }
    publisher.add(new BlockPublisher.Staged(block, List.of(file.path()), metaFile));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
