package dev.tenon.peer;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.rows.Times;
import dev.tenon.peer.proto.LiteExampleIds;
import dev.tenon.peer.proto.PackedLiteExampleIds;
import dev.tenon.peer.psi.Ranks;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.Int64List;

/**
 * A batch of the leader's keys and times on the wire. Nothing else of a row is ever put into one.
 */
final class KeyBatch {
  private static final String IDS = "example_id";
  private static final String TIMES = "event_time";
  private static final int SENT_ROWS = 1 << 16;
  private static final int SENT_BYTES = 2 << 20;
  private static final long MAX_MICROS = Long.MAX_VALUE / 2;

  private final InputOptions options;
  private final boolean sorted;

  /** Whether ranks stand for the keys. A row with none is then a negative, and has no time. */
  private final boolean ranked;

  private final PackedLiteExampleIds packed;
  private final BytesList ids;
  private final Int64List stamps;
  private final long[] micros;
  private final int[] nanos;

  /** Takes a batch off a cursor that stands just before the index. */
  static PackedLiteExampleIds.Builder pack(KeyCursor cursor, int partition, long first)
      throws IOException {
    BytesList.Builder ids = BytesList.newBuilder();
    Int64List.Builder stamps = Int64List.newBuilder();
    PackedLiteExampleIds.Builder packed =
        PackedLiteExampleIds.newBuilder().setPartitionId(partition).setBeginIndex(first);
    boolean stamped = false;
    boolean fine = false;
    for (int bytes = 0;
        ids.getValueCount() < SENT_ROWS && bytes < SENT_BYTES && cursor.next();
        bytes += cursor.key().length) {
      Slice key = cursor.key();
      ids.addValue(ByteString.copyFrom(key.array, key.offset, key.length));
      long stamp = cursor.rows().stamps[cursor.row()];
      stamps.addValue(stamp);
      stamped |= stamp != Times.NONE;
      if (cursor.micros() != Times.NONE) {
        int nanos = cursor.rows().times.nanos(cursor.row());
        packed.addMicros(cursor.micros()).addNanos(nanos);
        fine |= nanos != 0;
      }
    }
    if (!fine) {
      packed.clearNanos();
    }
    Features.Builder columns =
        Features.newBuilder().putFeature(IDS, Feature.newBuilder().setBytesList(ids).build());
    if (stamped) {
      columns.putFeature(TIMES, Feature.newBuilder().setInt64List(stamps).build());
    }
    return packed
        .setExampleIdNum(ids.getValueCount())
        .setSeredLiteExampleIds(
            LiteExampleIds.newBuilder()
                .setPartitionId(partition)
                .setBeginIndex(first)
                .setFeatures(columns.build().toByteString())
                .build()
                .toByteString());
  }

  /** Checks all of a batch that has come, so that a bad one writes nothing. */
  KeyBatch(JoinPlan plan, boolean ranked, PackedLiteExampleIds packed) {
    options = plan.options(Side.LEADER);
    sorted = plan.rule().joiner() == Rule.Joiner.SORT_RUN;
    this.packed = packed;
    this.ranked = ranked;
    Features columns;
    try {
      LiteExampleIds inner = LiteExampleIds.parseFrom(packed.getSeredLiteExampleIds());
      need(
          packed.getExampleIdNum() == 0
              || (inner.getPartitionId() == packed.getPartitionId()
                  && inner.getBeginIndex() == packed.getBeginIndex()),
          "names two places");
      columns = Features.parseFrom(inner.getFeatures());
    } catch (InvalidProtocolBufferException e) {
      throw CallAnswers.invalid("a batch of keys cannot be parsed");
    }
    ids = columns.getFeatureOrDefault(IDS, Feature.getDefaultInstance()).getBytesList();
    need(rows() == packed.getExampleIdNum(), "has another count than it says");
    // Fedlearner leaves a missing time out, which shifts the rest. Such a column says nothing.
    Int64List times =
        columns.getFeatureOrDefault(TIMES, Feature.getDefaultInstance()).getInt64List();
    stamps = times.getValueCount() == rows() && !sorted ? times : Int64List.getDefaultInstance();
    micros = new long[plan.rule().timed() || plan.bounds() != null ? rows() : 0];
    nanos = new int[micros.length];
    readTimes();
    need(
        !packed.hasWatermark() || packed.getWatermark() < MAX_MICROS,
        "has a watermark out of range");
    Bytes key = new Bytes();
    // A row whose key is null crosses with an empty one, since the indices leave no gaps.
    for (ByteString id : ids.getValueList()) {
      need(
          id.isEmpty()
              || (ranked
                  ? id.size() == Ranks.BYTES
                  : (options.keys().size() == 1 && options.key().size() == 1)
                      || wellFormed(key.clear().put(id))),
          "has a key of the wrong form");
    }
  }

