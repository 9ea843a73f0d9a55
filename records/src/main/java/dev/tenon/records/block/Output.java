package dev.tenon.records.block;

import dev.tenon.api.join.JoinSpec;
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
  public static final String REPORT = "report.json";
  public static final List<String> SIDES = List.of("leader", "follower", "merged");

  public Output(Path folder) {
    this(folder, null);
  }

  public static Output of(JoinSpec spec) {
    return new Output(Path.of(spec.out()), spec.role());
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

  /** Every data and meta file, whoever wrote it. */
  public List<Path> blockFiles(Storage storage) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String side : party == null ? SIDES : List.of(party)) {
      for (Path partition : partitions(storage, blocks(side))) {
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
