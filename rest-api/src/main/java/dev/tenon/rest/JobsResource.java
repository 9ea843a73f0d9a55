package dev.tenon.rest;

import dev.tenon.api.Block;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.Tracker;
import dev.tenon.api.join.JoinSpec;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Path("/api/v1/jobs")
@Produces(MediaType.APPLICATION_JSON)
public final class JobsResource {
  private final Tracker tracker;
  private final Roots roots;

  JobsResource(Tracker tracker, Roots roots) {
    this.tracker = tracker;
    this.roots = roots;
  }

  /** A join's spec is checked here. Any other type's is checked by its planner. */
  @POST
  public JobView submit(InputStream body) throws IOException {
    JobRequest request = Bodies.read(body, JobRequest.class);
    if (request.type().equals(JoinSpec.TYPE)) {
      JoinSpec spec = JoinSpec.from(request.spec());
      Stream.of(spec.leader(), spec.follower())
          .filter(input -> !input.startsWith(JoinSpec.SOURCE) && !input.startsWith(JoinSpec.PEER))
          .forEach(roots::check);
      roots.check(spec.out());
    }
    return tracker.submit(request);
  }

  @GET
  public Page<JobView> list(
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return tracker.jobs(after, limit);
  }

  @GET
  @Path("{id}")
  public JobView show(@PathParam("id") long id) {
    return tracker.job(id);
  }

  @POST
  @Path("{id}/cancel")
  public JobView cancel(@PathParam("id") long id) {
    return tracker.cancel(id);
  }

  @POST
  @Path("{id}/retry")
  public JobView retry(@PathParam("id") long id) {
    return tracker.retry(id);
  }

  @GET
  @Path("{id}/tasks")
  public Page<TaskView> tasks(
      @PathParam("id") long id,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return tracker.tasks(id, after, limit);
  }

  @GET
  @Path("{id}/blocks")
  public Page<Block> blocks(
      @PathParam("id") long id,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return tracker.blocks(id, after, limit);
  }
}