  private void readTimes() {
    boolean given =
        packed.getMicrosCount() == IntStream.range(0, rows()).filter(this::hasTime).count();
    need(
        micros.length == 0 || given || stamps.getValueCount() == rows(),
        "lacks a time that the joiner needs");
    Times times = new Times(options.zone(), null);
    Bytes digits = new Bytes();
    for (int row = 0, timed = 0; row < micros.length; row++) {
      if (!hasTime(row)) {
        micros[row] = Times.NONE;
        continue;
      }
      need(
          given || times.read(digits.clear().putDecimal(stamps.getValue(row))),
          "has a time of no known form");
      nanos[row] =
          !given ? times.nanos : timed < packed.getNanosCount() ? packed.getNanos(timed) : 0;
      need(nanos[row] >= 0 && nanos[row] <= Moments.MAX_NANOS, "has a time out of range");
      micros[row] = given ? packed.getMicros(timed++) : times.micros;
      need(micros[row] > -MAX_MICROS && micros[row] < MAX_MICROS, "has a time out of range");
    }
  }

  private boolean hasTime(int row) {
    return !ranked || !ids.getValue(row).isEmpty();
  }

  private boolean wellFormed(Slice key) {
    List<List<String>> keys = options.keys();
    if (!KeyParts.holds(key, keys.size())) {
      return false;
    }
    List<Slice> each = KeyParts.split(key, keys.size());
    return each.stream().anyMatch(one -> one.length > 0)
        && IntStream.range(0, keys.size())
            .allMatch(
                at ->
                    each.get(at).length == 0 || KeyParts.holds(each.get(at), keys.get(at).size()));
  }

  private static void need(boolean holds, String otherwise) {
    if (!holds) {
      throw CallAnswers.invalid("a batch of keys " + otherwise);
    }
  }

  int rows() {
    return ids.getValueCount();
  }

  long watermark() {
    return packed.hasWatermark() ? packed.getWatermark() : Long.MIN_VALUE;
  }

  TimeSpan times() {
    LongSummaryStatistics all =
        LongStream.of(micros).filter(time -> time != Times.NONE).summaryStatistics();
    return new TimeSpan(all.getMin(), all.getMax());
  }

  String lastKey() {
    return !sorted
        ? ""
        : HexFormat.of()
            .formatHex(
                ids.getValueList().stream()
                    .reduce(ByteString.EMPTY, (earlier, id) -> id.isEmpty() ? earlier : id)
                    .toByteArray());
  }

  void write(KeyWriter keys) throws IOException {
    TextsBuilder texts = new TextsBuilder();
    Bytes key = new Bytes();
    ids.getValueList().forEach(id -> texts.addKey(key.clear().put(id)));
    RowKeys rows = RowKeys.of(texts.finish());
    keys.add(
        0,
        rows.withIndices(LongStream.range(0, rows()).toArray())
            .withOrigins(
                LongStream.rangeClosed(1, rows())
                    .map(row -> packed.getBeginIndex() + row)
                    .toArray())
            .withTimes(
                micros.length == 0
                    ? rows.times
                    : new Moments(
                        micros,
                        IntStream.of(nanos).allMatch(part -> part == 0)
                            ? null
                            : IntStream.of(nanos).asLongStream().toArray()),
                stamps.getValueCount() == 0
                    ? rows.stamps
                    : IntStream.range(0, rows()).mapToLong(stamps::getValue).toArray()));
  }
}
