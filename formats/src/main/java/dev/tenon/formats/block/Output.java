package dev.tenon.formats.block;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a join's output folder.
 *
 * @param party the role of a party, or the folder of a day, which keeps everything under that name;
 *     null where both sides are here
 */
public record Output(Path folder, @Nullable String party) {
  public static final String STATE = "_tenon";
  public static final String SCRATCH = "scratch";

  /** In a run's folder: its input or its terms were refused. */
  public static final String REFUSED = "refused";

  /** In the folder of a run that has yet to replace the output's earlier one. */
  public static final String REPLACING = "replacing";

  public static final String REPORT = "report.json";

  /** An empty file beside a side's data. It is written last and deleted first. */
  public static final String SUCCESS = "_SUCCESS";

  /** The jobs that keep their state in such a folder. */
  public static final List<String> KINDS = List.of(JoinSpec.TYPE, BuildSpec.TYPE);

  public static final String MERGED = "merged";
  public static final List<String> SIDES = List.of("leader", "follower", MERGED);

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

  /** Says which run of a kind the folder holds. */
  public Path manifest(String kind) {
    return state().resolve(kind + ".json");
  }

  /** A party's lies among its data files if those are flat. */
  public Path report(BlockFolder blocks) {
    return party == null ? folder.resolve(REPORT) : blocks.ownReport();
  }

  /** Where it may lie. */
  public List<Path> reports() {
    return blockFolders().stream().map(this::report).distinct().toList();
  }

  private Path home() {
    return party == null ? folder : folder.resolve(party);
  }

  /** The folders that a join here may write or delete in. */
  public List<BlockFolder> blockFolders() {
    return (party == null ? SIDES : List.of(party))
        .stream()
            .flatMap(
                side ->
                    Stream.of(false, true).map(flat -> BlockFolder.of(folder.resolve(side), flat)))
            .toList();
  }

  /** All that an overwrite deletes in. A partition's folder may be a link to elsewhere. */
  public List<Path> places(Storage storage) throws IOException {
    List<Path> places = new ArrayList<>(reports());
    places.add(state());
    for (BlockFolder blocks : blockFolders()) {
      places.add(blocks.path());
      if (blocks.isFlat() && storage.isFolder(blocks.path())) {
        places.add(blocks.side());
      }
      blocks.partitions(storage).forEach(partition -> places.add(blocks.metas(partition)));
    }
    return places;
  }

  /** Every data and meta file, whoever wrote it. A block's data comes before its meta. */
  public List<Path> blockFiles(Storage storage) throws IOException {
    List<Path> files = new ArrayList<>();
    for (BlockFolder blocks : blockFolders()) {
      if (blocks.isFlat() && storage.isFolder(blocks.side())) {
        files.addAll(storage.list(blocks.side()));
      }
      for (int partition : blocks.partitions(storage)) {
        files.addAll(storage.list(blocks.metas(partition)));
      }
    }
    files.removeIf(file -> BlockName.of(file.getFileName().toString()).isEmpty());
    return files;
  }
}
