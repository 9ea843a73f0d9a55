package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.write.Tally;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One run's files under {@code _tenon}. Each step publishes its result there, so a step that finds
 * its result has nothing to do. Bulky files lie in a scratch folder, which goes when the join ends.
 */
public record Run(Storage storage, Output output, Manifest manifest) {
  /** The result of one partition, its part of the block index and, over sources, what it read. */
  public record Joined(Tally tally, List<Block> blocks, Map<Side, ScanSummary> read) {}

  /** Which side each merged column came from. */
  public record Columns(List<String> follower, List<String> leader, int version) {}

  public static Path manifestFile(Output output) {
    return output.state().resolve("join.json");
  }

  /** The run that an output folder holds. */
  public static Optional<Run> find(Storage storage, Output output) throws IOException {
    return storage.isFolder(output.state())
        ? at(storage, output, manifestFile(output))
        : Optional.empty();
  }

  /** The run of this name, if the folder holds it or it is still to replace the one there. */
  public static Optional<Run> find(Storage storage, Output output, String name) throws IOException {
    // In this order, since a replacement moves the manifest from the one place to the other.
    Optional<Run> waiting =
        at(storage, output, waitingManifest(output.state().resolve(Limits.name("run", name))));
    return (waiting.isPresent() ? waiting : find(storage, output))
        .filter(run -> run.manifest.run().equals(name) && storage.exists(run.folder()));
  }

  public static Path waitingManifest(Path runFolder) {
    return runFolder.resolve(Output.REPLACING).resolve("join.json");
  }

  private static Optional<Run> at(Storage storage, Output output, Path file) throws IOException {
    Optional<Json> stored = storage.readJson(file, Json.class);
    if (stored.isPresent()
        && !(stored.get().as(Map.class).get("version") instanceof Integer version
            && version >= 1
            && version <= Manifest.VERSION)) {
      throw badInput(
          "%s was written by a newer Tenon; use that one, or another folder.", output.folder());
    }
    return stored.map(json -> new Run(storage, output, json.as(Manifest.class)));
  }

  public Path folder() {
    return output.state().resolve(Limits.name("run", manifest.run()));
  }

  public Path scratch() {
    return folder().resolve(Output.SCRATCH);
  }

  /** Whether the output's blocks are still those of an earlier run. */
  public boolean isWaiting() {
    return storage.exists(waitingManifest(folder()));
  }

  /** Notes that the run was refused, so that a later one may replace it while it has no blocks. */
  public void refuse() throws IOException {
    if (!isRefused()) {
      storage.publish("", folder(), folder().resolve(Output.REFUSED));
    }
  }

  public boolean isRefused() {
    return storage.exists(folder().resolve(Output.REFUSED));
  }

  /** Makes a folder in one of the run's, durably. It fails once the run has been overwritten. */
  void createFolder(Path folder) throws IOException {
    if (!storage.exists(folder)) {
      storage.force(requireNonNull(storage.createFolder(folder).getParent()));
    }
  }

  public Path layoutFile() {
    return folder().resolve("layout.json");
  }

  public Path joinedFile(int partition) {
    return folder().resolve(BlockName.partitionFolder(partition) + ".json");
  }

  public Path columnsFile() {
    return output.blocks("merged").resolveSibling("columns.json");
  }

  /** False if the file was there. */
  public boolean publish(Object value, Path file) throws IOException {
    return storage.publish(Json.of(value) + "\n", folder(), file);
  }

  public <T> T read(Path file, Class<T> type) throws IOException {
    return storage.readJson(file, type).orElseThrow(() -> new NoSuchFileException(file.toString()));
  }

  public List<Path> blockFolders(int partition) {
    return output.sides(manifest.plan().output().merge()).stream()
        .map(side -> output.partition(side, partition))
        .toList();
  }

  /** A partition's result, if it is there and so are all its blocks. */
  public Optional<Joined> joined(int partition) throws IOException {
    Optional<Joined> joined = storage.readJson(joinedFile(partition), Joined.class);
    String name = manifest.plan().output().name();
    for (Path folder : blockFolders(partition)) {
      Set<Path> files = Set.copyOf(storage.list(folder));
      joined =
          joined.filter(
              done ->
                  done.blocks().stream()
                      .allMatch(
                          block ->
                              files.contains(folder.resolve(block.id() + ".data"))
                                  && files.contains(
                                      folder.resolve(
                                          new BlockName(name, partition, block.number()).meta()))));
    }
    return joined;
  }
}
