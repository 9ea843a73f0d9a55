package dev.tenon.formats.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Between one line and its {@link Values}. Numbers keep their digits. */
final class JsonLine {
  private static final int MAX_DEPTH = 64;

  /** Python writes NaN and Infinity without quotes. */
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Rows.MAX_ROW_BYTES)
                  .maxNestingDepth(MAX_DEPTH)
                  .build())
          .build();

  private JsonLine() {}

  static Map<String, @Nullable Object> parse(Slice line) throws IOException {
    try (JsonParser in = FACTORY.createParser(line.array, line.offset, line.length)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new JsonParseException(in, "It does not start with {");
      }
      Map<String, @Nullable Object> fields = object(in);
      if (in.nextToken() != null) {
        throw new JsonParseException(in, "More follows the object");
      }
      return fields;
    }
  }

  private static Map<String, @Nullable Object> object(JsonParser in) throws IOException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      fields.put(name, value(in, in.nextToken()));
    }
    return fields;
  }

  private static @Nullable Object value(JsonParser in, JsonToken token) throws IOException {
    return switch (token) {
      case START_OBJECT -> object(in);
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (JsonToken next = in.nextToken(); next != JsonToken.END_ARRAY; next = in.nextToken()) {
          items.add(value(in, next));
        }
        yield items;
      }
      case VALUE_STRING -> text(in);
      case VALUE_NUMBER_INT ->
          in.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? in.getDecimalValue()
              : (Object) in.getLongValue();
      case VALUE_NUMBER_FLOAT -> requireNonNullElse(Numeral.of(in.getText()), in.getText());
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      default -> null;
    };
  }

  /** No other format could hold half a character, which would turn into a question mark. */
  private static String text(JsonParser in) throws IOException {
    String text = in.getText();
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))
          && !Character.isSupplementaryCodePoint(text.codePointAt(at++))) {
        throw new JsonParseException(in, "A text has half of a surrogate pair");
      }
    }
    return text;
  }

  /** Appends a member of an object, and a comma. */
  static void putMember(String name, @Nullable Object value, Bytes out) {
    out.put(Values.json(name).getBytes(UTF_8))
        .put(':')
        .put(Values.jsonWithNan(value).getBytes(UTF_8))
        .put(',');
  }

  /** Ends an object whose members have been put. */
  static Bytes close(Bytes out) {
    out.length -= out.array[out.length - 1] == ',' ? 1 : 0;
    return out.put('}');
  }
}
