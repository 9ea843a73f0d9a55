package dev.tenon.jobs.output;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.formats.block.Output;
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

  public static <R extends OwningRun<R>> R take(R wanted, boolean overwrite, PlanContext context)
      throws IOException {
    Storage storage = wanted.storage();
    if (storage.exists(wanted.out()) && !storage.isFolder(wanted.out())) {
      throw badInput("%s is a file; --out needs a folder.", wanted.out());
    }
    R old = wanted.held().orElse(null);
    wanted.refuseForeignFiles(old);
    boolean other = old != null && !old.jobKey().equals(wanted.jobKey());
    boolean worthless = old != null && old.yieldsTo(wanted);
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
    List<Path> earlier = wanted.runFolders();
    if (Claims.isNewest(storage, wanted.state(), context)) {
      revokeWaiting(wanted, earlier);
    } else if (replaces) {
      throw Claims.overtaken(wanted.out());
    }
    if (!replaces) {
      return startOrResume(wanted, context);
    }
    storage.createFolders(wanted.scratch());
    storage.createFolders(permit(wanted.folder()));
    storage.publish(
        Json.of(wanted.manifest()) + "\n",
        wanted.folder(),
        OwningRun.waitingManifest(wanted.folder(), wanted.manifestFile()));
    if (worthless) {
      install(wanted, context);
    }
    return wanted;
  }

  private static <R extends OwningRun<R>> R startOrResume(R wanted, PlanContext context)
      throws IOException {
    Storage storage = wanted.storage();
    storage.publish(Json.of(wanted.manifest()) + "\n", wanted.state(), wanted.manifestFile());
    R run = wanted.held().orElseThrow();
    // Another job may have published its manifest first.
    if (!run.folder().equals(wanted.folder())) {
      refuseDifference(run, wanted);
    }
    storage.createFolders(run.scratch());
    context.claimOutput(run.claimed(), run.jobKey().equals(wanted.jobKey()));
    return run;
  }

  private static <R extends OwningRun<R>> void refuseDifference(R held, R wanted) {
    String difference = held.difference(wanted);
    if (difference != null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          held.out()
              + " holds a "
              + held.kind()
              + " with "
              + difference
              + "; pass --overwrite to replace it, or choose another --out.");
    }
  }

  private static Path permit(Path runFolder) {
    return runFolder.resolve(Output.REPLACING);
  }

  /**
   * Ends the runs that have not replaced anything yet, those of this job's earlier attempts too.
   */
  private static void revokeWaiting(OwningRun<?> wanted, List<Path> runs) throws IOException {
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
  public static <R extends OwningRun<R>> void install(R run, PlanContext context)
      throws IOException {
    install(run, context, () -> {});
  }

  /**
   * The last step comes as soon as the earlier run is out of sight, and before its files are freed.
   */
  static <R extends OwningRun<R>> void install(R run, PlanContext context, IORunnable then)
      throws IOException {
    Storage storage = run.storage();
    Path permit = permit(run.folder());
    R old = run.held().orElse(null);
    if (old == null || !old.folder().equals(run.folder())) {
      // A later job that began at the same moment may not have seen this run, and so has not
      // revoked it.
      if (!run.isWaiting() || !Claims.isNewest(storage, run.state(), context)) {
        throw Claims.overtaken(run.out());
      }
      context.claimOutput(run.claimed(), true);
      if (old != null) {
        old.makeWay(permit);
      }
      storage.replace(Json.of(run.manifest()) + "\n", permit, run.manifestFile());
    }
    then.run();
    run.putBack();
    storage.revoke(permit);
  }

  /** Deletes a run with all that it wrote, unless a later job has claimed its output. */
  public static void delete(OwningRun<?> run, Context context) throws IOException {
    Storage storage = run.storage();
    Path state = run.state();
    List<Path> earlier = run.runFolders();
    if (!Claims.isNewest(storage, state, context)) {
      throw Claims.overtaken(run.out());
    }
    List<Path> claims = storage.list(state).stream().filter(Claims::isClaim).toList();
    for (Path folder : earlier) {
      storage.revoke(folder);
    }
    Path own = state.resolve(OwningRun.PREFIX + UUID.randomUUID());
    storage.createFolders(permit(own));
    run.erase(permit(own));
    run.putBack();
    for (Path claim : claims) {
      storage.deleteWhile(claim, permit(own));
    }
    storage.deleteWhile(run.manifestFile(), permit(own));
    storage.revoke(own);
    storage.delete(state);
    Path home = requireNonNull(state.getParent());
    if (home.getParent() != null && storage.reaches(home.getParent())) {
      storage.delete(home);
    }
  }
}
