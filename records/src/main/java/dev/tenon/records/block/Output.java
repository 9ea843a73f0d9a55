package dev.tenon.records.block;

import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a join's output folder.
 *
 * @param party the role of a party, which keeps everything under that name; null where both sides
 *     are here
 */
public record Output(Path folder, @Nullable String party) {
  public static final String STATE = "_tenon";
  public static final String SCRATCH = "scratch";

  /** In a run's folder: its input or its terms were refused. */
  public static final String REFUSED = "refused";

  /** In the folder of a run that has yet to replace the output's earlier one. */
  public static final String REPLACING = "replacing";

  public static final String REPORT = "report.json";
  public static final List<String> SIDES = List.of("leader", "follower", "merged");

  public Output(Path folder) {
    this(folder, null);
  }

  /** The folders that a join writes its blocks under, in the order of a block's files. */
  public List<String> sides(boolean merged) {
    return party != null ? List.of(party) : merged ? SIDES.subList(2, 3) : SIDES.subList(0, 2);
  }

  public Path state() {
    return home().resolve(STATE);
  }

  public Path report() {
    return home().resolve(REPORT);
  }

  private Path home() {
    return party == null ? folder : folder.resolve(party);
  }

  public Path blocks(String side) {
    return folder.resolve(side).resolve(BlockName.FOLDER);
  }

  public Path partition(String side, int partition) {
    return blocks(side).resolve(BlockName.partitionFolder(partition));
  }

  /** The {@code data_block} folders that a join here may write or delete in. */
  public List<Path> blockFolders() {
    return (party == null ? SIDES : List.of(party)).stream().map(this::blocks).toList();
  }

  /** All that an overwrite deletes in. A partition's folder may be a link to elsewhere. */
  public List<Path> places(Storage storage) throws IOException {
    List<Path> places = new ArrayList<>(List.of(state(), report()));
    for (Path blocks : blockFolders()) {
      places.add(blocks);
      places.addAll(partitions(storage, blocks));
    }
    return places;
  }

  /** Every data and meta file, whoever wrote it. */
  public List<Path> blockFiles(Storage storage) throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path blocks : blockFolders()) {
      for (Path partition : partitions(storage, blocks)) {
        storage.list(partition).stream()
            .filter(file -> BlockName.of(file.getFileName().toString()).isPresent())
            .forEach(files::add);
      }
    }
    return files;
  }

  /** The partition folders in a {@code data_block} folder. */
  public static List<Path> partitions(Storage storage, Path blocks) throws IOException {
    return storage.isFolder(blocks)
        ? storage.list(blocks).stream()
            .filter(entry -> BlockName.partitionOf(entry.getFileName().toString()) >= 0)
            .toList()
        : List.of();
  }
}
