package dev.tenon.rest;

import dev.tenon.api.Checks;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.state.Reference;
import dev.tenon.api.state.State;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.shared.Cells;
import dev.tenon.tracker.state.Cell;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counters, references and topics: the cluster's or, with {@code job}, a job's own. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class StateResource {
  private final Cells cells;
  private final State state;

  record Named(String name, long version, Json value) {}

  record Addition(BigDecimal amount) {
    Addition {
      new Checks().need("amount", amount != null, "An addition needs an amount.").end();
    }
  }

  /** With a version, the write is made only if the reference still has it. */
  record Assignment(Json value, @Nullable Long version) {}

  record Message(Json value) {}

  StateResource(Cells cells, State state) {
    this.cells = cells;
    this.state = state;
  }

  private State of(long job) {
    return job == 0 ? state : state.ofJob(job);
  }

  private Page<Named> list(Cell.Kind kind, long job, @Nullable String after, int limit) {
    Page<String> names = cells.names(kind, job, after, limit);
    return new Page<>(
        names.items().stream().map(name -> latest(kind, job, name)).toList(), names.next());
  }

  private Named latest(Cell.Kind kind, long job, String name) {
    List<Versioned> kept = cells.read(new Cells.Address(kind, job, name), 0);
    return kept.isEmpty()
        ? new Named(name, 0, kind == Cell.Kind.COUNTER ? Json.of(0) : Json.NULL)
        : new Named(name, kept.get(kept.size() - 1).version(), kept.get(kept.size() - 1).value());
  }

  @GET
  @Path("counters")
  @Operation(summary = "List counters by name.")
  public Page<Named> counters(
      @QueryParam("job") long job,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return list(Cell.Kind.COUNTER, job, after, limit);
  }

  @GET
  @Path("counters/{name}")
  @Operation(summary = "Read a counter.")
  public Named counter(@PathParam("name") String name, @QueryParam("job") long job) {
    return latest(Cell.Kind.COUNTER, job, name);
  }

  @POST
  @Path("counters/{name}")
  @Operation(summary = "Add to a counter. A repeated request adds again.")
  public Map<String, BigDecimal> add(
      @PathParam("name") String name, @QueryParam("job") long job, Addition addition) {
    return Map.of("value", of(job).counter(name).add(addition.amount()));
  }

  @GET
  @Path("references")
  @Operation(summary = "List references by name.")
  public Page<Named> references(
      @QueryParam("job") long job,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return list(Cell.Kind.REFERENCE, job, after, limit);
  }

  @GET
  @Path("references/{name}")
  @Operation(summary = "Read a reference and its version.")
  public Named reference(@PathParam("name") String name, @QueryParam("job") long job) {
    return latest(Cell.Kind.REFERENCE, job, name);
  }

  @PUT
  @Path("references/{name}")
  @Operation(summary = "Set a reference; with a version, only if it still has that one.")
  public Named set(
      @PathParam("name") String name, @QueryParam("job") long job, Assignment assignment) {
    Reference reference = of(job).reference(name);
    if (assignment.version() == null) {
      return new Named(name, reference.set(assignment.value()), assignment.value());
    }
    if (!reference.compareAndSet(assignment.version(), assignment.value())) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The reference " + name + " is not at version " + assignment.version() + ".");
    }
    return new Named(name, assignment.version() + 1, assignment.value());
  }

  @GET
  @Path("topics")
  @Operation(summary = "List topics by name, each with its latest message.")
  public Page<Named> topics(
      @QueryParam("job") long job,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return list(Cell.Kind.TOPIC, job, after, limit);
  }

  @GET
  @Path("topics/{name}")
  @Operation(summary = "Read the kept messages of a topic that come after a number.")
  public Page<Versioned> messages(
      @PathParam("name") String name,
      @QueryParam("job") long job,
      @QueryParam("after") long after) {
    return new Page<>(of(job).topic(name).read(after), null);
  }

  @POST
  @Path("topics/{name}")
  @Operation(summary = "Publish a message.")
  public Named publish(
      @PathParam("name") String name, @QueryParam("job") long job, Message message) {
    return new Named(name, of(job).topic(name).publish(message.value()), message.value());
  }
}
