package dev.tenon.formats.block;

import dev.tenon.api.Block;
import dev.tenon.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Cuts one partition's rows into blocks, and hands each to the publisher. */
public final class BlockWriter implements Closeable {

  private final Storage storage;
  private final Path staging;
  private final Settings settings;
  private final BlockPublisher publisher;
  private final DataFile[] files;
  private final MetaText meta;
  private final Cuts cuts;

  /** The block in hand ends at so many rows. */
  private int mostRows;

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

  /** Whether its metas list their rows, and so need their ids. */
  public boolean lists() {
    return settings.listed();
  }

  /**
   * Adds some records, which are given for each side's file. It returns the last one that has
   * closed a block, or -1.
   */
  public int write(MetaRows rows, Composed... sides) throws IOException {
    int closing = -1;
    for (int from = 0, to; from < sides[0].size; from = to) {
      if (meta.rows() == 0) {
        openBlock();
      }
      to = from + Math.min(sides[0].size - from, mostRows - meta.rows());
      for (int side = 0; side < files.length; side++) {
        to = Math.min(to, files[side].endAt(sides[side], from, settings.maxBytes()));
      }
      to = meta.add(rows, from, to);
      boolean full = meta.rows() == mostRows || meta.isFull();
      for (int side = 0; side < files.length; side++) {
        files[side].write(sides[side], from, to);
        full |= files[side].size() >= settings.maxBytes();
      }
      if (full) {
        closeBlock();
        closing = to - 1;
      }
    }
    return closing;
  }

  private void openBlock() throws IOException {
    int recorded = cuts.recorded(name.number());
    mostRows = recorded > 0 ? Math.min(recorded, settings.maxRows()) : settings.maxRows();
    for (int side = 0; side < files.length; side++) {
      files[side].open(staging.resolve(name.number() + "." + side), settings.forms().get(side));
    }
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
