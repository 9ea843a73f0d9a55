package dev.tenon.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBytes;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Rows of one piece of a follower, on their way into a table. A batch has the rows that have a key:
 * that key, the stamp, and then the columns. For a row format those are a place and an extent as in
 * {@link RowKeys}, and last the bytes of any rows that cannot be fetched from where they lie.
 */
public final class FollowerPart {
  public final List<Batch> batches = new ArrayList<>();

  /** This count includes the rows whose key is null, which the batches lack. */
  public long rows;

  /** The size of the batches, which has been taken from the allowance. */
  public long bytes;

  long checksum;

  private final Allowance allowance;
  private final CRC32C crc = new CRC32C();
  private final Bytes room = new Bytes();

  public FollowerPart(Allowance allowance) {
    this.allowance = allowance;
  }

  /** The file has this number among the follower's, and its rows may be left in place or not. */
  void add(ReadBatch read, int file, boolean inPlace) throws IOException {
    Vector keys = read.key();
    Batch all =
        Batch.of(keys, Vector.of(read.stamps))
            .beside(read.views == null ? read.rows : places(read.size, read.views, file, inPlace));
    Batch kept =
        (keys.hasNulls() ? all.pick(KeyVectors.present(requireNonNull(keys.picks))) : all)
            .compact();
    long size;
    if (read.views != null && kept.columns.size() == 4) {
      // The extents have a checksum of each row.
      size = kept.bytes(0, kept.size);
      checksum = checksum * 31 + Arrays.hashCode(kept.column(3).longs());
    } else {
      size = BatchBytes.write(kept, room.clear());
      crc.reset();
      crc.update(room.array, 0, room.length);
      checksum = checksum * 31 + crc.getValue();
    }
    allowance.take(size);
    bytes += size;
    rows += read.size;
    batches.add(kept);
  }

  private Batch places(int count, ReadBatch.Views views, int file, boolean inPlace) {
    long[] places = new long[count];
    long[] extents = new long[count];
    Spans spans = views.rows;
    long[] offsets = views.offsets;
    long first = FilePlace.of(RowStore.original(file), 0);
    long signs = inPlace ? 0 : -1;
    for (int row = 0; inPlace && row < count; row++) {
      int length = spans.ends[row] - spans.starts[row];
      places[row] = first | offsets[row];
      extents[row] = RowExtent.of(spans.bytes, spans.starts[row], length, crc);
      signs |= offsets[row];
    }
    Batch found = Batch.of(Vector.of(places), Vector.of(extents));
    if (signs >= 0) {
      return found;
    }
    TextsBuilder held = new TextsBuilder();
    Slice view = new Slice();
    for (int row = 0; row < count; row++) {
      if (inPlace && offsets[row] >= 0) {
        held.addNull();
      } else {
        held.add(spans.view(row, view));
      }
    }
    return found.beside(Batch.of(held.finish()));
  }

  /** Forgets its rows, and gives their memory back. The checksum goes on. */
  void free() {
    batches.clear();
    allowance.giveBack(bytes);
    bytes = 0;
    rows = 0;
  }
}
