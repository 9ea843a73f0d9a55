package dev.tenon.jobs.join.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.RangeChain;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.LongTable;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;

/**
 * The one reading that a streamed run gives the leader rows of each partition of its output. A
 * range is read from a guessed start, and {@link #guessesHold} says later whether all were right.
 */
public record LeaderPasses(Run run) {
  /** What one partition has read. The trace is of its last file. */
  public record Pass(ScanSummary summary, RangeReader.Trace trace) {}

  /** A second guess would give rows that follow those of a wrong one. */
  private static final class GuessedAgain extends IOException {
    private static final long serialVersionUID = 1;
  }

  /** Stores the ids of the follower's keys that a range has found. */
  public void storeWanted(int partition, BitSet wanted) throws IOException {
    long[] words = wanted.toLongArray();
    ByteBuffer bytes =
        ByteBuffer.allocate(words.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(words);
    new Scratch(run.storage(), run.scratch())
        .put(wantedName(partition), out -> out.write(bytes.array()));
  }

  /** Returns the ids that any range has found. */
  public BitSet wanted() throws IOException {
    BitSet all = new BitSet();
    for (int range : run.outputPartitions()) {
      byte[] bytes = new Scratch(run.storage(), run.scratch()).bytes(wantedName(range));
      all.or(BitSet.valueOf(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer()));
    }
    return all;
  }

  private static String wantedName(int partition) {
    return "wanted-" + partition;
  }

  /** Names the scratch file with the {@link #hashes} of a partition's keys. */
  public static String hashesName(int partition) {
    return "hashes-" + partition;
  }

  private Path file(int partition) {
    return run.folder().resolve("pass-" + partition + ".json");
  }

  /** The trace has no crossing if the rows that were given are not to be trusted. */
  public RangeReader.Trace read(
      int partition, Reading reading, BatchReader reader, IOConsumer<ReadBatch> taker)
      throws IOException {
    Manifest manifest = run.manifest();
    RangeReader.Trace trace =
        new RangeReader.Trace(new RangeReader.Crossing(0, 0, 0), List.of(), true);
    for (InputScan scan : manifest.leaderScans(partition)) {
      List<FileRange> ranges = scan.ranges(manifest.leader());
      for (int at = 0; at < ranges.size(); at++) {
        BatchReader.Piece piece = new BatchReader.Piece(scan.piece() + at, 0);
        boolean[] begun = {false};
        try {
          trace =
              new RangeReader(run.storage(), ranges.get(at), reading)
                  .read(
                      null,
                      rows -> {
                        if (begun[0]) {
                          throw new GuessedAgain();
                        }
                        begun[0] = true;
                        reader.read(rows, piece, BatchReader.Carry.VIEWS, taker);
                      });
        } catch (GuessedAgain e) {
          return RangeReader.Trace.UNREAD;
        }
      }
    }
    return trace;
  }

  /** Reads a partition's rows for their keys alone. */
  public void readKeys(int partition, IOConsumer<ReadBatch> taker) throws IOException {
    Input leader = run.manifest().plan().input(Side.LEADER);
    Shape shape = run.layout().leader();
    read(
        partition,
        new KeyReader(leader).reading(shape).with(Reading.Use.VALUES),
        new BatchReader(leader, shape, null, Batch.ROWS),
        taker);
  }

  /**
   * Returns how many rows of a file of columns pass the filter before the first that does not. It
   * reads only what the filter names.
   */
  public long passingRows(int partition) throws IOException {
    Reading reading =
        new KeyReader(run.manifest().plan().input(Side.LEADER))
            .reading(run.layout().leader())
            .forFilter();
    long[] count = {0};
    boolean[] all = {true};
    for (InputScan scan : run.manifest().leaderScans(partition)) {
      for (FileRange range : scan.ranges(run.manifest().leader())) {
        new RangeReader(run.storage(), range, reading)
            .read(
                null,
                rows -> {
                  BatchRows batches = rows.batches();
                  for (int[] chosen;
                      all[0] && batches != null && (chosen = batches.nextBatch()) != null; ) {
                    all[0] = chosen.length == batches.batch().size && !batches.hasFlaws();
                    count[0] += all[0] ? chosen.length : 0;
                  }
                });
      }
    }
    return count[0];
  }

  /** Names a row of a file that was read from its start. Any other gives the run up unnamed. */
  public String where(long origin) {
    int piece = FilePlace.file(origin);
    InputScan scan =
        run.manifest().scans().stream()
            .filter(one -> one.side() == Side.LEADER && piece < one.piece() + one.count())
            .findFirst()
            .orElseThrow();
    return run.manifest().leader().get(scan.first() + piece - scan.piece()).path()
        + ", row "
        + FilePlace.within(origin);
  }

  public void store(int partition, Pass pass) throws IOException {
    run.publish(pass, file(partition));
  }

  /** Whether each range has begun where the one before it ended. It follows the last partition. */
  public boolean guessesHold() throws IOException {
    RangeChain chain = new RangeChain();
    for (int range : run.manifest().ordered() ? run.outputPartitions() : List.<Integer>of()) {
      if (chain.pass(beginsFile(range), run.read(file(range), Pass.class).trace, false) != null) {
        return false;
      }
    }
    return true;
  }

  private boolean beginsFile(int partition) {
    return run.manifest().leaderScans(partition).stream().allMatch(InputScan::beginsFile);
  }

  /** Returns those of the partitions so far, with their rows' true numbers. */
  List<ScanSummary> summaries() throws IOException {
    List<ScanSummary> all = new ArrayList<>();
    long rowsBefore = 0;
    for (int partition : run.outputPartitions()) {
      Pass pass = run.storage().readJson(file(partition), Pass.class).orElse(null);
      if (pass == null) {
        return all;
      }
      rowsBefore = beginsFile(partition) ? 0 : rowsBefore;
      all.add(pass.summary.after(rowsBefore));
      rowsBefore += requireNonNull(pass.trace.read()).rows();
    }
    return all;
  }

  /** Returns eight bytes for each key, by which {@link #mayHave} knows it. */
  public static byte[] hashes(Vector keys) {
    Vector texts = KeyVectors.texts(keys);
    byte[] hashes = new byte[keys.size * Long.BYTES];
    Slice view = new Slice();
    for (int row = 0; row < keys.size; row++) {
      Bytes.LONG.set(hashes, row * Long.BYTES, BytesTable.longHash(texts.view(row, view)));
    }
    return hashes;
  }

  /** Returns false only if a partition has none of these keys, or was checked by an earlier job. */
  public boolean mayHave(int partition, List<Slice> keys) throws IOException {
    Path file = run.scratch().resolve(hashesName(partition));
    if (keys.isEmpty() || !run.storage().exists(file)) {
      return false;
    }
    LongTable sought = new LongTable(0);
    keys.forEach(key -> sought.add(BytesTable.longHash(key)));
    long[] some = new long[Batch.ROWS];
    try (InputStream in = run.storage().read(file)) {
      byte[] bytes = new byte[some.length * Long.BYTES];
      for (int count = some.length; count == some.length; ) {
        count = in.readNBytes(bytes, 0, bytes.length) / Long.BYTES;
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(some, 0, count);
        if (KeyVectors.present(sought.find(some, count)).length > 0) {
          return true;
        }
      }
    }
    return false;
  }
}
