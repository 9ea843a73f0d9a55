package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.engine.scan.Spread;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.input.FileRange;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.jobs.run.Readings;
import dev.tenon.jobs.run.Readings.Reading;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A join's scans of finished files, and the keys and rows that they leave for its partitions. */
public final class Scans {
  private final Run run;
  private final Storage storage;
  private final Manifest manifest;
  private final Scratch scratch;
  private final Spread spread;
  private final List<InputScan> scans;
  private final Readings readings;

  public Scans(Run run) throws IOException {
    this.run = run;
    storage = run.storage();
    manifest = run.manifest();
    scratch = new Scratch(storage, run.scratch());
    spread =
        manifest.spread(
            storage.isRemote(run.folder())
                || manifest.follower().stream()
                    .limit(1)
                    .anyMatch(file -> storage.isRemote(file.toPath())));
    scans = manifest.streamed() ? List.of() : manifest.scans();
    readings = new Readings(run, "", scans);
  }

  public Reading reading(int scan) {
    return readings.of(scan);
  }

  private InputScan scanOf(Reading reading) {
    return scans.get(reading.scan());
  }

  public void read(
      Reading reading, JoinPlan plan, long memory, Scratch.Staging staging, Progress progress)
      throws IOException {
    Side side = scanOf(reading).side();
    Layout layout = manifest.layout();
    readings.read(
        reading,
        new Scanner(
            storage,
            plan.input(side),
            plan.leavesGaps(),
            layout.shape(side),
            () -> layout.survey(plan, side),
            rest(side),
            memory),
        manifest.files(side),
        spread,
        staging,
        progress);
  }

  public Readings readings() {
    return readings;
  }

  /** As {@link Readings#settle}. The rows that wrong guesses have copied go once all is settled. */
  public List<Reading> settle() throws IOException {
    List<Reading> wanted = readings.settle();
    for (Reading reading : readings.all()) {
      for (int file = 0; reading.start() != null && file < spread.rowFiles(); file++) {
        storage.delete(scratch.path(spread.rowsName(scanOf(reading).name(), file)));
      }
    }
    return wanted;
  }

  /** They go when the join ends. */
  public boolean hasKeys() {
    return readings.all().stream().map(readings::keyFile).allMatch(storage::exists);
  }

  public List<ScanSummary> summaries(Side side) throws IOException {
    if (manifest.streamed()) {
      return side == Side.LEADER
          ? new LeaderPasses(run).summaries()
          : new FollowerLoads(run).summaries();
    }
    List<ScanSummary> summaries = new ArrayList<>();
    for (Reading reading : readings.all()) {
      if (scanOf(reading).side() == side) {
        summaries.add(readings.summary(reading));
      }
    }
    return summaries;
  }

  private List<Reading> readings(Side side, int partition) {
    return readings.all().stream()
        .filter(
            reading ->
                scanOf(reading).side() == side
                    && (!manifest.folders() || scanOf(reading).partition() == partition))
        .toList();
  }

  private int partOf(int partition) {
    return manifest.folders() ? 0 : partition;
  }

  public Keys keys(Side side, int partition) throws IOException {
    return readings.keys(readings(side, partition), partOf(partition));
  }

  /** Whether any partition can fetch any of a side's rows. */
  public boolean areInPlace() {
    return !spread.shuffled();
  }

  /** A number that no piece of the side's input has. */
  public int sparePiece(Side side) {
    return manifest.scans().stream()
        .filter(scan -> scan.side() == side)
        .mapToInt(scan -> scan.piece() + scan.count())
        .max()
        .orElse(0);
  }

  public RowStore rows(Side side, int partition, RowStore.Access access) {
    return rows(side, partition, access, null);
  }

  /**
   * With more rows in a scratch file of this name, which are the copies of the {@link #sparePiece}.
   */
  public RowStore rows(Side side, int partition, RowStore.Access access, @Nullable String more) {
    NavigableMap<Integer, RowStore.Piece> pieces = new TreeMap<>();
    if (more != null) {
      pieces.put(
          sparePiece(side),
          new RowStore.Piece(
              new InputFile(more, 0, 0), 0, new RowStore.Copies(more, RowStore.Copies.UNSORTED)));
    }
    readings(side, partition).forEach(reading -> addPieces(reading, partition, pieces));
    return new RowStore(storage, scratch.folder(), pieces, access);
  }

