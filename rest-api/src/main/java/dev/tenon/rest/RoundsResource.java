package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Checks;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.rounds.RoundState;
import dev.tenon.api.rounds.Rounds;
import dev.tenon.api.state.State;
import dev.tenon.api.train.TrainSpec;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Jobs that run in rounds. */
@Path("/api/v1/jobs")
@Produces(MediaType.APPLICATION_JSON)
public final class RoundsResource {
  private final Tracker tracker;
  private final State state;
  private final Installation installation;

  /**
   * Where the rounds stand.
   *
   * @param reported the worker of each task that has reported in this round
   * @param holders the model version that each worker holds
   */
  record RoundsView(
      int round,
      RoundState.Phase phase,
      int tasks,
      Map<Integer, String> reported,
      int version,
      Map<String, Integer> holders,
      int batchSize,
      long batches,
      @Nullable Integer bestVersion,
      @Nullable Double bestLoss,
      List<RoundState.Measured> history) {}

  record BatchSize(int batchSize) {
    BatchSize {
      new Checks()
          .need(
              "batchSize",
              batchSize >= 1 && batchSize <= RoundState.MAX_BATCH_SIZE,
              "A batch has 1 to 1,000,000 rows.")
          .end();
    }
  }

  RoundsResource(Tracker tracker, State state, Installation installation) {
    this.tracker = tracker;
    this.state = state;
    this.installation = installation;
  }

  private RoundState stateOf(long id) {
    RoundState found =
        state.ofJob(id).reference(RoundState.NAME).get().value().as(RoundState.class);
    if (found == null) {
      throw new TenonException(ErrorCode.NOT_FOUND, "Job " + id + " has begun no rounds.");
    }
    return found;
  }

  @GET
  @ForReadToken
  @Path("{id}/rounds")
  @Operation(summary = "Show a job's round and phase, who has reported, and the loss so far.")
  public RoundsView rounds(@PathParam("id") long id) {
    RoundState now = stateOf(id);
    Map<Integer, String> reported = new TreeMap<>();
    Map<String, Integer> holders = new TreeMap<>(now.holders());
    int stage =
        tracker.job(id).stages().stream()
            .map(JobView.Stage::name)
            .toList()
            .indexOf(Rounds.stageOf(now.round()));
    for (TaskView task :
        stage < 0
            ? List.<TaskView>of()
            : tracker.stageTasks(id, stage, null, Page.MAX_ITEMS).items()) {
      if (task.worker() != null) {
        holders.put(task.worker(), now.model().version());
        reported.compute(
            task.index(),
            (index, none) -> task.state() == TaskView.State.DONE ? task.worker() : null);
      }
    }
    return new RoundsView(
        now.round(),
        now.phase(),
        now.tasks(),
        reported,
        now.model().version(),
        holders,
        now.batchSize(),
        now.batches(),
        now.best() == null ? null : now.best().version(),
        now.bestLoss(),
        now.history());
  }

  @GET
  @Path("{id}/model")
  @Operation(
      summary =
          "Download the latest model, or the best so far. Once the rounds have ended, it is the"
              + " best.")
  public Response model(@PathParam("id") long id, @QueryParam("best") boolean best)
      throws IOException {
    RoundState now = stateOf(id);
    RoundState.Model model =
        best || now.phase() == RoundState.Phase.DONE
            ? requireNonNullElse(now.best(), now.model())
            : now.model();
    JobView job = tracker.job(id);
    if (model.path() != null
        && job.type().equals(TrainSpec.TYPE)
        && job.state() == JobView.State.SUCCEEDED) {
      return Response.ok(new ModelFiles(installation, job).model()).build();
    }
    if (model.path() != null && job.replacedBy() != null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "Job " + job.replacedBy() + " has replaced the model of job " + id + ".");
    }
    try {
      return Response.ok(
              model.path() == null
                  ? model.inline().toString().getBytes(UTF_8)
                  : installation.openModelFile(model.path()))
          .build();
    } catch (NoSuchFileException e) {
      throw new TenonException(
          ErrorCode.UNAVAILABLE,
          "This master finds no " + model.path() + "; try again, or give it the workers' storage.");
    }
  }

  @GET
  @Path("{id}/model.zip")
  @Produces("application/zip")
  @Operation(summary = "Download a finished training's whole model, with its entities.")
  public StreamingOutput wholeModel(@PathParam("id") long id) throws IOException {
    return new ModelFiles(installation, tracker.job(id)).archive();
  }

  @GET
  @ForReadToken
  @Path("{id}/batch-size")
  @Operation(summary = "The mini-batch size of the next round.")
  public BatchSize batchSize(@PathParam("id") long id) {
    return new BatchSize(
        requireNonNullElse(
            state.ofJob(id).reference(RoundState.BATCH_SIZE).get().value().as(Integer.class),
            stateOf(id).batchSize()));
  }

  @PUT
  @Path("{id}/batch-size")
  @Operation(summary = "Change the mini-batch size, from the next round on.")
  public BatchSize setBatchSize(@PathParam("id") long id, BatchSize size) {
    running(id).reference(RoundState.BATCH_SIZE).set(size.batchSize());
    return size;
  }

  @POST
  @Path("{id}/finish")
  @Operation(summary = "End the rounds after this one, with success.")
  public JobView finish(@PathParam("id") long id) {
    running(id).reference(RoundState.FINISH).set(true);
    return tracker.job(id);
  }

  private State running(long id) {
    JobView job = tracker.job(id);
    if (job.ended()
        || (!job.type().equals(TrainSpec.TYPE)
            && job.stages().stream().noneMatch(stage -> Rounds.owns(stage.name())))) {
      throw new TenonException(ErrorCode.CONFLICT, "Job " + id + " is not running in rounds.");
    }
    return state.ofJob(id);
  }
}
