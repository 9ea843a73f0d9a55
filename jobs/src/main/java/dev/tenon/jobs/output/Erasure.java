package dev.tenon.jobs.output;

import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Deletes what a run has written, as long as the permit has not been revoked. */
record Erasure(OutputRun<?> old, Path permit) {
  /**
   * The run's folder goes before its blocks, so that an attempt still at work can publish no more.
   */
  void run() throws IOException {
    Storage storage = old.storage();
    Output output = old.output();
    unfinish();
    storage.revoke(old.folder());
    // Its last planner may have finished it in between.
    unfinish();
    List<WholeFolder> tables = new ArrayList<>();
    for (Path side : output.party() == null ? sides() : List.<Path>of()) {
      WholeFolder folder = WholeFolder.of(old, side);
      if (storage.isRemote(side) && folder.hasData()) {
        Unfinished.mark(storage, side, permit, old.kind(), old.jobKey());
      } else if (folder.hasData()) {
        tables.add(folder);
      }
    }
    Set<Path> whole = tables.stream().map(WholeFolder::folder).collect(Collectors.toSet());
    List<Path> files = new ArrayList<>(output.blockFiles(storage));
    // Backwards, so that each meta goes before its data and no gap opens.
    Collections.reverse(files);
    for (Path file : files) {
      if (!whole.contains(file.getParent())
          && BlockName.of(file.getFileName().toString())
              .orElseThrow()
              .dataset()
              .equals(old.dataset())) {
        storage.deleteWhile(file, permit);
      }
    }
    // Both layouts, since over sources the one that was used has gone with the run's folder.
    for (BlockFolder blocks : output.blockFolders()) {
      if (sides().contains(blocks.side())) {
        eraseRest(blocks, whole.contains(blocks.side()));
      }
    }
    for (WholeFolder table : tables) {
      table.takeAway(permit);
    }
  }

  private List<Path> sides() {
    return old.output().sides(old.merged()).stream().map(old.output().folder()::resolve).toList();
  }

  private void unfinish() throws IOException {
    for (Path side : sides()) {
      old.storage().deleteWhile(side.resolve(Output.SUCCESS), permit);
    }
    for (Path report : old.output().reports()) {
      old.storage().deleteWhile(report, permit);
    }
  }

  private void eraseRest(BlockFolder blocks, boolean staysWhole) throws IOException {
    Storage storage = old.storage();
    if (old.merged()) {
      storage.deleteWhile(blocks.columnsFile(), permit);
    }
    for (int partition : old.outputPartitions()) {
      storage.delete(blocks.metas(partition));
    }
    storage.delete(blocks.path());
    if (!staysWhole) {
      if (old.merged()) {
        storage.deleteWhile(blocks.side().resolve(Lineage.FILE), permit);
      }
      storage.deleteWhile(old.emptyFile(blocks), permit);
      storage.deleteWhile(blocks.side().resolve(Unfinished.MARKER), permit);
      storage.delete(blocks.side());
    }
  }

  /** Returns the files of others that were set aside, whichever run's side they lay in. */
  static void putBack(OutputRun<?> run) throws IOException {
    for (String side : run.output().party() == null ? Output.SIDES : List.<String>of()) {
      Path folder = run.output().folder().resolve(side);
      if (run.storage().reaches(folder)) {
        WholeFolder.of(run, folder).putBack();
      }
    }
  }
}
