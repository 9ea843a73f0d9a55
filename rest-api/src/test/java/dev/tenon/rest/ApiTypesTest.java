package dev.tenon.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tenon.api.Page;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.train.TrainReport;
import dev.tenon.api.trainset.BuildReport;
import jakarta.ws.rs.GET;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * The dashboard's scripts are checked against {@code api.d.ts}, which must be what the routes' own
 * types give.
 */
class ApiTypesTest {
  private final Map<String, String> declared = new TreeMap<>();

  @Test
  void theDashboardsTypesAreTheApis() throws IOException {
    Map<String, String> answers = new TreeMap<>();
    for (Class<?> resource :
        List.of(
            ClusterResource.class,
            JobsResource.class,
            RoundsResource.class,
            DatasetsResource.class,
            SourcesResource.class,
            FeedsResource.class)) {
      for (Method route : resource.getMethods()) {
        if (route.isAnnotationPresent(GET.class)
            && (route.getReturnType().isRecord() || route.getReturnType() == Map.class)) {
          answers.put(
              (pathOf(resource) + "/" + pathOf(route))
                  .replaceAll("^/api/v1/|/$", "")
                  .replaceAll("\\{\\w+}", "*"),
              typeOf(route.getAnnotatedReturnType()));
        }
      }
    }
    Stream.of(Problems.Problem.class, JoinReport.class, BuildReport.class, TrainReport.class)
        .forEach(this::declare);
    String text =
        "// Written by ApiTypesTest from the routes' Java types.\n\n"
            + "interface Page<T> { items: T[]; next: string | null }\n"
            + String.join("", declared.values())
            + "\n"
            + "/** What a GET answers, by its path with `*` for an id or a name. */\n"
            + "interface Answers {\n"
            + answers.entrySet().stream()
                .map(route -> "  \"" + route.getKey() + "\": " + route.getValue() + ";\n")
                .collect(Collectors.joining())
            + "}\n";
    Path module = Path.of(System.getProperty("tenon.home"), "rest-api");
    Path fresh = Files.writeString(module.resolve("target/api.d.ts"), text);
    assertThat(module.resolve("api.d.ts"))
        .as("if the API has changed, copy %s here", fresh)
        .hasContent(text);
  }

  private static String pathOf(AnnotatedElement element) {
    jakarta.ws.rs.Path path = element.getAnnotation(jakarta.ws.rs.Path.class);
    return path == null ? "" : path.value();
  }

  private String typeOf(AnnotatedType type) {
    String nullable = type.isAnnotationPresent(Nullable.class) ? " | null" : "";
    if (!(type instanceof AnnotatedParameterizedType generic)) {
      return declare((Class<?>) type.getType()) + nullable;
    }
    List<String> arguments =
        Stream.of(generic.getAnnotatedActualTypeArguments()).map(this::typeOf).toList();
    Class<?> raw = (Class<?>) ((ParameterizedType) type.getType()).getRawType();
    return (raw == Map.class ? "Record" : raw == Page.class ? "Page" : "Array")
        + "<"
        + String.join(", ", arguments)
        + ">"
        + nullable;
  }

  private String declare(Class<?> type) {
    if (!type.isRecord() && !type.isEnum()) {
      return type == String.class
          ? "string"
          : type == boolean.class || type == Boolean.class
              ? "boolean"
              : type.isPrimitive() || Number.class.isAssignableFrom(type) ? "number" : "unknown";
    }
    Class<?> outer = type.getEnclosingClass();
    String name =
        (outer != null && (outer.isRecord() || type.isEnum()) ? outer.getSimpleName() : "")
            + type.getSimpleName();
    if (declared.putIfAbsent(name, "") == null) {
      declared.put(
          name,
          type.isEnum()
              ? Stream.of(type.getEnumConstants())
                  .map(value -> "\"" + value + "\"")
                  .collect(Collectors.joining(" | ", "type " + name + " = ", ";\n"))
              : Stream.of(type.getRecordComponents())
                  .map(this::field)
                  .collect(Collectors.joining("; ", "interface " + name + " { ", " }\n")));
    }
    return name;
  }

  /** A job's spec and result leave out their nulls, so any field that can be null can be absent. */
  private String field(RecordComponent part) {
    JsonProperty renamed = part.getAccessor().getAnnotation(JsonProperty.class);
    boolean optional =
        part.getAnnotatedType().isAnnotationPresent(Nullable.class)
            || part.getAccessor().isAnnotationPresent(JsonInclude.class)
            || part.getDeclaringRecord().isAnnotationPresent(JsonInclude.class);
    return (renamed == null ? part.getName() : renamed.value())
        + (optional ? "?: " : ": ")
        + typeOf(part.getAnnotatedType());
  }
}
