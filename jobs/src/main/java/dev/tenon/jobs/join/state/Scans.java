package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.RowStore;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.scan.Scanner;
import dev.tenon.join.scan.Spread;
import dev.tenon.join.write.Layout;
import dev.tenon.records.input.FileRange;
import dev.tenon.records.input.RangeChain;
import dev.tenon.records.input.RangeReader;
import dev.tenon.records.storage.Scratch;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's scans of finished files, and the keys and rows that they leave for its partitions.
 *
 * <p>A range is first read from a guessed start, and again wherever that proves wrong. Each reading
 * has files of its own, and {@code ranges.json} says which ones count.
 */
public final class Scans {
  private final Run run;
  private final Storage storage;
  private final Manifest manifest;
  private final Scratch scratch;
  private final Spread spread;

  /** By the scan's number. Empty until all ranges are settled, and where there are none. */
  private final List<Reading> settled;

  /**
   * One reading of a scan.
   *
   * @param start null for a guess, and for the beginning of a file
   * @param rowsBefore what is added to the numbers of its rows
   */
  public record Reading(int scan, RangeReader.@Nullable Start start, long rowsBefore) {}

  public Scans(Run run) throws IOException {
    this.run = run;
    storage = run.storage();
    manifest = run.manifest();
    scratch = new Scratch(storage, run.scratch());
    spread = manifest.spread();
    settled =
        hasRanges()
            ? storage.readJson(rangesFile(), Reading[].class).map(List::of).orElse(List.of())
            : List.of();
  }

  private boolean hasRanges() {
    return manifest.scans().stream().anyMatch(scan -> scan.range() != null);
  }

  private Path rangesFile() {
    return run.folder().resolve("ranges.json");
  }

  public Reading reading(int scan) {
    return settled.isEmpty() ? new Reading(scan, null, 0) : settled.get(scan);
  }

  private List<Reading> readings() {
    return IntStream.range(0, manifest.scans().size()).mapToObj(this::reading).toList();
  }

  private Manifest.Scan scanOf(Reading reading) {
    return manifest.scans().get(reading.scan());
  }

  private String name(Reading reading) {
    RangeReader.Start start = reading.start();
    return scanOf(reading).name()
        + (start == null ? "" : (start.certain() ? "-from-" : "-try-") + start.offset());
  }

  private Path summaryFile(Reading reading) {
    return run.folder().resolve(name(reading) + ".json");
  }

  private Path traceFile(Reading reading) {
    return run.folder().resolve(name(reading) + ".trace.json");
  }

  private Path keyFile(Reading reading) {
    return scratch.path(Spread.keysName(name(reading)));
  }

  private boolean isDone(Reading reading) {
    return storage.exists(summaryFile(reading)) && storage.exists(keyFile(reading));
  }

  public void read(
      Reading reading, JoinPlan plan, long memory, Scratch.Staging staging, Progress progress)
      throws IOException {
    if (isDone(reading)) {
      return;
    }
    Manifest.Scan scan = scanOf(reading);
    Layout layout = manifest.layout();
    Scanner.Result result =
        new Scanner(
                storage,
                plan.input(scan.side()),
                plan.leavesGaps(),
                layout.shape(scan.side()),
                () -> layout.survey(plan, scan.side()),
                rest(scan.side()),
                memory)
            .scan(
                new Scanner.Work(
                    scan.piece(), manifest.ranges(scan), reading.start(), spread, Long.MIN_VALUE),
                staging,
                progress);
    result.publish(scratch, name(reading), spread);
    if (scan.range() != null) {
      run.publish(result.trace(), traceFile(reading));
    }
    run.publish(result.summary(), summaryFile(reading));
  }

