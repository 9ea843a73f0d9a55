package dev.tenon.jobs.join.state;

import dev.tenon.api.Block;
import dev.tenon.formats.block.BlockName;
import dev.tenon.storage.Storage;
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
  private static final String CUT = "cut-";

  /** A note of this many blocks is merged no further. */
  private static final int FULL_NOTE = 1000;

  private static final int SMALL_NOTES = 8;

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
    if (!steps.get(steps.size() - 1).equals(file)) {
      return false;
    }
    merge(checkpoint.blocks());
    return true;
  }

  @Override
  public void note(List<Block> blocks) {
    try {
      run.publish(blocks, noteFile(blocks));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path noteFile(List<Block> blocks) {
    return scratch
        .resolve("blocks")
        .resolve(blocks.get(0).number() + "+" + blocks.size() + ".json");
  }

  /** A file of consecutive blocks. */
  private record Note(Path file, int first, int count) {
    static Note of(Path file) {
      String[] range = file.getFileName().toString().split("[+.]", -1);
      return new Note(file, Integer.parseInt(range[0]), Integer.parseInt(range[1]));
    }
  }

  private List<Note> notes() throws IOException {
    return storage.list(scratch.resolve("blocks")).stream().map(Note::of).toList();
  }

  /**
   * Makes one note of many small ones, and drops the cuts that it tells, so that files do not pile
   * up with the steps.
   */
  private void merge(int written) throws IOException {
    List<Note> small =
        notes().stream()
            .filter(note -> note.count < FULL_NOTE && note.first + note.count <= written)
            .toList();
    if (small.size() <= SMALL_NOTES) {
      return;
    }
    int first = small.stream().mapToInt(Note::first).min().orElseThrow();
    List<Block> blocks =
        blocks(first).stream()
            .filter(block -> block.number() >= first && block.number() < written)
            .toList();
    run.publish(blocks, noteFile(blocks));
    for (Note note : small) {
      if (!note.file.equals(noteFile(blocks))) {
        storage.delete(note.file);
      }
    }
    for (Path file : timer ? storage.list(scratch) : List.<Path>of()) {
      String entry = file.getFileName().toString();
      if (entry.startsWith(CUT) && Integer.parseInt(entry.substring(CUT.length())) < written) {
        storage.delete(file);
      }
    }
  }

  @Override
  public List<Block> blocks(int from) throws IOException {
    SortedMap<Integer, Block> blocks = new TreeMap<>();
    List<Note> listed = List.of();
    // A merge may replace notes while they are listed or read, and then changes the listing.
    for (List<Note> notes = notes(); !notes.equals(listed); notes = notes()) {
      listed = notes;
      for (Note note : notes) {
        if (note.first + note.count > from) {
          storage.readJson(note.file, Block[].class).stream()
              .flatMap(Stream::of)
              .forEach(block -> blocks.put(block.number(), block));
        }
      }
    }
    return List.copyOf(blocks.values());
  }

  /** A block's note comes before its cut goes, so the notes are asked last, and decide. */
  @Override
  public int recorded(int block) throws IOException {
    if (!timer) {
      return 0;
    }
    int cut = storage.readJson(cutFile(block), Integer.class).orElse(0);
    return blocks(block).stream()
        .filter(noted -> noted.number() == block)
        .map(noted -> Math.toIntExact(noted.rows()))
        .findFirst()
        .orElse(cut);
  }

  @Override
  public void record(int block, int rows) throws IOException {
    if (!timer) {
      return;
    }
    run.publish(rows, cutFile(block));
    if (recorded(block) != rows) {
      throw new IOException(
          "Another attempt has closed block "
              + block
              + " of "
              + name
              + " elsewhere; the next attempt follows it.");
    }
  }

  private Path cutFile(int block) {
    return scratch.resolve(CUT + block);
  }
}
