package dev.tenon.rest;

import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Map;

@Path("/")
@Produces(MediaType.APPLICATION_JSON)
public final class ClusterResource {
  private final Tracker tracker;

  ClusterResource(Tracker tracker) {
    this.tracker = tracker;
  }

  @GET
  @Path("api/v1/cluster")
  public ClusterView cluster() {
    return tracker.cluster();
  }

  @GET
  @Path("api/v1/workers")
  public Page<WorkerView> workers() {
    return new Page<>(tracker.workers(), null);
  }

  @POST
  @Path("api/v1/workers/{name}/enable")
  public WorkerView enable(@PathParam("name") String name) {
    return tracker.setMode(name, WorkerView.Mode.ENABLED);
  }

  @POST
  @Path("api/v1/workers/{name}/disable")
  public WorkerView disable(@PathParam("name") String name) {
    return tracker.setMode(name, WorkerView.Mode.DISABLED);
  }

  @POST
  @Path("api/v1/workers/{name}/drain")
  public WorkerView drain(@PathParam("name") String name) {
    return tracker.setMode(name, WorkerView.Mode.DRAINING);
  }

  @GET
  @Path("healthz")
  public Map<String, Boolean> alive() {
    return Map.of("alive", true);
  }

  @GET
  @Path("readyz")
  public Map<String, Boolean> ready() {
    String reason = tracker.cluster().notReady();
    if (reason != null) {
      throw new TenonException(ErrorCode.UNAVAILABLE, reason);
    }
    return Map.of("ready", true);
  }
}