  /**
   * Holds each range's start against the end of the one before, and returns what must still be
   * read. Once that is nothing, the choice is stored.
   */
  public List<Reading> settle() throws IOException {
    if (!settled.isEmpty() || !hasRanges()) {
      return List.of();
    }
    RangeChain chain = new RangeChain();
    List<Reading> chosen = new ArrayList<>();
    List<Reading> wanted = new ArrayList<>();
    for (Reading guess : readings()) {
      Manifest.Scan scan = scanOf(guess);
      if (scan.range() == null) {
        chosen.add(guess);
        continue;
      }
      chain = scan.beginsFile() ? new RangeChain() : chain;
      RangeReader.Start start = chain.startOf(scan.beginsFile());
      Reading best =
          start == null || scan.beginsFile()
              ? guess
              : Stream.of(
                      from(guess, start),
                      from(guess, new RangeReader.Start(start.offset(), 0, false)))
                  .filter(this::isDone)
                  .findFirst()
                  .orElse(guess);
      RangeReader.Trace trace = run.read(traceFile(best), RangeReader.Trace.class);
      RangeReader.Start again =
          chain.pass(
              scan.beginsFile(),
              trace,
              run.read(summaryFile(best), ScanSummary.class).invalid() > 0);
      if (again != null) {
        wanted.add(from(guess, again));
      }
      chosen.add(
          new Reading(
              best.scan(),
              best.start(),
              start == null || trace.numbered() ? 0 : start.rowsBefore()));
    }
    if (wanted.isEmpty()) {
      run.publish(chosen, rangesFile());
      new Scans(run).deleteWrongGuesses();
    }
    return wanted;
  }

  private void deleteWrongGuesses() throws IOException {
    for (Reading reading : settled) {
      for (int file = 0; reading.start() != null && file < spread.rowFiles(); file++) {
        storage.delete(scratch.path(spread.rowsName(scanOf(reading).name(), file)));
      }
    }
  }

  /** From a start in doubt, rows are counted from 0. */
  private static Reading from(Reading guess, RangeReader.Start start) {
    return new Reading(
        guess.scan(), start.certain() ? start : new RangeReader.Start(start.offset(), 0, false), 0);
  }

  /** They go when the join ends. */
  public boolean hasKeys() {
    return readings().stream().map(this::keyFile).allMatch(storage::exists);
  }

  public List<ScanSummary> summaries(Side side) throws IOException {
    List<ScanSummary> summaries = new ArrayList<>();
    for (Reading reading : readings()) {
      if (scanOf(reading).side() == side) {
        summaries.add(
            run.read(summaryFile(reading), ScanSummary.class).after(reading.rowsBefore()));
      }
    }
    return summaries;
  }

  private List<Reading> readings(Side side, int partition) {
    return readings().stream()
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
    return Keys.of(
        storage,
        scratch.folder(),
        readings(side, partition).stream()
            .map(reading -> new Segment.Ref(Spread.keysName(name(reading)), partOf(partition)))
            .toList(),
        0);
  }

  public RowStore rows(Side side, int partition, RowStore.Access access) {
    NavigableMap<Integer, RowStore.Piece> pieces = new TreeMap<>();
    for (Reading reading : readings(side, partition)) {
      Manifest.Scan scan = scanOf(reading);
      for (int file = 0; file < scan.count(); file++) {
        pieces.put(
            scan.piece() + file,
            new RowStore.Piece(
                manifest.files(side).get(scan.first() + file),
                reading.rowsBefore(),
                file == 0 ? spread.copies(name(reading), partOf(partition)) : null));
      }
    }
    return new RowStore(storage, scratch.folder(), pieces, access);
  }

  /** Refuses a shuffle whose rows alone would not fit on the output's disk. */
  public void checkSpace() throws IOException {
    if (!spread.shuffled() || storage.isRemote(run.folder())) {
      return;
    }
    long needed =
        readings().stream()
            .filter(reading -> !isDone(reading))
            .flatMap(reading -> manifest.ranges(scanOf(reading)).stream())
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
      for (Reading reading : readings()) {
        storage.delete(scratch.path(spread.rowsName(name(reading), file)));
      }
    }
  }

  /**
   * For a partition that had ended and has lost blocks since. Its shuffled rows may be gone, so all
   * scans are to run again.
   */
  public void reopen(int partition) throws IOException {
    if (spread.shuffled() && !manifest.ordered() && storage.exists(run.joinedFile(partition))) {
      for (Reading reading : readings()) {
        storage.delete(keyFile(reading));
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
        : run.isWaiting() ? Scanner.Rest.CHECKED : Scanner.Rest.UNREAD;
  }

  public ScanSummary total(Side side) throws IOException {
    return summaries(side).stream().reduce(ScanSummary.NONE, ScanSummary::plus);
  }
}
