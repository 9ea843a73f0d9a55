package dev.tenon.jobs.delete;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.output.Claims;
import dev.tenon.jobs.output.OutputClaim;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.output.OwningRun;
import dev.tenon.jobs.train.ModelRun;
import dev.tenon.jobs.trainset.BuildRun;
import dev.tenon.jobs.trainset.DaySwap;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Has the tracker forget an output, and then deletes its files. Files of others stay, and so does
 * their folder.
 */
public final class DeleteJob implements JobType {
  private static final int LISTED = 10;

  /** The job's result, with the names of the first entries that are left in the folder. */
  public record Result(String deleted, List<String> left) {}

  @Override
  public String name() {
    return DeleteSpec.TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    Storage storage = new Storage(context.roots());
    Path out = Path.of(context.spec().as(DeleteSpec.class).out());
    if (!context.stages().isEmpty()) {
      return new Plan.Done(
          Json.of(
              new Result(
                  out.toString(),
                  storage.list(out).stream()
                      .limit(LISTED)
                      .map(entry -> entry.getFileName().toString())
                      .toList())));
    }
    List<OutputRun<?>> runs = runs(storage, out);
    // A folder that is gone may still have an index.
    if (storage.exists(out)
        && !(storage.isFolder(out)
            && (!runs.isEmpty()
                || storage.list(out).isEmpty()
                || storage.isFolder(out.resolve(BlockFolder.DAYS))
                || ModelRun.find(storage, out).isPresent()))) {
      throw badInput(
          "%s holds nothing that Tenon has a record of; name the --out of a join, a build, a"
              + " training or a scoring.",
          out);
    }
    context.claimOutput(
        Claims.spellings(
            Stream.concat(
                    Stream.of(out, out.resolve(BlockFolder.DAYS)),
                    new Output(out).blockFolders().stream().map(BlockFolder::path))
                .toList()),
        true);
    return new Plan.Stage("delete", List.of(Plan.Task.of(0)));
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    Storage storage = new Storage(context.roots());
    Path out = Path.of(context.spec().as(DeleteSpec.class).out());
    try {
      delete(storage, out, context);
    } catch (IOException e) {
      if (!Failure.isDiskFull(e)) {
        throw e;
      }
      context.confirmLease();
      makeRoom(storage, out);
      delete(storage, out, context);
    }
    return Outcome.done(null);
  }

  /**
   * An orderly deletion writes a claim first. On a full disk the bulk must go before that, by steps
   * that need no room.
   */
  private static void makeRoom(Storage storage, Path out) throws IOException {
    List<OutputRun<?>> runs = runs(storage, out);
    storage.delete(out.resolve(Output.SUCCESS));
    for (OutputRun<?> run : runs) {
      run.reopen();
    }
    for (OutputRun<?> run : runs) {
      for (Path entry : storage.list(run.output().state())) {
        if (entry.getFileName().toString().startsWith(OwningRun.PREFIX)) {
          storage.deleteTree(entry);
        }
      }
      for (Path file : run.output().blockFiles(storage)) {
        if (BlockName.of(file.getFileName().toString())
            .orElseThrow()
            .dataset()
            .equals(run.dataset())) {
          storage.delete(file);
        }
      }
    }
    for (Path entry : storage.list(out.resolve(BlockFolder.DAYS))) {
      storage.deleteTree(entry);
    }

    Optional<ModelRun> model = ModelRun.find(storage, out);
    if (model.isPresent()) {
      model.get().makeRoom();
    }
  }

  private static void delete(Storage storage, Path out, TaskContext context) throws IOException {
    Path parent = out.getParent();
    if (storage.isFolder(out) && storage.isFolder(out.resolve(BlockFolder.DAYS))) {
      new DaySwap(storage, out, context)
          .delete(storage.list(out).stream().filter(BlockFolder::isDay).toList(), true);
    } else if (BlockFolder.isDay(out)
        && parent != null
        && storage.reaches(parent)
        && storage.isFolder(parent.resolve(BlockFolder.DAYS))) {
      new DaySwap(storage, parent, context).delete(List.of(out), false);
    }
    for (OutputRun<?> run : runs(storage, out)) {
      OutputClaim.delete(run, context);
    }
    Optional<ModelRun> model = ModelRun.find(storage, out);
    if (model.isPresent()) {
      OutputClaim.delete(model.get(), context);
    }
    context.confirmLease();
    storage.deleteTree(out.resolve(BlockFolder.DAYS));
    if (out.getParent() != null && storage.reaches(out.getParent())) {
      storage.delete(out);
    }
  }

  /** Whether a job may still be at work there, as far as the files tell. */
  public static boolean isUnfinished(Storage storage, Path out) throws IOException {
    for (OutputRun<?> run : runs(storage, out)) {
      if (!run.isRefused() && !storage.exists(run.report())) {
        return true;
      }
    }
    return storage.isFolder(out)
        && (Unfinished.isMarked(storage, out)
            || ModelRun.find(storage, out).filter(ModelRun::isUnderWay).isPresent());
  }

  /** A join's, each party's, or those of a build and its days. */
  private static List<OutputRun<?>> runs(Storage storage, Path out) throws IOException {
    if (!storage.isFolder(out)) {
      return List.of();
    }
    List<OutputRun<?>> runs = new ArrayList<>(BuildRun.under(storage, out));
    for (Output output :
        List.of(
            new Output(out),
            new Output(out, Side.LEADER.word()),
            new Output(out, Side.FOLLOWER.word()))) {
      Run.find(storage, output)
          .filter(
              run -> Objects.equals(Plans.output(run.manifest().plan()).party(), output.party()))
          .ifPresent(runs::add);
    }
    return runs;
  }
}
