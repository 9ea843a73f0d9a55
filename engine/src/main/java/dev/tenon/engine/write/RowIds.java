package dev.tenon.engine.write;

import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;

/** Gives each of a partition's leader rows the id by which metas list it. */
public final class RowIds {
  private final int keys;
  private final int partition;
  private final boolean withholds;
  private final Slice view = new Slice();

  public RowIds(JoinPlan plan, int partition) {
    keys = plan.rule().keys();
    withholds = plan.link().isPrivate();
    this.partition = partition;
  }

  /**
   * In a private join, a negative whose key is not shared crosses with no key and no time. This
   * stands for its key.
   */
  public static String withheld(int partition, long index) {
    return "withheld-" + partition + "-" + index;
  }

  /** Valid until the next call. */
  public Slice of(Slice key, long index) {
    return withholds && key.length == 0
        ? Bytes.of(withheld(partition, index))
        : KeyParts.first(key, keys, view);
  }

  /** Returns the ids of some rows, which have these keys as texts and these indices. */
  Spans of(Vector texts, long[] indices) throws IOException {
    Slice key = new Slice();
    return keys == 1 && !withholds
        ? Spans.of(texts, 0, texts.size)
        : Spans.gather(texts.size, row -> of(texts.view(row, key), indices[row]));
  }
}
