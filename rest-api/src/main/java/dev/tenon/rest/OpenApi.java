package dev.tenon.rest;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spec.Options;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.core.jackson.TypeNameResolver;
import io.swagger.v3.jaxrs2.Reader;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The OpenAPI document, read off the resources' own annotations and types. */
final class OpenApi {
  private OpenApi() {}

  static String of(Set<Class<?>> resources) {
    OpenAPI base =
        new OpenAPI()
            .info(new Info().title("Tenon").version("1"))
            .addSecurityItem(new SecurityRequirement().addList("token"))
            .components(
                new Components()
                    .addSecuritySchemes(
                        "token",
                        new SecurityScheme().type(SecurityScheme.Type.HTTP).scheme("bearer")));
    // Several records share a simple name.
    TypeNameResolver.std.setUseFqn(true);
    OpenAPI api = new Reader(base).read(resources);
    Stream.of(Problems.Problem.class, JoinReport.class)
        .forEach(
            type ->
                ModelConverters.getInstance()
                    .readAll(type)
                    .forEach(api.getComponents()::addSchemas));
    for (Class<?> spec :
        List.of(
            JoinSpec.class,
            TrainSpec.class,
            ScoreSpec.class,
            AggregateSpec.class,
            ExecSpec.class)) {
      api.getComponents()
          .addSchemas(
              spec.getName(),
              io.swagger.v3.core.util.Json.mapper()
                  .convertValue(SpecSchema.ofNormalForm(Options.of(spec)), Schema.class));
    }
    api.getComponents()
        .addSchemas(Json.class.getName(), new Schema<>().description("Any JSON value."));
    ApiResponse problem =
        new ApiResponse()
            .description("An RFC 9457 problem document.")
            .content(
                new Content()
                    .addMediaType(
                        Problems.TYPE,
                        new MediaType()
                            .schema(
                                new Schema<>()
                                    .$ref(
                                        "#/components/schemas/"
                                            + Problems.Problem.class.getName()))));
    api.getPaths().values().stream()
        .flatMap(path -> path.readOperations().stream())
        .forEach(
            route -> {
              route
                  .getResponses()
                  .addApiResponse(
                      "200",
                      requireNonNull(route.getResponses().remove("default"))
                          .description("Success."));
              route.getResponses().addApiResponse("default", problem);
            });
    return io.swagger.v3.core.util.Json.pretty(api)
        .replaceAll("dev\\.tenon\\.([a-z]+\\.)+", "")
        .replaceAll("(?<=\\w)\\$(?=[A-Z])", ".");
  }
}
