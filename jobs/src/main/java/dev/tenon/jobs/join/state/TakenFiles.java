package dev.tenon.jobs.join.state;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.engine.scan.Spread;
import dev.tenon.formats.block.BlockName;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Where the keys and rows of the files lie that one partition has taken from a side's publications.
 */
public record TakenFiles(Run run, Side side, int partition) {
  private static final Spread ALONE = new Spread(1, 0);

  public SharedScans shared() {
    return new SharedScans(run, side);
  }

  private String folder() {
    return BlockName.partitionFolder(partition);
  }

  private String name(InputState.Taken taken) {
    return side.word() + "-" + taken.number() + (taken.shared() == null ? "" : "-own");
  }

  private Scratch scratch() throws IOException {
    run.createFolder(run.scratch().resolve(folder()));
    return new Scratch(run.storage(), run.scratch().resolve(folder()));
  }

  /** Takes the partition's own scan of a file. */
  public void publish(InputState.Taken taken, Scanner.Result scanned) throws IOException {
    scanned.publish(scratch(), name(taken), ALONE);
  }

  /** Takes the partition's own keys out of a shared scan. */
  public void publishKeys(InputState.Taken taken, Path staged) throws IOException {
    scratch().publish(Map.of(staged, Spread.keysName(name(taken))));
  }

  private Segment.Ref keysOf(InputState.Taken taken) {
    return taken.shared() == null || taken.shared().ownKeys()
        ? new Segment.Ref(folder() + "/" + Spread.keysName(name(taken)), 0)
        : new Segment.Ref(Spread.keysName(shared().name(taken.number())), partition);
  }

  public Keys keys(List<InputState.Taken> files) throws IOException {
    List<Segment> segments =
        Segment.readAll(run.storage(), run.scratch(), files.stream().map(this::keysOf).toList());
    return new Keys(
        run.storage(),
        IntStream.range(0, files.size())
            .mapToObj(at -> segments.get(at).from(files.get(at).base()))
            .toList());
  }

  public RowStore rows(List<InputState.Taken> files, RowStore.Access access) {
    NavigableMap<Integer, RowStore.Piece> pieces = new TreeMap<>();
    for (InputState.Taken taken : files) {
      RowStore.Copies copies =
          taken.shared() == null
              ? ALONE.copies(folder() + "/" + name(taken), 0)
              : shared()
                  .spread(taken.shared().shuffled())
                  .copies(shared().name(taken.number()), partition);
      pieces.put(taken.number(), new RowStore.Piece(taken.file(), 0, copies));
    }
    return new RowStore(run.storage(), run.scratch(), pieces, access);
  }

  /** For files that the partition's stored checkpoint no longer has. */
  public void delete(List<InputState.Taken> retired) throws IOException {
    for (InputState.Taken taken : retired) {
      if (taken.shared() == null || taken.shared().ownKeys()) {
        run.storage().delete(run.scratch().resolve(keysOf(taken).file()));
        run.storage()
            .delete(run.scratch().resolve(folder()).resolve(ALONE.rowsName(name(taken), 0)));
      }
    }
  }

  /**
   * Refuses a file that an earlier attempt took in another state, since that one's keys may be in
   * use.
   */
  public void note(InputState.Taken taken) throws IOException {
    run.createFolder(run.folder().resolve(folder()));
    Path file =
        run.folder()
            .resolve(folder())
            .resolve(String.format(Locale.ROOT, "%s-%09d.json", side.word(), taken.number()));
    if (!run.publish(taken, file)) {
      run.storage().checkUnchanged(run.read(file, InputState.Taken.class).file());
    }
  }

  /** The files that were published with no size or time; in version 1, all. */
  public List<InputState.Taken> noted() throws IOException {
    List<InputState.Taken> taken = new ArrayList<>();
    for (Path file : run.storage().list(run.folder().resolve(folder()))) {
      if (file.getFileName().toString().startsWith(side.word())) {
        taken.add(run.read(file, InputState.Taken.class));
      }
    }
    return taken;
  }

  /** By number. All partitions together name every file that has a note. */
  public Map<Integer, InputFile> inputs() throws IOException {
    Map<Integer, InputFile> files =
        new TreeMap<>(shared().noted(shared().lookedAfterBy(partition)));
    noted().forEach(taken -> files.put(taken.number(), taken.file()));
    return files;
  }
}
