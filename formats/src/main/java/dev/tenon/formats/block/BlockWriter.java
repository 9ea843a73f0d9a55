package dev.tenon.formats.block;

import dev.tenon.api.Block;
import dev.tenon.formats.batch.Batch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Cuts one partition's rows into blocks, and hands each to the publisher. */
public final class BlockWriter implements Closeable {
  /** Fedlearner closes a block here too, so that its meta fits in one message. */
  private static final int MAX_ID_BYTES = 3 << 20;

  private final Storage storage;
  private final Path staging;
  private final Settings settings;
  private final BlockPublisher publisher;
  private final DataFile[] files;
  private final MetaText meta;
  private final Cuts cuts;
  private int cut;

  /** Of the batches in the block in hand. */
  private long size;

  private BlockName name;
  private long rows;

  /**
   * How blocks are written.
   *
   * @param forms of each side's data files
   * @param listed whether metas list their rows
   * @param marked whether records carry {@code joined}
   */
  public record Settings(
      List<DataFile.Form> forms, boolean listed, boolean marked, int maxRows, long maxBytes) {}

  /** Where blocks end, for a partition in which a timer may end them. */
  public interface Cuts {

    /** The rows that an earlier attempt gave this block, or 0. */
    int recorded(int block) throws IOException;

    /**
     * Called before the block can become visible. Throws if another attempt has cut it elsewhere.
     */
    void record(int block, int rows) throws IOException;
  }

  /** Starts at this block, with this many rows in the blocks before it. */
  public BlockWriter(
      Storage storage,
      Path staging,
      Settings settings,
      BlockPublisher publisher,
      BlockName first,
      long rows,
      Cuts cuts) {
    this.cuts = cuts;
    this.storage = storage;
    this.staging = staging;
    this.settings = settings;
    this.publisher = publisher;
    this.name = first;
    this.rows = rows;
    files = settings.forms().stream().map(form -> new DataFile(storage)).toArray(DataFile[]::new);
    meta = new MetaText(settings.listed(), settings.marked());
  }

  /** Begins a row. Its records then go into each side's {@link #file}. */
  public void beginRow() throws IOException {
    if (meta.rows() == 0) {
      cut = cuts.recorded(name.number());
      for (int side = 0; side < files.length; side++) {
        files[side].open(staging.resolve(name.number() + "." + side), settings.forms().get(side));
      }
    }
  }

  public DataFile file(int side) {
    return files[side];
  }

  /** Whether its rows are to be given to {@link #write}, and not one by one. */
  public boolean takesBatches() {
    return files.length == 1 && !settings.listed() && settings.forms().get(0).format().isColumnar();
  }

  /** Ends a row, and says whether that closed the block. */
  public boolean endRow(Slice id, long leaderIndex, long stamp, boolean pair) throws IOException {
    meta.add(id, leaderIndex, stamp, pair);
    boolean full =
        meta.rows() == settings.maxRows() || meta.rows() == cut || meta.idBytes() >= MAX_ID_BYTES;
    for (DataFile file : files) {
      full |= file.rowAdded() >= settings.maxBytes();
    }
    if (full) {
      closeBlock();
    }
    return full;
  }

  /**
   * Adds rows to blocks of one file of columns, whose metas do not list them. Returns the last row
   * that has closed a block, or -1.
   */
  public int write(Batch batch, long[] leaderIndices, long[] stamps) throws IOException {
    int closing = -1;
    for (int from = 0, to; from < batch.size; from = to) {
      beginRow();
      size = meta.rows() == 0 ? 0 : size;
      int most = cut > 0 ? cut : settings.maxRows();
      to =
          Math.min(
              batch.endAt(from, settings.maxBytes() - size),
              from + Math.min(batch.size, most - meta.rows()));
      size = files[0].write(batch.slice(from, to));
      meta.add(leaderIndices, stamps, from, to);
      if (meta.rows() == most || size >= settings.maxBytes()) {
        closeBlock();
        closing = to - 1;
      }
    }
    return closing;
  }

  /** The rows of the block in hand. */
  public int openRows() {
    return meta.rows();
  }

  /** Closes the block in hand, if it has any rows. */
  public void closeBlock() throws IOException {
    if (meta.rows() == 0) {
      return;
    }
    cuts.record(name.number(), meta.rows());
    List<Block.Data> written = new ArrayList<>();
    for (DataFile file : files) {
      written.add(file.finish());
    }
    Block block =
        new Block(
            name.partition(),
            name.number(),
            name.id(meta.startTime(), meta.endTime()),
            meta.rows(),
            meta.startTime(),
            meta.endTime(),
            List.copyOf(written));
    rows += meta.rows();
    Path metaFile = staging.resolve(name.meta());
    try (OutputStream out = storage.create(metaFile)) {
      meta.finish(name, rows).drainTo(out);
    }
    publisher.add(
        new BlockPublisher.Staged(block, Stream.of(files).map(DataFile::path).toList(), metaFile));
    name = new BlockName(name.dataset(), name.partition(), name.number() + 1);
  }

  /** Abandons the block in hand. */
  @Override
  public void close() throws IOException {
    for (DataFile file : files) {
      file.close();
    }
  }
}
