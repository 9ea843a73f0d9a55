package dev.tenon.formats.block;

import static java.util.Objects.requireNonNull;

import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where one side's blocks lie. Fedlearner's layout has data files and metas side by side, in a
 * folder for each partition. A flat one has only the data files in the side's folder, so that other
 * programs read it as a table, and the rest beside that, as in {@code _merged_blocks}.
 *
 * @param path the folder that holds the partition folders
 */
public record BlockFolder(Path path) {
  public static final String NESTED = "data_block";

  /** The folder of one day's blocks, of those that {@code --each} fills, is this and the date. */
  public static final String DAY = "dt=";

  /** The column that other programs make of that. */
  public static final String DAY_COLUMN = "dt";

  /**
   * Beside the days' folders. It stands for all of their blocks, whose ids then start with the
   * day's folder.
   */
  public static final String DAYS = "_days";

  /** A day's metas lie inside its folder, since Spark would read any name with a = beside it. */
  private static final String IN_DAY = "_blocks";

  private static final Pattern FLAT = Pattern.compile("_(leader|follower|merged)_blocks");

  public static BlockFolder of(Path side, boolean flat) {
    return new BlockFolder(
        !flat
            ? side.resolve(NESTED)
            : isDay(side)
                ? side.resolve(IN_DAY)
                : side.resolveSibling("_" + side.getFileName() + "_blocks"));
  }

  public static boolean isDay(Path folder) {
    return String.valueOf(folder.getFileName()).matches(DAY + "\\d{4}-\\d\\d-\\d\\d");
  }

  /**
   * The side that a folder of blocks or of a partition belongs to; any other folder stands for
   * itself.
   */
  public static Path sideOf(Path folder) {
    boolean partition = BlockName.partitionOf(String.valueOf(folder.getFileName())) >= 0;
    return new BlockFolder(partition ? requireNonNull(folder.getParent()) : folder).side();
  }

  /** The one that a side's folder has, if any. */
  public static Optional<BlockFolder> find(Storage storage, Path side) {
    return Stream.of(of(side, false), of(side, true))
        .filter(
            folder ->
                folder.side().equals(side)
                    && storage.reaches(folder.path)
                    && storage.isFolder(folder.path))
        .findFirst();
  }

  public boolean isFlat() {
    return path.endsWith(IN_DAY)
        || path.endsWith(DAYS)
        || FLAT.matcher(String.valueOf(path.getFileName())).matches();
  }

  /** The folder that users name. */
  public Path side() {
    Matcher flat = FLAT.matcher(String.valueOf(path.getFileName()));
    return flat.matches()
        ? path.resolveSibling(flat.group(1))
        : path.endsWith(NESTED) || isFlat() ? requireNonNull(path.getParent()) : path;
  }

  /** The folder of a partition's metas. */
  public Path metas(int partition) {
    return path.resolve(BlockName.partitionFolder(partition));
  }

  public Path meta(BlockName block) {
    return metas(block.partition()).resolve(block.meta());
  }

  /** The folder of a partition's data files. */
  public Path dataFolder(int partition) {
    return isFlat() ? side() : metas(partition);
  }

  public Path data(int partition, String id) {
    return dataFolder(partition).resolve(id + (isFlat() ? ".parquet" : ".data"));
  }

  /** Says which side each merged column came from. */
  public Path columnsFile() {
    return (isFlat() ? path : side()).resolve("columns.json");
  }

  /** A party's report. Other programs pass over a name that starts with an underscore. */
  public Path ownReport() {
    return side().resolve((isFlat() ? "_" : "") + Output.REPORT);
  }

  /** The numbers of the partitions that have a folder. */
  public List<Integer> partitions(Storage storage) throws IOException {
    return storage.isFolder(path)
        ? storage.list(path).stream()
            .map(entry -> BlockName.partitionOf(entry.getFileName().toString()))
            .filter(number -> number >= 0)
            .toList()
        : List.of();
  }

  /** Returns all that lies where a partition's data files and metas do. */
  public Set<Path> entries(Storage storage, int partition) throws IOException {
    Set<Path> all = new HashSet<>(storage.list(metas(partition)));
    all.addAll(isFlat() ? storage.list(side()) : List.of());
    return all;
  }

  /** A partition's data files and metas, whoever wrote them. */
  public List<Path> files(Storage storage, int partition) throws IOException {
    List<Path> all = new ArrayList<>(isFlat() ? storage.list(side()) : List.of());
    all.removeIf(
        file ->
            BlockName.of(file.getFileName().toString())
                .filter(name -> name.partition() == partition)
                .isEmpty());
    storage.list(metas(partition)).stream()
        .filter(file -> BlockName.of(file.getFileName().toString()).isPresent())
        .forEach(all::add);
    return all;
  }
}
