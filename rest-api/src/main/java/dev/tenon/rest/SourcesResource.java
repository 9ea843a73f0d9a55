package dev.tenon.rest;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.source.Sources;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@Path("/api/v1/sources")
@Produces(MediaType.APPLICATION_JSON)
public final class SourcesResource {
  private final Sources sources;
  private final Roots roots;

  record Claim(Sources.Track track, String holder, @Nullable Integer partition) {
    Claim {
      if (track == null || holder == null) {
        throw badInput("The body needs a track, SYNC or JOIN, and a holder.");
      }
    }
  }

  record Withdrawal(String path) {
    Withdrawal {
      if (path == null || !Limits.isPath(path)) {
        throw badInput("The body needs the path of a published file.");
      }
    }
  }

  SourcesResource(Sources sources, Roots roots) {
    this.sources = sources;
    this.roots = roots;
  }

  @POST
  @Operation(summary = "Create a source. With the same settings again, nothing happens.")
  public SourceView create(SourceSpec spec) {
    if (spec.watch() != null) {
      roots.check(spec.watch());
    }
    return sources.create(spec);
  }

  @GET
  @ForReadToken
  @Operation(summary = "List sources by name.")
  public Page<SourceView> list(
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return sources.list(after, limit);
  }

  @GET
  @ForReadToken
  @Path("{name}")
  @Operation(summary = "Show a source and its partitions' manifests.")
  public SourceView show(@PathParam("name") String name) {
    return sources.show(name);
  }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Forget a source. Its files stay.")
  public Map<String, String> delete(@PathParam("name") String name) {
    sources.delete(name);
    return Map.of("deleted", name);
  }

  @POST
  @Path("{name}/publications")
  @Operation(summary = "Add a file, or declare a watermark.")
  public Map<String, Boolean> publish(
      @PathParam("name") String name, @QueryParam("dedup") boolean dedup, Publication publication) {
    if (publication.path() != null) {
      roots.check(publication.path());
    }
    return Map.of("published", sources.publish(name, publication, dedup));
  }

  @GET
  @ForReadToken
  @Path("{name}/publications")
  @Operation(summary = "List what has been published, in order.")
  public Page<Publication> publications(
      @PathParam("name") String name, @QueryParam("after") @DefaultValue("-1") long after) {
    List<Publication> page = sources.publications(name, after + 1);
    return new Page<>(
        page,
        after + 1 + page.size() < sources.show(name).publications()
            ? Long.toString(after + page.size())
            : null);
  }

  @POST
  @Path("{name}/withdraw")
  @Operation(summary = "Take a file back, unless a block may depend on it.")
  public SourceView withdraw(@PathParam("name") String name, Withdrawal withdrawal) {
    return sources.withdraw(name, withdrawal.path());
  }

  @POST
  @Path("{name}/finish")
  @Operation(summary = "Say that no more files will come.")
  public SourceView finish(
      @PathParam("name") String name, @QueryParam("partition") @Nullable Integer partition) {
    return sources.finish(name, partition);
  }

  @POST
  @Path("{name}/allocate")
  @Operation(summary = "Take a partition on a track.")
  public Map<String, Integer> allocate(@PathParam("name") String name, Claim claim) {
    return Map.of(
        "partition", sources.allocate(name, claim.track(), claim.holder(), claim.partition()));
  }

  @POST
  @Path("{name}/complete")
  @Operation(summary = "End a partition's track.")
  public SourceView complete(@PathParam("name") String name, Claim claim) {
    return sources.complete(
        name, claim.track(), claim.holder(), requireNonNullElse(claim.partition(), -1));
  }
}
