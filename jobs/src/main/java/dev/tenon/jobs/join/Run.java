package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.party.Mailbox;
import dev.tenon.join.party.Terms;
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
record Run(Storage storage, Output output, Manifest manifest) {
  /** The result of one partition, its part of the block index and, over sources, what it read. */
  record Joined(Tally tally, List<Block> blocks, Map<Side, ScanSummary> read) {}

  /** Which side each merged column came from. */
  record Columns(List<String> follower, List<String> leader, int version) {}

  static Path manifestFile(Output output) {
    return output.state().resolve("join.json");
  }

  /** The run that an output folder holds. */
  static Optional<Run> find(Storage storage, Output output) throws IOException {
    return storage.isFolder(output.state())
        ? at(storage, output, manifestFile(output))
        : Optional.empty();
  }

  /** The run of this name, if the folder holds it or it is still to replace the one there. */
  static Optional<Run> find(Storage storage, Output output, String name) throws IOException {
    // In this order, since a replacement moves the manifest from the one place to the other.
    Optional<Run> waiting =
        at(storage, output, waitingManifest(output.state().resolve(Limits.name("run", name))));
    return (waiting.isPresent() ? waiting : find(storage, output))
        .filter(run -> run.manifest.run().equals(name) && storage.exists(run.folder()));
  }

  static Path waitingManifest(Path runFolder) {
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

  Path folder() {
    return output.state().resolve(Limits.name("run", manifest.run()));
  }

  Path scratch() {
    return folder().resolve(Output.SCRATCH);
  }

  /** Whether the output's blocks are still those of an earlier run. */
  boolean isWaiting() {
    return storage.exists(waitingManifest(folder()));
  }

  Mailbox mailbox() {
    return new Mailbox(storage, folder());
  }

  /** Whether its partitions go step by step: over a source, or behind a leader that has one. */
  boolean grows() throws IOException {
    return manifest.grows() || (follows() && mailbox().peer().filter(Terms::grows).isPresent());
  }

  /** Whether the leader is another party. */
  boolean follows() {
    return Side.FOLLOWER.word().equals(output.party());
  }

  /**
   * A partition's result as soon as its blocks are written. Behind another party, it then waits for
   * that one's.
   */
  Path matchedFile(int partition) {
    return follows()
        ? scratch().resolve(joinedFile(partition).getFileName())
        : joinedFile(partition);
  }

  /** Notes that the input was refused. */
  void refuse() throws IOException {
    mailbox().mark(Mailbox.Mark.REFUSED);
  }

  Path layoutFile() {
    return folder().resolve("layout.json");
  }

  Path joinedFile(int partition) {
    return folder().resolve(BlockName.partitionFolder(partition) + ".json");
  }

  Path columnsFile() {
    return output.blocks("merged").resolveSibling("columns.json");
  }

  /** False if the file was there. */
  boolean publish(Object value, Path file) throws IOException {
    return storage.publish(Json.of(value) + "\n", folder(), file);
  }

  <T> T read(Path file, Class<T> type) throws IOException {
    return storage.readJson(file, type).orElseThrow(() -> new NoSuchFileException(file.toString()));
  }

  /** Over sources, each partition says what it has read instead. */
  List<ScanSummary> summaries(Side side) throws IOException {
    return grows() ? List.of() : new Scans(this).summaries(side);
  }

  Keys keys(Side side, int partition) throws IOException {
    return side == Side.LEADER && follows()
        ? mailbox().keys(mailbox().parcels(partition, 0))
        : new Scans(this).keys(side, partition);
  }

  List<Path> blockFolders(int partition) {
    return output.sides(manifest.plan().output().merge()).stream()
        .map(side -> output.partition(side, partition))
        .toList();
  }

  /** A partition's result, if it is there and so are all its blocks. */
  Optional<Joined> joined(int partition) throws IOException {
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
