package dev.tenon.engine.index;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBuilder;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Store;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch of rows as they are matched, and as they pass through scratch files. */
public final class Keyed {
  private static final int OWN_COLUMNS = 4;

  /** As {@link KeyVectors} describes it. */
  public final Vector key;

  public final Moments times;

  /** Each row's file and its number there, which rise in the order of the input. */
  public final long[] origins;

  public final Batch values;
  public final int size;

  /** Gives batches in their order, and then null. */
  public interface Cursor {
    @Nullable Keyed next() throws IOException;
  }

  public Keyed(Vector key, Moments times, long[] origins, Batch values) {
    this.key = key;
    this.times = times;
    this.origins = origins;
    this.values = values;
    size = origins.length;
  }

  public Keyed(Vector key, Moments times, long[] origins) {
    this(key, times, origins, new Batch(List.of(), origins.length));
  }

  /** Takes back what {@link #toBatch} gave. */
  public static Keyed of(Batch batch) {
    return new Keyed(
        batch.column(0),
        Moments.of(batch.only(1, 3)),
        batch.column(3).longs(),
        batch.only(OWN_COLUMNS, batch.columns.size()));
  }

  public Batch toBatch() {
    return Batch.of(key)
        .beside(times.toBatch())
        .beside(Batch.of(Vector.of(origins)))
        .beside(values);
  }

  public Keyed pick(int[] rows) {
    return new Keyed(
        key.pick(rows), times.pick(rows), Vector.of(origins).pick(rows).longs(), values.pick(rows));
  }

  public Keyed slice(int from, int to) {
    return to - from == size ? this : of(toBatch().slice(from, to));
  }

  public Keyed with(Batch others) {
    return new Keyed(key, times, origins, others);
  }

  public Keyed withKey(Vector other) {
    return new Keyed(other, times, origins, values);
  }

  /** A null key matches nothing. */
  public Keyed withoutNullKeys() {
    return key.hasNulls() ? pick(KeyVectors.present(requireNonNull(key.picks))) : this;
  }

  /** There is at least one part. */
  public static Keyed concat(List<Keyed> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int rows = 0;
    for (Keyed part : parts) {
      rows += part.size;
    }
    Builder all = new Builder(rows);
    parts.forEach(all::add);
    return all.finish();
  }

  /** As {@link BatchBuilder}. All keys become texts if those of any part are. */
  private static final class Builder {
    private final int expected;
    private final BatchBuilder rest;
    private BatchBuilder keys;
    private @Nullable Store kind;

    Builder(int expected) {
      this.expected = expected;
      rest = new BatchBuilder(expected);
      keys = new BatchBuilder(expected);
    }

    void add(Keyed part) {
      if (kind instanceof Numbers && part.key.store instanceof Texts) {
        Vector before = KeyVectors.texts(keys.finish().column(0));
        keys = new BatchBuilder(expected);
        keys.add(Batch.of(before));
      }
      Vector key = kind instanceof Texts ? KeyVectors.texts(part.key) : part.key;
      kind = key.store;
      keys.add(Batch.of(key));
      Batch all = part.toBatch();
      rest.add(all.only(1, all.columns.size()));
    }

    Keyed finish() {
      return of(keys.finish().beside(rest.finish()));
    }
  }
}
