package dev.tenon.jobs.join.state;

import dev.tenon.api.Block;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A partition's checkpoints and blocks in the run's scratch folder, from which any attempt goes on.
 */
public final class StoredJournal implements Journal {
  private final Run run;
  private final Storage storage;
  private final String name;
  private final boolean timer;

  private final Path scratch;

  public StoredJournal(Run run, int partition) {
    this.run = run;
    this.storage = run.storage();
    name = BlockName.partitionFolder(partition);
    scratch = run.scratch().resolve(name);
    timer = run.manifest().plan().output().blockIntervalMillis() > 0;
  }

  public StoredJournal createFolders() throws IOException {
    for (Path folder : List.of(scratch, scratch.resolve("steps"), scratch.resolve("blocks"))) {
      run.createFolder(folder);
    }
    return this;
  }

  @Override
  public Checkpoint latest() throws IOException {
    while (true) {
      List<Path> steps = storage.list(scratch.resolve("steps"));
      // A step that is gone by the time it is read has a successor.
      Optional<Checkpoint> latest =
          steps.isEmpty()
              ? Optional.of(Checkpoint.START)
              : storage.readJson(steps.get(steps.size() - 1), Checkpoint.class);
      if (latest.isPresent()) {
        return latest.get();
      }
    }
  }

  @Override
  public boolean save(Checkpoint checkpoint) throws IOException {
    Path file =
        scratch
            .resolve("steps")
            .resolve(String.format(Locale.ROOT, "%012d.json", checkpoint.step()));
    if (!run.publish(checkpoint, file)) {
      return false;
    }
    // Earlier steps are deleted, so the name was also free if others have gone further since.
    List<Path> steps = storage.list(scratch.resolve("steps"));
    for (Path older : steps.subList(0, steps.size() - 1)) {
      storage.delete(older);
    }
    return steps.get(steps.size() - 1).equals(file);
  }

  @Override
  public void note(List<Block> blocks) {
    try {
      run.publish(
          blocks,
          scratch
              .resolve("blocks")
              .resolve(blocks.get(0).number() + "+" + blocks.size() + ".json"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<Block> blocks(int from) throws IOException {
    SortedMap<Integer, Block> blocks = new TreeMap<>();
    for (Path file : storage.list(scratch.resolve("blocks"))) {
      String[] range = file.getFileName().toString().split("[+.]", -1);
      if (Integer.parseInt(range[0]) + Integer.parseInt(range[1]) > from) {
        Stream.of(run.read(file, Block[].class))
            .forEach(block -> blocks.put(block.number(), block));
      }
    }
    return List.copyOf(blocks.values());
  }

  @Override
  public int recorded(int block) throws IOException {
    return timer ? storage.readJson(cutFile(block), Integer.class).orElse(0) : 0;
  }

  @Override
  public void record(int block, int rows) throws IOException {
    if (timer && !run.publish(rows, cutFile(block)) && recorded(block) != rows) {
      throw new IOException(
          "Another attempt has closed block "
              + block
              + " of "
              + name
              + " elsewhere; the next attempt follows it.");
    }
  }

  private Path cutFile(int block) {
    return scratch.resolve("cut-" + block);
  }
}
