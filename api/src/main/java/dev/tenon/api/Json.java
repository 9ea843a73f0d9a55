package dev.tenon.api;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** An immutable JSON value: how specs, payloads and results pass through the tracker. */
@JsonSerialize(using = Json.Embedder.class)
@JsonDeserialize(using = Json.Extractor.class)
public final class Json {
  public static final Json NULL = new Json("null");

  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .build();

  private final String text;

  private Json(String text) {
    this.text = text;
  }

  /** The JSON form of a record, map, list, text or number. */
  public static Json of(@Nullable Object value) {
    try {
      return value instanceof Json json ? json : new Json(MAPPER.writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e.getOriginalMessage(), e);
    }
  }

  /** Reads JSON text as a type, which may be {@code Json} itself. An unknown field is an error. */
  public static <T> T parse(String text, Class<T> type) {
    return type.cast(parse(text, (Type) type));
  }

  /** As {@link #parse(String, Class)}, for a generic type. */
  public static Object parse(String text, Type type) {
    try {
      return MAPPER.readerFor(MAPPER.constructType(type)).readValue(text);
    } catch (UnrecognizedPropertyException e) {
      throw badInput(
          "'%s' is not a known field; the fields are %s.",
          e.getPropertyName(), e.getKnownPropertyIds());
    } catch (JsonProcessingException e) {
      throw e.getCause() instanceof TenonException refused
          ? refused
          : badInput("The JSON does not fit: %s.", e.getOriginalMessage());
    }
  }

  public <T> T as(Class<T> type) {
    return parse(text, type);
  }

  /** This object with the fields of another laid over it. */
  public Json with(Json fields) {
    if (!(as(JsonNode.class) instanceof ObjectNode base
        && fields.as(JsonNode.class) instanceof ObjectNode top)) {
      throw badInput("A JSON object is needed here.");
    }
    return of(base.setAll(top));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Json json && text.equals(json.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** The JSON text, on one line. */
  @Override
  public String toString() {
    return text;
  }

  static final class Embedder extends JsonSerializer<Json> {
    @Override
    public void serialize(Json value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeRawValue(value.text);
    }
  }

  static final class Extractor extends JsonDeserializer<Json> {
    @Override
    public Json deserialize(JsonParser in, DeserializationContext context) throws IOException {
      return of(context.readTree(in));
    }

    @Override
    public Json getNullValue(DeserializationContext context) {
      return NULL;
    }
  }
}
