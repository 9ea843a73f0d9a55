package dev.tenon.jobs.output;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.function.IORunnable;

/**
 * Decides whether a run starts, resumes or replaces what an output folder holds. A run that is to
 * replace another waits beside it, with its manifest in a folder of its own, until its input has
 * been checked. That folder is its permit to delete, and a newer job revokes it.
 */
public final class OutputClaim {
  private OutputClaim() {}

  public static <R extends OutputRun<R>> R take(R wanted, boolean overwrite, PlanContext context)
      throws IOException {
    Storage storage = wanted.storage();
    Output output = wanted.output();
    if (storage.exists(output.folder()) && !storage.isFolder(output.folder())) {
      throw badInput("%s is a file; --out needs a folder.", output.folder());
    }
    for (String kind : Output.KINDS) {
      if (!kind.equals(wanted.kind()) && storage.exists(output.manifest(kind))) {
        throw badInput("%s holds a %s; choose another --out.", output.folder(), kind);
      }
    }
    R old = wanted.held().orElse(null);
    if (old == null
        && (output.reports().stream().anyMatch(storage::exists)
            || !output.blockFiles(storage).isEmpty())) {
      throw badInput(
          "%s holds blocks or a report.json that Tenon has no record of; choose another --out.",
          output.folder());
    }
    refuseForeignFiles(wanted);
    boolean other = old != null && !old.jobKey().equals(wanted.jobKey());
    boolean worthless = old != null && isWorthless(old, wanted, other);
    // A job meets its own run when it plans afresh, or when an earlier attempt got this far.
    boolean outdated = old != null && old.mustStartAgain() && old.difference(wanted) == null;
    boolean replaces =
        worthless
            || outdated
            || (old != null && overwrite && (other || old.difference(wanted) != null));
    if (old != null && !replaces) {
      refuseDifference(old, wanted);
    }
    // Listed first, so that no run of a job that claims the folder later is among them.
    List<Path> earlier = runFolders(storage, output);
    if (Claims.isNewest(storage, output.state(), context)) {
      revokeWaiting(wanted, earlier);
    } else if (replaces) {
      throw Claims.overtaken(output.folder());
    }
    if (!replaces) {
      return startOrResume(wanted, context);
    }
    storage.createFolders(wanted.scratch());
    storage.createFolders(permit(wanted.folder()));
    storage.publish(
        Json.of(wanted.manifest()) + "\n",
        wanted.folder(),
        OutputRun.waitingManifest(output, wanted.kind(), wanted.name()));
    if (worthless) {
      install(wanted, context);
    }
    return wanted;
  }

  /** Other programs would read them as part of the table. */
  private static void refuseForeignFiles(OutputRun<?> run) throws IOException {
    for (BlockFolder blocks : run.blocks()) {
      for (Path entry :
          blocks.isFlat() && run.storage().isFolder(blocks.side())
              ? run.storage().list(blocks.side())
              : List.<Path>of()) {
        String name = entry.getFileName().toString();
        if (!name.matches(
                "[_.].*|.*\\.empty\\.parquet|(columns|report)\\.json|"
                    + BlockFolder.NESTED
                    + "|"
                    + Unfinished.MARKER)
            && BlockName.of(name).isEmpty()) {
          throw badInput(
              "%s is no block, and would be read along with them; move it, or choose another"
                  + " --out.",
              entry);
        }
      }
    }
  }

  /** A run that was refused before its first block has nothing to protect. */
  private static <R extends OutputRun<R>> boolean isWorthless(R old, R wanted, boolean ofOtherJob)
      throws IOException {
    boolean unstarted =
        (old.output().party() != null || !ofOtherJob) && old.difference(wanted) != null;
    return (unstarted || old.isRefused()) && old.output().blockFiles(old.storage()).isEmpty();
  }

  private static <R extends OutputRun<R>> R startOrResume(R wanted, PlanContext context)
      throws IOException {
    Storage storage = wanted.storage();
    Output output = wanted.output();
    storage.publish(
        Json.of(wanted.manifest()) + "\n", output.state(), output.manifest(wanted.kind()));
    R run = wanted.held().orElseThrow();
    refuseDifference(run, wanted);
    storage.createFolders(run.scratch());
    context.claimOutput(run.claimed(), run.jobKey().equals(wanted.jobKey()));
    return run;
  }

  private static <R extends OutputRun<R>> void refuseDifference(R held, R wanted) {
    String difference = held.difference(wanted);
    if (difference != null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          held.output().folder()
              + " holds a "
              + held.kind()
              + " with "
              + difference
              + "; pass --overwrite to replace it, or choose another --out.");
    }
  }

  private static List<Path> runFolders(Storage storage, Output output) throws IOException {
    return storage.list(output.state()).stream()
        .filter(entry -> entry.getFileName().toString().startsWith(OutputRun.PREFIX))
        .toList();
  }

  private static Path permit(Path runFolder) {
    return runFolder.resolve(Output.REPLACING);
  }

  /**
   * Ends the runs that have not replaced anything yet, those of this job's earlier attempts too.
   */
  private static void revokeWaiting(OutputRun<?> wanted, List<Path> runs) throws IOException {
    Storage storage = wanted.storage();
    for (Path folder : runs) {
      storage.revoke(permit(folder));
      // With no permit it cannot become the output's run, so this look is final.
      if (wanted.held().filter(held -> !held.folder().equals(folder)).isPresent()) {
        storage.revoke(folder);
      }
    }
  }

  /**
   * Makes sure that the output holds this run, by deleting the earlier one if this one still waits.
   */
  public static <R extends OutputRun<R>> void install(R run, PlanContext context)
      throws IOException {
    install(run, context, () -> {});
  }

  /**
   * The last step comes as soon as the earlier run is out of sight, and before its files are freed.
   */
  static <R extends OutputRun<R>> void install(R run, PlanContext context, IORunnable then)
      throws IOException {
    Storage storage = run.storage();
    Path permit = permit(run.folder());
    R old = run.held().orElse(null);
    if (old == null || !old.folder().equals(run.folder())) {
      if (!run.isWaiting()) {
        throw Claims.overtaken(run.output().folder());
      }
      context.claimOutput(run.claimed(), true);
      if (old != null) {
        new Erasure(old, permit).run();
      }
      storage.replace(Json.of(run.manifest()) + "\n", permit, run.output().manifest(run.kind()));
    }
    then.run();
    Erasure.putBack(run);
    storage.revoke(permit);
  }

  /** Deletes a run with all that it wrote, unless a later job has claimed its output. */
  public static void delete(OutputRun<?> run, Context context) throws IOException {
    Storage storage = run.storage();
    Path state = run.output().state();
    List<Path> earlier = runFolders(storage, run.output());
    if (!Claims.isNewest(storage, state, context)) {
      throw Claims.overtaken(run.output().folder());
    }
    List<Path> claims = storage.list(state).stream().filter(Claims::isClaim).toList();
    for (Path folder : earlier) {
      storage.revoke(folder);
    }
    Path own = state.resolve(OutputRun.PREFIX + UUID.randomUUID());
    storage.createFolders(permit(own));
    new Erasure(run, permit(own)).run();
    Erasure.putBack(run);
    for (Path claim : claims) {
      storage.deleteWhile(claim, permit(own));
    }
    storage.deleteWhile(run.output().manifest(run.kind()), permit(own));
    storage.revoke(own);
    storage.delete(state);
    storage.delete(requireNonNull(state.getParent()));
  }
}
