package dev.tenon.rest;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.ext.MessageBodyReader;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;

/** Reads a request's body as JSON, whatever type it declares, within the limits. */
@Consumes("*/*")
final class Bodies implements MessageBodyReader<Object> {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_DEPTH = 32;
  private static final ObjectMapper STRICT =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  @Override
  public boolean isReadable(
      Class<?> type, Type generic, Annotation[] annotations, MediaType media) {
    return type.isRecord();
  }

  @Override
  public Object readFrom(
      Class<Object> type,
      Type generic,
      Annotation[] annotations,
      MediaType media,
      MultivaluedMap<String, String> headers,
      InputStream body)
      throws IOException {
    byte[] bytes = body.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw badInput("A request's body has at most 1 MiB.");
    }
    try {
      if (!STRICT.readTree(bytes).isObject()) {
        throw badInput("The body must be a JSON object.");
      }
    } catch (StreamConstraintsException e) {
      throw badInput(
          "A body nests at most %d deep, and its numbers have at most 1,000 digits.", MAX_DEPTH);
    } catch (JacksonException e) {
      throw badInput("The body is not JSON: %.200s.", e.getOriginalMessage());
    }
    Json json = Json.parse(new String(bytes, UTF_8), Json.class);
    if (JobRequest.class.equals(type)) {
      new Checks()
          .run("", () -> Checks.read(json, type))
          .run("spec", () -> SpecPaths.of(json.as(JsonNode.class)))
          .end();
    }
    return Checks.read(json, type);
  }
}
