package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.source.Sources;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** What monitors and tools ask, beside the API. */
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
public final class ProbesResource {
  private final Tracker tracker;
  private final Sources sources;
  private final Supplier<String> document;

  ProbesResource(Tracker tracker, Sources sources, Set<Class<?>> resources) {
    this.tracker = tracker;
    this.sources = sources;
    document = Suppliers.memoize(() -> OpenApi.of(resources));
  }

  @GET
  @ForReadToken
  @Path("healthz")
  @Operation(summary = "Answer while the process lives.")
  public Map<String, Boolean> alive() {
    return Map.of("alive", true);
  }

  @GET
  @ForReadToken
  @Path("readyz")
  @Operation(summary = "Answer if this master serves, and otherwise say why not.")
  public Map<String, Boolean> ready() {
    String reason = tracker.cluster().notReady();
    if (reason != null) {
      throw new TenonException(ErrorCode.UNAVAILABLE, reason);
    }
    return Map.of("ready", true);
  }

  @GET
  @ForReadToken
  @Path("metrics")
  @Produces("text/plain; version=0.0.4; charset=utf-8")
  @Operation(summary = "The cluster's figures, for Prometheus.")
  public String metrics() throws IOException {
    return new String(Metrics.of(tracker, sources), UTF_8);
  }

  @GET
  @ForReadToken
  @Path("openapi.json")
  @Operation(summary = "This document.")
  public Response openApi() {
    return Response.ok(document.get().getBytes(UTF_8)).build();
  }
}
