package dev.tenon.rest;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobFilter;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.source.SourceSpec;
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
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

  @POST
  @Operation(
      summary =
          "Submit a job. Requests with the same key, in the body or the header, make one job.")
  public JobView submit(@HeaderParam("Idempotency-Key") @Nullable String key, JobRequest request) {
    SpecPaths.of(Json.of(request).as(JsonNode.class)).forEach(roots::check);
    if (key != null && request.key() != null && !key.equals(request.key())) {
      throw badInput("The header and the body give different keys.");
    }
    return tracker.submit(ExecSpec.complete(key == null ? request : request.withKey(key)));
  }

  @GET
  @ForReadToken
  @Operation(summary = "List jobs, newest first.")
  public Page<JobView> list(
      @QueryParam("state") JobView.@Nullable State state,
      @QueryParam("type") @Nullable String type,
      @QueryParam("text") @Nullable String text,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit,
      @Context ContainerRequestContext request) {
    if (text == null || !Access.isReader(request)) {
      return tracker.findJobs(new JobFilter(state, type, text), after, limit);
    }
    // A search of what is hidden would give it away, letter by letter.
    Page<JobView> all = tracker.findJobs(new JobFilter(state, type, null), after, Page.MAX_ITEMS);
    List<JobView> found = all.items().stream().filter(job -> showsReader(job, text)).toList();
    return found.size() > Page.limit(limit)
        ? Page.of(found, limit, JobView::id)
        : new Page<>(found, all.next());
  }

  private boolean showsReader(JobView job, String text) {
    String spec = VisibleFields.ofSpec(job.type(), job.spec()).toString();
    // A user may choose any key for a job. That of a watch is made from the id of its source.
    return text.equals(Long.toString(job.id()))
        || (job.type().equals(SourceSpec.WATCH) && text.equals(tracker.request(job.id()).key()))
        || (!text.matches("[0-9]+")
            && spec.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT)));
  }

  @GET
  @ForReadToken
  @Path("counts")
  @Operation(summary = "Count the jobs in each state.")
  public Map<JobView.State, Long> counts() {
    return tracker.jobCounts();
  }

  @GET
  @ForReadToken
  @Path("{id}")
  @Operation(summary = "Show a job: its stages, what it waits for, and its result or failure.")
  public JobView show(@PathParam("id") long id) {
    return tracker.job(id);
  }

  @GET
  @Path("{id}/request")
  @Operation(summary = "What a job was submitted with.")
  public JobRequest request(@PathParam("id") long id) {
    return tracker.request(id);
  }

  @GET
  @ForReadToken
  @Path("options")
  @Operation(summary = "Describe the options of a join, a training or a scoring.")
  public Page<SpecField> options(@QueryParam("type") @DefaultValue("join") String type) {
    return new Page<>(SpecField.all(type), null);
  }

  @POST
  @Path("{id}/cancel")
  @Operation(summary = "End a running job.")
  public JobView cancel(@PathParam("id") long id) {
    return tracker.cancel(id);
  }

  @POST
  @Path("{id}/retry")
  @Operation(summary = "Take up a failed or cancelled job again.")
  public JobView retry(@PathParam("id") long id) {
    return tracker.retry(id);
  }

  @GET
  @ForReadToken
  @Path("{id}/report")
  @Operation(summary = "The result of a job that has succeeded.")
  public Json report(@PathParam("id") long id, @Context ContainerRequestContext request) {
    JobView job = tracker.job(id);
    if (job.state() != JobView.State.SUCCEEDED) {
      throw new TenonException(
          ErrorCode.CONFLICT, "Job " + id + " has no report, since it has not succeeded.");
    }
    return (Access.isReader(request) ? Redaction.job(job) : job).result();
  }

  @GET
  @ForReadToken
  @Path("{id}/stages")
  @Operation(summary = "List a job's stages so far. They count from 0.")
  public Page<JobView.Stage> stages(@PathParam("id") long id) {
    return new Page<>(tracker.job(id).stages(), null);
  }

  @GET
  @ForReadToken
  @Path("{id}/tasks")
  @Operation(summary = "List a stage's tasks with their attempts; by default the latest stage's.")
  public Page<TaskView> tasks(
      @PathParam("id") long id,
      @QueryParam("stage") @Nullable Integer stage,
      @QueryParam("state") TaskView.@Nullable State state,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    Page<TaskView> page =
        stage == null
            ? tracker.tasks(id, after, limit)
            : tracker.stageTasks(id, stage, after, limit);
    return new Page<>(
        page.items().stream().filter(task -> state == null || task.state() == state).toList(),
        page.next());
  }

  @GET
  @ForReadToken
  @Path("{id}/planning")
  @Operation(summary = "List the attempts at the job's latest planning.")
  public Page<TaskView.Attempt> planning(@PathParam("id") long id) {
    return new Page<>(tracker.planning(id), null);
  }

  @GET
  @ForReadToken
  @Path("{id}/blocks")
  @Operation(summary = "List the blocks that a job has committed.")
  public Page<Block> blocks(
      @PathParam("id") long id,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return tracker.blocks(id, after, limit);
  }
}
