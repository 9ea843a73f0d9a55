package dev.tenon.records.tfrecord;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Column;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;

/** Between features and plain values, by TensorFlow's own classes. Not for hot paths. */
final class Examples {
  private Examples() {}

  /**
   * One value stands alone, any other number of them is a list. Bytes that are no text are a map.
   */
  static Map<String, Object> fields(Slice frame) throws InvalidProtocolBufferException {
    Map<String, Object> fields = new TreeMap<>();
    Example.parser()
        .parseFrom(
            frame.array,
            frame.offset + TfRecord.HEADER,
            frame.length - TfRecord.HEADER - TfRecord.FOOTER)
        .getFeatures()
        .getFeatureMap()
        .forEach(
            (name, feature) -> {
              List<?> values =
                  switch (feature.getKindCase()) {
                    case BYTES_LIST ->
                        feature.getBytesList().getValueList().stream()
                            .map(Examples::plain)
                            .toList();
                    case FLOAT_LIST -> feature.getFloatList().getValueList();
                    case INT64_LIST -> feature.getInt64List().getValueList();
                    case KIND_NOT_SET -> List.of();
                  };
              fields.put(name, values.size() == 1 ? values.get(0) : values);
            });
    return fields;
  }

  private static Object plain(ByteString bytes) {
    return bytes.isValidUtf8()
        ? bytes.toStringUtf8()
        : Map.of("base64", Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }

  /** A value of a type as a feature. No value is an empty list of that type. */
  static Feature feature(Column.Type type, @Nullable Object value) {
    Feature.Builder feature = Feature.newBuilder();
    List<?> values = value == null ? List.of() : List.of(value);
    switch (type) {
      case INT64 ->
          feature.getInt64ListBuilder().addAllValue(values.stream().map(Long.class::cast).toList());
      case FLOAT ->
          feature
              .getFloatListBuilder()
              .addAllValue(values.stream().map(Float.class::cast).toList());
      case BYTES, NONE ->
          feature
              .getBytesListBuilder()
              .addAllValue(
                  values.stream()
                      .map(
                          one ->
                              one instanceof ByteString bytes
                                  ? bytes
                                  : ByteString.copyFromUtf8(one.toString()))
                      .toList());
    }
    return feature.build();
  }
}
