package dev.tenon.jobs.output;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Shows the blocks of a run that has {@link OutputRun#stages staged} them all. Each step can be
 * repeated, since a file leaves the staged ones only as it comes into place.
 */
public final class StagedBlocks {
  private final OutputRun<?> run;
  private final Storage storage;
  private final List<Side> sides = new ArrayList<>();

  private record Copy(Path staged, Path target) {}

  /**
   * What one side has staged.
   *
   * @param metas by partition, in order
   * @param assembled a folder with all of the side's data files, if it can appear by a rename
   */
  private record Side(
      BlockFolder blocks, List<Copy> data, List<List<Copy>> metas, @Nullable Path assembled) {}

  /** Replaces the run that the output holds, if this one is waiting to. */
  public static <R extends OutputRun<R>> void publish(R run, PlanContext context)
      throws IOException {
    if (run.isFinished()) {
      return;
    }
    // A run that is to replace another keeps all its files staged until it has done so.
    boolean owns =
        !run.isWaiting()
            && run.held().filter(held -> held.folder().equals(run.folder())).isPresent();
    for (BlockFolder blocks : owns ? run.blocks() : List.<BlockFolder>of()) {
      if (!blocks.isFlat() && !run.storage().isRemote(blocks.side())) {
        movePartitions(run, blocks);
      }
    }
    StagedBlocks staged = new StagedBlocks(run);
    OutputClaim.install(run, context, staged::show);
  }

  /**
   * Shows each partition that has no folder yet by one rename, in place of a link for each file.
   */
  private static void movePartitions(OutputRun<?> run, BlockFolder blocks) throws IOException {
    Storage storage = run.storage();
    for (int partition : run.outputPartitions()) {
      Path staged = run.staging(blocks).metas(partition);
      Path target = blocks.metas(partition);
      // Each block has a data file and a meta.
      int files = 2 * run.index(partition).size();
      if (files > 0 && !storage.exists(target) && storage.list(staged).size() == files) {
        storage.createFolders(blocks.path());
        try {
          storage.move(staged, target);
        } catch (FileSystemException e) {
          // An equal job has moved it first, or it stays for the links, which name the cause if
          // they fail too.
        }
      }
    }
    if (storage.isFolder(blocks.path())) {
      storage.force(blocks.path());
    }
  }

  private StagedBlocks(OutputRun<?> run) throws IOException {
    this.run = run;
    storage = run.storage();
    boolean waiting = run.isWaiting();
    for (BlockFolder blocks : run.blocks()) {
      BlockFolder staging = run.staging(blocks);
      Set<Path> there = new HashSet<>();
      for (int partition : run.outputPartitions()) {
        there.addAll(staging.entries(storage, partition));
      }
      List<Block> index = there.isEmpty() && !waiting ? List.of() : run.index();
      List<Copy> data = new ArrayList<>();
      Map<Integer, List<Copy>> metas = new TreeMap<>();
      for (Block block : index) {
        BlockName name = new BlockName(run.dataset(), block.partition(), block.number());
        Path file = staging.data(block.partition(), block.id());
        // The others have been moved, or were in place before a run that had finished was mended.
        if (there.contains(staging.meta(name)) && there.contains(file)) {
          data.add(new Copy(file, blocks.data(block.partition(), block.id())));
          metas
              .computeIfAbsent(block.partition(), any -> new ArrayList<>())
              .add(new Copy(staging.meta(name), blocks.meta(name)));
        } else if (waiting) {
          throw Claims.lost(run.out());
        }
      }
      boolean renames =
          blocks.isFlat()
              && !storage.isRemote(blocks.side())
              && !data.isEmpty()
              && data.size() == index.size();
      sides.add(
          new Side(blocks, data, List.copyOf(metas.values()), renames ? assemble(data) : null));
    }
  }

  private Path assemble(List<Copy> data) throws IOException {
    Path folder = storage.createFolder(run.scratch().resolve("whole-" + UUID.randomUUID()));
    for (Copy file : data) {
      storage.publish(file.staged(), folder.resolve(file.target().getFileName()));
    }
    storage.force(folder);
    return folder;
  }

  private void show() throws IOException {
    List<Side> oneByOne = new ArrayList<>();
    for (Side side : sides) {
      WholeFolder folder = WholeFolder.of(run, side.blocks().side());
      if (side.assembled() == null || folder.hasData() || !folder.moveIn(side.assembled())) {
        oneByOne.add(side);
      }
    }
    for (Side side : oneByOne) {
      if (side.blocks().isFlat() && storage.isRemote(side.blocks().side())) {
        Unfinished.mark(storage, side.blocks().side(), run.folder(), run.kind(), run.jobKey());
      }
      // A link takes less time than handing it to a thread, unlike an upload.
      boolean remote = storage.isRemote(side.blocks().side());
      copy(
          List.copyOf(
              side.data().stream()
                  .collect(
                      Collectors.groupingBy(
                          file ->
                              remote ? file.target() : requireNonNull(file.target().getParent()),
                          LinkedHashMap::new,
                          Collectors.toList()))
                  .values()));
    }
    for (Side side : sides) {
      for (int partition : run.outputPartitions()) {
        storage.createFolders(side.blocks().metas(partition));
      }
      copy(side.metas());
      Unfinished.unmark(storage, side.blocks().side());
    }
  }

  /** The groups go side by side, and the files of each in order. */
  private void copy(List<List<Copy>> groups) throws IOException {
    List<Path> folders =
        groups.stream()
            .map(group -> requireNonNull(group.get(0).target().getParent()))
            .distinct()
            .toList();
    for (Path folder : folders) {
      storage.createFolders(folder);
    }
    ReadAhead.all(
        groups.stream()
            .<Callable<Boolean>>map(
                group ->
                    () -> {
                      for (Copy file : group) {
                        BlockPublisher.publishOnce(storage, file.staged(), file.target());
                      }
                      return true;
                    })
            .toList());
    for (Path folder : folders) {
      storage.force(folder);
    }
  }
}