  /** Returns the rows of one scan of an ordered run. */
  public RowStore rowsOf(int scan, RowStore.Access access) {
    NavigableMap<Integer, RowStore.Piece> pieces = new TreeMap<>();
    addPieces(reading(scan), 0, pieces);
    return new RowStore(storage, scratch.folder(), pieces, access);
  }

  private void addPieces(Reading reading, int partition, Map<Integer, RowStore.Piece> pieces) {
    InputScan scan = scanOf(reading);
    for (int file = 0; file < scan.count(); file++) {
      pieces.put(
          scan.piece() + file,
          new RowStore.Piece(
              manifest.files(scan.side()).get(scan.first() + file),
              reading.rowsBefore(),
              file == 0 ? spread.copies(readings.name(reading), partOf(partition)) : null));
    }
  }

  /** Refuses a shuffle whose rows alone would not fit on the output's disk. */
  public void checkSpace() throws IOException {
    if (!spread.shuffled() || storage.isRemote(run.folder())) {
      return;
    }
    long needed =
        readings.all().stream()
            .filter(reading -> !readings.isDone(reading))
            .filter(reading -> rest(scanOf(reading).side()) == Scanner.Rest.KEPT)
            .flatMap(
                reading -> scanOf(reading).ranges(manifest.files(scanOf(reading).side())).stream())
            .mapToLong(FileRange::bytes)
            .sum();
    long free = storage.freeSpace(run.folder());
    if (free < needed) {
      throw badInput(
          "The disk of %s has %,d MB free, and this join needs %,d MB there for scratch before it"
              + " writes a block; make room, or choose another --out.",
          run.output().folder(), free >> 20, needed >> 20);
    }
  }

  /**
   * Deletes the shuffled rows that served this partition, if all the others that they serve have
   * ended too.
   */
  public void free(int partition) throws IOException {
    if (!spread.shuffled() || manifest.ordered()) {
      return;
    }
    int file = spread.fileOf(partition);
    if (manifest.partitions().stream()
        .filter(other -> spread.fileOf(other) == file)
        .sorted(Comparator.reverseOrder())
        .map(run::joinedFile)
        .allMatch(storage::exists)) {
      for (Reading reading : readings.all()) {
        storage.delete(scratch.path(spread.rowsName(readings.name(reading), file)));
      }
    }
  }

  /** In an ordered run, the pairs carry the shuffled rows once all have been sent. */
  public void freeSent() throws IOException {
    for (Reading reading : spread.shuffled() ? readings.all() : List.<Reading>of()) {
      for (int file = 0; file < spread.rowFiles(); file++) {
        storage.delete(scratch.path(spread.rowsName(readings.name(reading), file)));
      }
    }
  }

  /**
   * For a partition that had ended and has lost blocks since. Its shuffled rows may be gone, so all
   * scans are to run again.
   */
  public void reopen(int partition) throws IOException {
    if (spread.shuffled() && !manifest.ordered() && storage.exists(run.joinedFile(partition))) {
      for (Reading reading : readings.all()) {
        storage.delete(readings.keyFile(reading));
      }
      storage.delete(run.joinedFile(partition));
    }
  }

  /**
   * A leader whose order is kept is read again as it is written. Nothing is replaced before all of
   * it has been checked.
   */
  private Scanner.Rest rest(Side side) {
    return !manifest.ordered() || side == Side.FOLLOWER
        ? Scanner.Rest.KEPT
        : run.isWaiting() || !manifest.layout().format(side).isColumnar()
            ? Scanner.Rest.CHECKED
            : Scanner.Rest.UNREAD;
  }

  public ScanSummary total(Side side) throws IOException {
    return summaries(side).stream().reduce(ScanSummary.NONE, ScanSummary::plus);
  }
}
