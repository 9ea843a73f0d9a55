package dev.tenon.jobs.output;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Keeps a run that writes blocks out of a folder with the files of others. */
final class ForeignFiles {
  private ForeignFiles() {}

  /** The flag says whether the folder holds a run of this kind. */
  static void refuse(OutputRun<?> run, boolean held) throws IOException {
    Storage storage = run.storage();
    Output output = run.output();
    for (String kind : Output.KINDS) {
      if (!kind.equals(run.kind()) && storage.exists(output.manifest(kind))) {
        throw badInput("%s holds a %s; choose another --out.", output.folder(), kind);
      }
    }
    if (!held
        && (output.reports().stream().anyMatch(storage::exists)
            || !output.blockFiles(storage).isEmpty())) {
      throw badInput(
          "%s holds blocks or a report.json that Tenon has no record of; choose another --out.",
          output.folder());
    }
    refuseAmongBlocks(run);
  }

  /** Other programs would read them as part of the table. */
  private static void refuseAmongBlocks(OutputRun<?> run) throws IOException {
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
}
