package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.write.Layout;
import dev.tenon.join.write.Tally;
import dev.tenon.records.block.BlockFolder;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Output;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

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

  /** With what the scans have found, once that is known. */
  public Layout layout() throws IOException {
    return storage.readJson(layoutFile(), Layout.class).orElse(manifest.layout());
  }

  /** Where each of a block's files lies. Over sources, that is settled by their first rows. */
  public List<BlockFolder> blocks() throws IOException {
    JoinPlan plan = manifest.plan();
    List<RowFormat> formats = (manifest.grows() ? layout() : manifest.layout()).outFormats(plan);
    List<String> sides = output.sides(plan.output().merge());
    return IntStream.range(0, sides.size())
        .mapToObj(
            at ->
                BlockFolder.of(
                    output.folder().resolve(sides.get(at)), formats.get(at).isColumnar()))
        .toList();
  }

  public Path report() throws IOException {
    return output.report(blocks().get(0));
  }

  /** Stands in a flat folder that has no block, so that other programs find its columns. */
  public Path emptyFile(BlockFolder blocks) {
    return blocks.side().resolve(manifest.plan().output().name() + ".empty.parquet");
  }

  /** The counts of a partition in which keys meet, where they are known before it is written. */
  public Path matchedFile(int partition) {
    return folder().resolve("matched-" + partition + ".json");
  }

  public Path columnsFile() throws IOException {
    return blocks().get(0).columnsFile();
  }

  /** False if the file was there. */
  public boolean publish(Object value, Path file) throws IOException {
    return storage.publish(Json.of(value) + "\n", folder(), file);
  }

  public <T> T read(Path file, Class<T> type) throws IOException {
    return storage.readJson(file, type).orElseThrow(() -> new NoSuchFileException(file.toString()));
  }

  /** A partition's result, if it is there and so are all its blocks. */
  public Optional<Joined> joined(int partition) throws IOException {
    Optional<Joined> joined = storage.readJson(joinedFile(partition), Joined.class);
    String name = manifest.plan().output().name();
    for (BlockFolder folder : joined.isEmpty() ? List.<BlockFolder>of() : blocks()) {
      Set<Path> files = Set.copyOf(folder.files(storage, partition));
      joined =
          joined.filter(
              done ->
                  done.blocks().stream()
                      .allMatch(
                          block ->
                              files.contains(folder.data(partition, block.id()))
                                  && files.contains(
                                      folder.meta(
                                          new BlockName(name, partition, block.number())))));
    }
    return joined;
  }

  /** Is there if no leader row has several pairs, in an output in the leader's whole order. */
  public Path singlePairsFile() {
    return folder().resolve("single-pairs.json");
  }

  public Tally matched(int partition) throws IOException {
    return read(matchedFile(partition), Tally.class);
  }
}
