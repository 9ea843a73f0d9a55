package dev.tenon.formats.batch;

import static java.util.Objects.requireNonNull;

import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts batches of the same types one after another. It copies their values at once, so that a large
 * table is never held twice.
 */
public final class BatchBuilder {
  private final List<Builder> columns = new ArrayList<>();
  private final boolean narrowing;
  private int expected;
  private int size;

  /** It makes room for so many rows, and grows if more come. */
  public BatchBuilder(int expected) {
    this(expected, false);
  }

  private BatchBuilder(int expected, boolean narrowing) {
    this.expected = expected;
    this.narrowing = narrowing;
  }

  /**
   * For a table from which rows are picked. Its numbers take half the room where all fit in ints.
   */
  public static BatchBuilder ofTable(int expected) {
    return new BatchBuilder(expected, true);
  }

  public void add(Batch batch) {
    size = Math.addExact(size, batch.size);
    for (int at = 0; at < batch.columns.size(); at++) {
      if (at == columns.size()) {
        columns.add(new Builder());
      }
      columns.get(at).add(batch.column(at));
    }
  }

  /** Returns the rows of at least one batch. The builder must not be used after this. */
  public Batch finish() {
    List<Vector> all = new ArrayList<>();
    for (Builder column : columns) {
      all.add(column.finish());
    }
    return new Batch(all, size);
  }

  /** Returns what all rows will need of something, if the rows so far need this much. */
  private int room(long needed) {
    // A little is added where the rows differ, or the last ones would often make it grow once more.
    long likely = size > expected ? needed * 3 / 2 : needed * expected / Math.max(1, size);
    long slack = size >= expected || needed == size ? 0 : likely / 32;
    return Math.toIntExact(Math.max(needed, Math.min(likely + slack, Integer.MAX_VALUE - 8)));
  }

  private final class Builder {
    private final NumbersBuilder numbers = new NumbersBuilder(narrowing);
    private byte[] bytes = {};
    private int[] starts = {0};
    private @Nullable BatchBuilder fields;
    private @Nullable Store kind;
    private int entries;

    /** They are null as long as the rows are the entries. */
    private int @Nullable [] picks;

    private int rows;

    // The dictionaries of the parts mostly repeat each other, so their texts are taken once.
    private final BytesTable known = new BytesTable(0, 0);
    private int[] entryOfKnown = {};

    void add(Vector part) {
      Vector own = part.compact();
      kind = own.store;
      if (own.store instanceof Texts texts && own.hasDictionary()) {
        addPicks(new Vector(texts, addDistinct(texts)).pick(requireNonNull(own.picks)), 0);
        return;
      }
      addPicks(own, entries);
      if (own.store instanceof Numbers more) {
        numbers.add(more, room((long) entries + more.size));
        entries += more.size;
      } else if (own.store instanceof Texts more) {
        addTexts(more, 0, more.size);
      } else if (own.store instanceof Nested more) {
        addNested(more);
      }
    }

    private void addPicks(Vector part, int base) {
      if (picks != null || part.picks != null) {
        int[] all = picks == null ? Vector.range(0, rows) : picks;
        all =
            all.length < rows + part.size ? Arrays.copyOf(all, room((long) rows + part.size)) : all;
        for (int at = 0; at < part.size; at++) {
          all[rows + at] = (base + part.entry(at)) | (part.entry(at) >> 31);
        }
        picks = all;
      }
      rows += part.size;
    }

    private int[] addDistinct(Texts texts) {
      int[] taken = new int[texts.size];
      Slice view = new Slice();
      for (int at = 0; at < texts.size; at++) {
        int count = known.size();
        int id = known.add(texts.view(at, view));
        if (id == count) {
          entryOfKnown =
              id < entryOfKnown.length ? entryOfKnown : Arrays.copyOf(entryOfKnown, 2 * id + 16);
          entryOfKnown[id] = entries;
          starts = entries + 1 < starts.length ? starts : Arrays.copyOf(starts, 2 * entries + 16);
          int end = starts[entries] + Texts.HEAD + view.length;
          bytes = end <= bytes.length ? bytes : Arrays.copyOf(bytes, Math.addExact(end, end / 2));
          addTexts(texts, at, at + 1);
        }
        taken[at] = entryOfKnown[id];
      }
      return taken;
    }

    private void addTexts(Texts texts, int from, int to) {
      int length = texts.starts[to] - texts.starts[from];
      long end = (long) starts[entries] + length;
      bytes = bytes.length < end ? Arrays.copyOf(bytes, room(end)) : bytes;
      System.arraycopy(texts.bytes, texts.starts[from], bytes, starts[entries], length);
      addStarts(texts.starts, from, to);
    }

    private void addStarts(int[] more, int from, int to) {
      starts =
          starts.length <= entries + to - from
              ? Arrays.copyOf(starts, room(entries + 1L + to - from))
              : starts;
      int shift = starts[entries] - more[from];
      for (int at = from + 1; at <= to; at++) {
        starts[entries + at - from] = more[at] + shift;
      }
      entries += to - from;
    }

    private void addNested(Nested more) {
      BatchBuilder inner = fields == null ? new BatchBuilder(0, narrowing) : fields;
      fields = inner;
      if (inner.expected < inner.size + more.fields.size) {
        inner.expected = room((long) inner.size + more.fields.size);
      }
      inner.add(more.fields);
      if (more.starts == null) {
        entries += more.size;
      } else {
        addStarts(more.starts, 0, more.size);
      }
    }

    Vector finish() {
      Store store =
          kind instanceof Nested nested
              ? new Nested(
                  nested.starts == null ? null : starts, requireNonNull(fields).finish(), entries)
              : kind instanceof Texts ? new Texts(bytes, starts, entries) : numbers.finish();
      return new Vector(
          store, picks == null || picks.length == rows ? picks : Arrays.copyOf(picks, rows));
    }
  }
}
