package dev.tenon.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.KeySort;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.records.Composer;
import dev.tenon.records.Projection;
import dev.tenon.records.Shape;
import dev.tenon.records.Slice;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.DataFile;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Listing;
import dev.tenon.records.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Writes flat input as partition folders, named as Fedlearner's partitioner names them. */
public final class Partitioner {
  private static final long FILE_BYTES = 256L << 20;

  public enum Order {
    INPUT,
    KEY,
    TIME
  }

  /** The rows of each partition, and how many were skipped. */
  public record Result(List<Long> rows, long invalid) {}

  private final Storage storage;
  private final JoinSpec spec;
  private final Path out;
  private final Path scratch;

  /** The spec's leader is the input, and its joiner says whether rows need a time. */
  public Partitioner(Storage storage, JoinSpec spec) {
    this.storage = storage;
    this.spec = spec;
    out = Path.of(spec.out());
    scratch = out.resolve("_partitioning");
  }

  public Result run(Order order, long memory, Progress progress) throws IOException {
    List<InputFile> files = Listing.of(storage, spec.leader()).files();
    if (storage.exists(out)
        && !(storage.isFolder(out) && storage.list(out).stream().allMatch(scratch::equals))) {
      throw badInput("%s is not empty; choose another --out.", out);
    }
    Shape shape =
        new KeyReader(spec, Side.LEADER)
            .firstShape(storage, files)
            .orElse(new Shape(Format.TFRECORD, List.of()));
    storage.deleteTree(scratch);
    storage.createFolders(scratch);
    try {
      Path keyFile = scratch.resolve("keys");
      Indexer.Summary read =
          new Indexer(storage, spec, Side.LEADER, shape, false)
              .index(
                  new Indexer.Batch(0, files, spec.partitions(), Indexer.Share.ALL),
                  keyFile,
                  scratch.resolve("rows"),
                  progress);
      Payloads payloads =
          new Payloads(
              storage,
              Payloads.numbered(files),
              first -> scratch.resolve("rows"),
              UUID.randomUUID().toString());
      Slice header =
          new Composer(
                  shape.format(), new Projection(shape, shape.format(), name -> name), null, false)
              .header();
      Comparator<KeyRow> byKey = (one, other) -> one.key.order(other.key);
      List<Long> rows = new ArrayList<>();
      for (int partition = 0; partition < spec.partitions(); partition++) {
        Keys keys = Keys.of(storage, List.of(keyFile), partition);
        try (Folder folder =
            new Folder(
                storage.createFolder(out.resolve(BlockName.partitionFolder(partition))),
                header,
                payloads)) {
          if (order == Order.INPUT) {
            for (KeyCursor cursor = keys.open(); cursor.next(); ) {
              folder.add(cursor.row);
            }
          } else {
            KeySort.sort(
                keys,
                order == Order.KEY
                    ? byKey
                    : Comparator.<KeyRow>comparingLong(row -> row.micros).thenComparing(byKey),
                memory,
                scratch,
                folder::add);
          }
          folder.finishFile();
        }
        rows.add(keys.rows());
      }
      payloads.checkUnchanged();
      for (int partition = 0; partition < spec.partitions(); partition++) {
        storage.publish(
            "",
            scratch,
            out.resolve(BlockName.partitionFolder(partition)).resolve("_SUCCESS.00000000"));
      }
      return new Result(rows, read.invalid());
    } catch (InternalError e) {
      throw storage.blame(e, files);
    } finally {
      storage.deleteTree(scratch);
    }
  }

  /**
   * One partition's files. Each is named for its number and the rows of the partition that it
   * holds.
   */
  private final class Folder implements Closeable {
    private final Path path;
    private final Slice header;
    private final Payloads payloads;
    private final DataFile file = new DataFile(storage, spec.compression());
    private final Path staged = scratch.resolve("file");
    private int number;
    private long first;
    private long rows;

    Folder(Path path, Slice header, Payloads payloads) {
      this.path = path;
      this.header = header;
      this.payloads = payloads;
    }

    void add(KeyRow row) throws IOException {
      if (rows++ == first) {
        file.open(staged);
        file.buffer.put(header);
      }
      payloads.copy(row, file.buffer);
      if (header.length > 0) {
        file.buffer.put('\r').put('\n');
      }
      if (file.rowAdded() >= FILE_BYTES) {
        finishFile();
      }
    }

    void finishFile() throws IOException {
      if (rows == first) {
        return;
      }
      file.finish();
      storage.force(staged);
      storage.publish(
          staged,
          path.resolve(
              String.format(Locale.ROOT, "0000.%08d.%010d-%010d.rd", number++, first, rows - 1)));
      storage.delete(staged);
      first = rows;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
