package dev.tenon.engine.keys;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a joiner knows of some rows of one side. */
public final class RowKeys {
  private static final Texts NO_TEXTS = new Texts(new byte[0], new int[1], 0);

  /** Each key is null, or a text that is not empty. */
  public final Vector keys;

  /** The few other values that some options need, as {@link KeyParts}. Mostly there are none. */
  public final @Nullable Vector tags;

  public final Moments times;

  /** Each row's place in its partition. */
  public final long[] indices;

  /** Each row's input file and its number there, as a {@link FilePlace}. */
  public final long[] origins;

  /** The file that holds each row's bytes and their offset, as a {@link FilePlace}. */
  public final long[] places;

  /** Each is a {@link RowExtent}. */
  public final long[] extents;

  /** As {@link Times#stamp}. */
  public final long[] stamps;

  public final int size;

  /** The batch begins with the columns of {@link #numbers}. */
  public RowKeys(Vector keys, @Nullable Vector tags, Moments times, long[] origins, Batch numbers) {
    this.keys = keys;
    this.tags = tags == null || tags.store.size == 0 ? null : tags;
    this.times = times;
    this.origins = origins;
    indices = numbers.column(0).longs();
    places = numbers.column(1).longs();
    extents = numbers.column(2).longs();
    stamps = numbers.column(3).longs();
    size = origins.length;
  }

  /** Returns rows that have these keys and no times, and 0 for each of their other numbers. */
  public static RowKeys of(Vector keys) {
    long[] zeros = new long[keys.size];
    long[] none = new long[keys.size];
    Arrays.fill(none, Times.NONE);
    return new RowKeys(
        keys, null, new Moments(none, null), zeros, numbers(zeros, zeros, zeros, none));
  }

  /** Returns one such row. */
  public static RowKeys of(Slice key) {
    return of(text(key));
  }

  /** Returns a column of one row, which is null if the text is empty. */
  public static Vector text(Slice text) {
    TextsBuilder one = new TextsBuilder(1, text.length);
    one.addKey(text);
    return one.finish();
  }

  public static Vector nulls(int rows) {
    return new Vector(NO_TEXTS, KeyVectors.nulls(rows).picks);
  }

  /** Takes back what {@link #toKeyed} gave. */
  static RowKeys of(Keyed rows) {
    return new RowKeys(rows.key, rows.values.column(4), rows.times, rows.origins, rows.values);
  }

  Keyed toKeyed() {
    return new Keyed(
        keys, times, origins, numbers().beside(Batch.of(tags == null ? nulls(size) : tags)));
  }

  public static Batch numbers(long[] indices, long[] places, long[] extents, long[] stamps) {
    return Batch.of(Vector.of(indices), Vector.of(places), Vector.of(extents), Vector.of(stamps));
  }

  private Batch numbers() {
    return numbers(indices, places, extents, stamps);
  }

  /** Points a slice at a row's tags, which may be empty. */
  public Slice tags(int row, Slice view) {
    view.length = 0;
    return tags == null ? view : tags.view(row, view);
  }

  public RowKeys pick(int[] rows) {
    return of(toKeyed().pick(rows));
  }

  public RowKeys slice(int from, int to) {
    return to - from == size ? this : pick(Vector.range(from, to));
  }

  public RowKeys filter(IntPredicate wanted) {
    int[] rows = IntStream.range(0, size).filter(wanted).toArray();
    return rows.length == size ? this : pick(rows);
  }

  /** Returns how many rows lie before an index. */
  public int rowsBefore(long index) {
    int found = Arrays.binarySearch(indices, index);
    return found < 0 ? ~found : found;
  }

  public RowKeys withKeys(Vector others, @Nullable Vector otherTags) {
    return new RowKeys(others, otherTags, times, origins, numbers());
  }

  public RowKeys withTimes(Moments others, long[] otherStamps) {
    return new RowKeys(keys, tags, others, origins, numbers(indices, places, extents, otherStamps));
  }

  public RowKeys withIndices(long... others) {
    return new RowKeys(keys, tags, times, origins, numbers(others, places, extents, stamps));
  }

  public RowKeys withOrigins(long... others) {
    return new RowKeys(keys, tags, times, others, numbers());
  }

  public RowKeys withPlaces(long... others) {
    return new RowKeys(keys, tags, times, origins, numbers(indices, others, extents, stamps));
  }

  public RowKeys withExtents(long... others) {
    return new RowKeys(keys, tags, times, origins, numbers(indices, places, others, stamps));
  }
}
