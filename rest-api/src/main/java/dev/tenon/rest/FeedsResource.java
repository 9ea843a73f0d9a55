package dev.tenon.rest;

import dev.tenon.api.Page;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@Path("/api/v1/feeds")
@Produces(MediaType.APPLICATION_JSON)
public final class FeedsResource {
  private final Feeds feeds;
  private final Roots roots;

  FeedsResource(Feeds feeds, Roots roots) {
    this.feeds = feeds;
    this.roots = roots;
  }

  @POST
  @Operation(summary = "Create a feed, or join the one that has this name and these settings.")
  public FeedView create(FeedSpec spec) {
    roots.check(spec.dataset());
    return feeds.create(spec);
  }

  @GET
  @ForReadToken
  @Operation(summary = "List feeds by name.")
  public Page<FeedView> list(
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return feeds.list(after, limit);
  }

  @GET
  @ForReadToken
  @Path("{name}")
  @Operation(summary = "Show a feed: its coverage by epoch, and its readers.")
  public FeedView show(@PathParam("name") String name) {
    return feeds.show(name);
  }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Forget a feed, which ends its readers.")
  public Map<String, String> delete(@PathParam("name") String name) {
    feeds.delete(name);
    return Map.of("deleted", name);
  }

  @POST
  @Path("{name}/close")
  @Operation(summary = "Fix the list of a feed that follows.")
  public FeedView close(@PathParam("name") String name) {
    return feeds.close(name);
  }

  @GET
  @Path("{name}/position")
  @Operation(summary = "Save what has been acknowledged.")
  public Feeds.Position position(@PathParam("name") String name) {
    return feeds.position(name);
  }

  @PUT
  @Path("{name}/position")
  @Operation(summary = "Go back, or on, to a saved position.")
  public FeedView restore(@PathParam("name") String name, Feeds.Position position) {
    return feeds.restore(name, position);
  }

  @POST
  @Path("{name}/readers")
  @Operation(summary = "Open a reader.")
  public Feeds.Seat open(@PathParam("name") String name, Feeds.Opening opening) {
    return feeds.open(name, opening);
  }

  @POST
  @Path("{name}/exchange")
  @Operation(summary = "Keep a reader's leases alive, acknowledge blocks, and claim more.")
  public Feeds.Reply exchange(@PathParam("name") String name, Feeds.Turn turn) {
    return feeds.exchange(name, turn);
  }

  @POST
  @Path("{name}/share")
  @Operation(summary = "A lockstep rank's rows in an epoch, beside the other ranks'.")
  public Feeds.Share share(@PathParam("name") String name, Feeds.ShareOf request) {
    return feeds.share(name, request);
  }
}
