package dev.tenon.formats.tfrecord;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Slice;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.SequenceExample;

/** Between features and plain values, by TensorFlow's own classes. Not for hot paths. */
final class Examples {
  private Examples() {}

  /** A {@code tf.Example} is a {@code tf.SequenceExample} with no feature lists. */
  static SequenceExample parse(Slice frame) throws InvalidProtocolBufferException {
    return SequenceExample.parser()
        .parseFrom(
            frame.array,
            frame.offset + TfRecord.HEADER,
            frame.length - TfRecord.HEADER - TfRecord.FOOTER);
  }

  /**
   * One value stands alone, and any other number of them is a list. A feature list is a list of
   * lists.
   */
  static Map<String, @Nullable Object> fields(Slice frame) throws InvalidProtocolBufferException {
    SequenceExample example = parse(frame);
    Map<String, @Nullable Object> fields = new TreeMap<>();
    example
        .getContext()
        .getFeatureMap()
        .forEach(
            (name, feature) -> {
              List<?> values = values(feature);
              fields.put(name, values.size() == 1 ? values.get(0) : values);
            });
    example
        .getFeatureLists()
        .getFeatureListMap()
        .forEach(
            (name, steps) ->
                fields.put(
                    fields.containsKey(name) ? name + "[]" : name,
                    steps.getFeatureList().stream().map(Examples::values).toList()));
    return fields;
  }

  private static List<?> values(Feature feature) {
    return switch (feature.getKindCase()) {
      case BYTES_LIST ->
          feature.getBytesList().getValueList().stream()
              .<Object>map(bytes -> bytes.isValidUtf8() ? bytes.toStringUtf8() : bytes)
              .toList();
      case FLOAT_LIST -> feature.getFloatList().getValueList();
      case INT64_LIST -> feature.getInt64List().getValueList();
      case KIND_NOT_SET -> List.of();
    };
  }

  /**
   * Which of a feature's three lists holds a column's values: {@code INT64}, {@code FLOAT} or
   * {@code TEXT}.
   */
  static Column.Type kind(Column column) {
    Column.Type type = column.type();
    if (type == Column.Type.LIST) {
      return kind(column.fields().get(0));
    }
    if (type.isInteger()
        || type == Column.Type.BOOLEAN
        || (type == Column.Type.DECIMAL && column.scale() == 0)) {
      return Column.Type.INT64;
    }
    return type.isFloating() || type == Column.Type.DECIMAL ? Column.Type.FLOAT : Column.Type.TEXT;
  }

  /** No value is an empty list of the column's kind. */
  static Feature feature(Column column, @Nullable Object value) {
    Feature.Builder feature = Feature.newBuilder();
    List<?> values =
        value == null ? List.of() : value instanceof List<?> list ? list : List.of(value);
    switch (kind(column)) {
      case INT64 ->
          feature
              .getInt64ListBuilder()
              .addAllValue(values.stream().map(one -> number(column, one).longValue()).toList());
      case FLOAT ->
          feature
              .getFloatListBuilder()
              .addAllValue(values.stream().map(one -> number(column, one).floatValue()).toList());
      default ->
          feature
              .getBytesListBuilder()
              .addAllValue(
                  values.stream()
                      .map(
                          one ->
                              one instanceof ByteString bytes
                                  ? bytes
                                  : ByteString.copyFromUtf8(Values.text(one)))
                      .toList());
    }
    return feature.build();
  }

  private static Number number(Column column, Object value) {
    Number number = Cast.number(value);
    if (number == null) {
      throw new Cast.Misfit(column, value);
    }
    return number;
  }
}
