package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.RowStore;
import dev.tenon.join.scan.Scanner;
import dev.tenon.join.scan.Spread;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.BlockWriter;
import dev.tenon.records.storage.Scratch;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one partition of a join over sources keeps under {@code _tenon}. */
final class PartitionFiles implements BlockWriter.Cuts {
  private final Run run;
  private final Storage storage;
  private final String name;
  private final boolean timer;

  /** What only an unfinished join needs. */
  private final Path scratch;

  PartitionFiles(Run run, int partition) {
    this.run = run;
    this.storage = run.storage();
    name = BlockName.partitionFolder(partition);
    scratch = run.scratch().resolve(name);
    timer = run.manifest().plan().output().blockIntervalMillis() > 0;
  }

  void createFolders() throws IOException {
    for (Path folder :
        List.of(
            scratch,
            scratch.resolve("steps"),
            scratch.resolve("blocks"),
            run.folder().resolve(name))) {
      if (!storage.exists(folder)) {
        storage.force(requireNonNull(storage.createFolder(folder).getParent()));
      }
    }
  }

  Checkpoint latest() throws IOException {
    List<Path> steps = storage.list(scratch.resolve("steps"));
    return steps.isEmpty()
        ? Checkpoint.START
        : run.read(steps.get(steps.size() - 1), Checkpoint.class);
  }

  /** False if another attempt has stored this step first, or a later one. */
  boolean save(Checkpoint checkpoint) throws IOException {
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

  Path keyFile(Side side, int number) {
    return scratch.resolve(side.word() + "-" + number + ".keys");
  }

  /** A peer's rows have no file here but that of their keys. */
  private Path keyFile(Side side, InputState.Taken taken) {
    return remote(side) ? run.folder().resolve(taken.file().path()) : keyFile(side, taken.number());
  }

  private boolean remote(Side side) {
    return side == Side.LEADER && run.follows();
  }

  void deleteRetired(Side side, InputState before, InputState after) throws IOException {
    Set<InputState.Taken> kept =
        after.live().stream().map(InputState.Live::taken).collect(Collectors.toSet());
    for (InputState.Live file : before.live()) {
      if (!kept.contains(file.taken())) {
        storage.delete(keyFile(side, file.taken()));
        storage.delete(rowsFile(side, file.taken().number()));
      }
    }
  }

  /**
   * A file that has served may be deleted, but one that has changed has rows that nobody counted.
   */
  void checkInputsUnchanged(Side side) throws IOException {
    for (InputState.Taken taken : taken(side)) {
      if (storage.exists(taken.file().toPath())) {
        storage.checkUnchanged(taken.file());
      }
    }
  }

  /** Gives a scan's files the names by which this partition finds them. */
  void publish(Side side, int number, Scanner.Result scanned) throws IOException {
    scanned.publish(new Scratch(storage, scratch), side.word() + "-" + number, new Spread(1, 0));
  }

  private Path rowsFile(Side side, int number) {
    return scratch.resolve(side.word() + "-" + number + ".rows");
  }

  Keys keys(Side side, List<InputState.Live> files) throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (InputState.Live file : files) {
      segments.addAll(
          Keys.of(storage, keyFile(side, file.taken()), 0).segments().stream()
              .map(segment -> segment.from(file.taken().base()))
              .toList());
    }
    return new Keys(storage, segments);
  }

  RowStore rows(Side side, List<InputState.Live> files, RowStore.Access access) {
    NavigableMap<Integer, RowStore.Piece> pieces = new TreeMap<>();
    files.stream()
        .filter(file -> !remote(side))
        .map(InputState.Live::taken)
        .forEach(
            taken ->
                pieces.put(
                    taken.number(),
                    new RowStore.Piece(
                        taken.file(),
                        0,
                        new Spread(1, 0).copies(side.word() + "-" + taken.number(), 0))));
    return new RowStore(storage, scratch, pieces, access);
  }

  /**
   * Refuses a file that an earlier attempt took in another state, since that one's keys may be in
   * use.
   */
  void note(Side side, InputState.Taken taken) throws IOException {
    Path file =
        run.folder()
            .resolve(name)
            .resolve(String.format(Locale.ROOT, "%s-%09d.json", side.word(), taken.number()));
    if (!run.publish(taken, file)) {
      storage.checkUnchanged(run.read(file, InputState.Taken.class).file());
    }
  }

  List<InputState.Taken> taken(Side side) throws IOException {
    List<InputState.Taken> taken = new ArrayList<>();
    for (Path file : storage.list(run.folder().resolve(name))) {
      if (file.getFileName().toString().startsWith(side.word())) {
        taken.add(run.read(file, InputState.Taken.class));
      }
    }
    return taken;
  }

  void note(List<Block> blocks) {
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

  /** The blocks from a number on, and perhaps a few before it. */
  List<Block> blocks(int from) throws IOException {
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
