package dev.tenon.records;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.api.Json;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;

/** Between features and plain values, by TensorFlow's own classes. Not for hot paths. */
public final class Examples {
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

  /** A field as a CSV cell: blank for no value, JSON for a list or for bytes that are no text. */
  public static String cell(@Nullable Object field) {
    if (field == null || (field instanceof List<?> list && list.isEmpty())) {
      return "";
    }
    return field instanceof String || field instanceof Number
        ? field.toString()
        : Json.of(field).toString();
  }

  /** A text as a feature of a type that it fits. A blank is a list with no value. */
  static Feature feature(Column.Type type, Slice text) {
    String number = type == Column.Type.BYTES ? "" : text.toString().strip();
    Feature.Builder feature = Feature.newBuilder();
    switch (type) {
      case INT64 ->
          feature
              .getInt64ListBuilder()
              .addAllValue(number.isEmpty() ? List.of() : List.of(Long.parseLong(number)));
      case FLOAT ->
          feature
              .getFloatListBuilder()
              .addAllValue(number.isEmpty() ? List.of() : List.of(Float.parseFloat(number)));
      case BYTES, NONE ->
          feature
              .getBytesListBuilder()
              .addAllValue(
                  text.length == 0
                      ? List.of()
                      : List.of(ByteString.copyFrom(text.array, text.offset, text.length)));
    }
    return feature.build();
  }
}
