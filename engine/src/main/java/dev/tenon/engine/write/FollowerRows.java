package dev.tenon.engine.write;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.parquet.RowPacker;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.Arrays;

/** The follower's part of some records: as columns, or as bytes that are held or are fetched. */
abstract sealed class FollowerRows {
  /** By record, a number that is negative if it has no follower row. */
  final int[] partners;

  private FollowerRows(int[] partners) {
    this.partners = partners;
  }

  /** Returns the row of a pair, until the next call. Records are best asked for in order. */
  abstract Slice row(int record) throws IOException;

  /** Returns the size of the pairs' rows. */
  abstract long bytes();

  /** Rows of a file of columns. */
  static final class Columns extends FollowerRows {
    final Batch rows;
    private final Bytes room = new Bytes();

    Columns(int[] partners, Batch rows) {
      super(partners);
      this.rows = rows;
    }

    @Override
    Slice row(int record) {
      RowPacker.pack(rows, record, room.clear());
      return room;
    }

    @Override
    long bytes() {
      int[] pairs = KeyVectors.present(partners);
      return rows.pick(pairs).bytes(0, pairs.length);
    }
  }

  /** A row with a negative place is the held text of that number's complement. */
  static final class Placed extends FollowerRows {

    private final long[] places;
    private final long[] extents;
    private final Texts held;
    private final RowStore store;
    private final Bytes room = new Bytes(1024);
    private final Slice view = new Slice();
    private int fetchedTo;

    Placed(int[] partners, long[] places, long[] extents, Texts held, RowStore store) {
      super(partners);
      this.places = places;
      this.extents = extents;
      this.held = held;
      this.store = store;
    }

    @Override
    Slice row(int record) throws IOException {
      if (places[record] < 0) {
        return held.view((int) ~places[record], view);
      }
      if (record >= fetchedTo) {
        fetchedTo = Math.min(partners.length, record + RowStore.TOGETHER);
        store.prefetch(places, extents, record, fetchedTo);
      }
      return store.row(places[record], extents[record], room);
    }

    @Override
    long bytes() {
      return Arrays.stream(extents).map(extent -> (int) extent).sum();
    }
  }
}
