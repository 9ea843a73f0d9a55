package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.join.party.Mailbox;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Decides whether a join starts, resumes or replaces what an output folder holds. */
final class OutputClaim {
  private OutputClaim() {}

  /** The check is made just before anything is deleted. */
  static Run take(Storage storage, Output output, Manifest wanted, Runnable check)
      throws IOException {
    if (storage.exists(output.folder()) && !storage.isFolder(output.folder())) {
      throw badInput("%s is a file; --out needs a folder.", output.folder());
    }
    Optional<Run> found = Run.find(storage, output);
    if (found.isEmpty()) {
      if (storage.exists(output.report()) || !output.blockFiles(storage).isEmpty()) {
        throw badInput(
            "%s holds blocks or a report.json that Tenon has no record of; choose another --out.",
            output.folder());
      }
    } else if (mustGo(found.get(), wanted)) {
      check.run();
      erase(found.get());
    }
    storage.createFolders(output.state());
    storage.publish(Json.of(wanted) + "\n", output.state(), Run.manifestFile(output));
    Run run = Run.find(storage, output).orElseThrow();
    String difference = run.manifest().difference(wanted);
    if (difference != null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          output.folder()
              + " holds a join with "
              + difference
              + "; pass --overwrite to replace it, or choose another --out.");
    }
    storage.createFolders(run.scratch());
    return run;
  }

  private static boolean mustGo(Run old, Manifest wanted) throws IOException {
    if (old.manifest().jobKey().equals(wanted.jobKey())) {
      return false;
    }
    // A run that bad input stopped before its first block has nothing to protect.
    boolean unstarted = old.output().party() != null && old.manifest().difference(wanted) != null;
    return wanted.options().overwrite()
        || ((unstarted || old.mailbox().has(Mailbox.Mark.REFUSED))
            && old.output().blockFiles(old.storage()).isEmpty());
  }

  /**
   * The run's folder goes before its blocks, so that an attempt still at work can publish no more.
   */
  private static void erase(Run old) throws IOException {
    Storage storage = old.storage();
    Output output = old.output();
    storage.delete(output.report());
    storage.deleteTree(old.folder());
    String name = old.manifest().options().name();
    List<Path> files = new ArrayList<>(output.blockFiles(storage));
    // Backwards, so that each meta goes before its data and no gap opens.
    Collections.reverse(files);
    for (Path file : files) {
      if (BlockName.of(file.getFileName().toString()).orElseThrow().dataset().equals(name)) {
        storage.delete(file);
      }
    }
    if (old.manifest().options().merge()) {
      storage.delete(old.columnsFile());
    }
    for (String side : output.sides(old.manifest().options().merge())) {
      for (int partition : old.manifest().partitions()) {
        storage.delete(output.partition(side, partition));
      }
      storage.delete(output.blocks(side));
      storage.delete(output.folder().resolve(side));
    }
    storage.delete(Run.manifestFile(output));
  }
}
