package dev.tenon.rest;

import dev.tenon.api.Allocation;
import dev.tenon.api.ClusterView;
import dev.tenon.api.Page;
import dev.tenon.api.Tokens;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.StreamingOutput;
import org.jspecify.annotations.Nullable;

@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class ClusterResource {
  private final Tracker tracker;
  private final ChangeWatcher changes;

  record Caller(Tokens.Role role) {}

  ClusterResource(Tracker tracker, ChangeWatcher changes) {
    this.tracker = tracker;
    this.changes = changes;
  }

  @GET
  @ForReadToken
  @Path("access")
  @Operation(summary = "Say what the caller's token allows. It needs none.")
  public Caller access(@Context ContainerRequestContext request) {
    return new Caller((Tokens.Role) request.getProperty(Access.ROLE));
  }

  @GET
  @ForReadToken
  @Path("cluster")
  @Operation(summary = "Show the cluster as this master sees it: members, store and readiness.")
  public ClusterView cluster() {
    return tracker.cluster();
  }

  @GET
  @ForReadToken
  @Path("cluster/throughput")
  @Operation(summary = "Rows per second over the last quarter of an hour, as this master saw them.")
  public Page<Throughput.Sample> throughput() {
    return new Page<>(changes.throughput.samples(), null);
  }

  @GET
  @ForReadToken
  @Path("workers")
  @Operation(summary = "List the workers by name.")
  public Page<WorkerView> workers(
      @QueryParam("mode") WorkerView.@Nullable Mode mode,
      @QueryParam("label") @Nullable String label,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("1000") int limit) {
    return Page.slice(
        tracker.workers().stream()
            .filter(
                worker ->
                    (mode == null || worker.mode() == mode)
                        && (label == null || worker.labels().contains(label)))
            .toList(),
        after,
        limit);
  }

  @GET
  @ForReadToken
  @Path("workers/lost")
  @Operation(
      summary =
          "List the workers that have died or fallen silent within a day, with what they held.")
  public Page<WorkerView.Lost> lostWorkers() {
    return new Page<>(tracker.lostWorkers(), null);
  }

  @POST
  @Path("workers/{name}/enable")
  @Operation(summary = "Let a worker take tasks again.")
  public WorkerView enable(@PathParam("name") String name) {
    return tracker.setMode(name, WorkerView.Mode.ENABLED);
  }

  @POST
  @Path("workers/{name}/disable")
  @Operation(summary = "Give a worker no new tasks.")
  public WorkerView disable(@PathParam("name") String name) {
    return tracker.setMode(name, WorkerView.Mode.DISABLED);
  }

  @POST
  @Path("workers/{name}/drain")
  @Operation(summary = "Let a worker end its tasks and exit.")
  public WorkerView drain(@PathParam("name") String name) {
    return tracker.setMode(name, WorkerView.Mode.DRAINING);
  }

  @GET
  @ForReadToken
  @Path("allocations")
  @Operation(summary = "List the partitions that workers hold now.")
  public Page<Allocation> allocations(
      @QueryParam("job") @Nullable Long job,
      @QueryParam("worker") @Nullable String worker,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return Page.slice(
        tracker.allocations().stream()
            .filter(
                held ->
                    (job == null || job == held.job())
                        && (worker == null || worker.equals(held.worker())))
            .toList(),
        after,
        limit);
  }

  @GET
  @ForReadToken
  @Path("events")
  @Produces("text/event-stream")
  @Operation(summary = "Stream changes of jobs, workers and the cluster, from after an event's id.")
  public StreamingOutput events(
      @HeaderParam("Last-Event-ID") @Nullable String last,
      @Context ContainerRequestContext request) {
    return (Access.isReader(request) ? changes.redactedEvents : changes.events).stream(last);
  }
}
