package dev.tenon.jobs.run;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.TenonException;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.Scan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.engine.scan.Spread;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.RangeChain;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The readings of some scans, and their files. A range is first read from a guessed start, and
 * again wherever that proves wrong. Each reading has files of its own, and {@code ranges.json} says
 * which ones count.
 */
public final class Readings {
  private final OutputRun<?> run;
  private final Storage storage;
  private final String prefix;
  private final List<InputScan> scans;

  /** By the scan's number. Empty until all ranges are settled, and where there are none. */
  private List<Reading> settled;

  /**
   * One reading of a scan.
   *
   * @param start null for a guess, and for the beginning of a file
   * @param rowsBefore what is added to the numbers of its rows
   */
  public record Reading(int scan, RangeReader.@Nullable Start start, long rowsBefore) {}

  /** The prefix goes before the names of all their files. */
  public Readings(OutputRun<?> run, String prefix, List<InputScan> scans) throws IOException {
    this.run = run;
    this.prefix = prefix;
    this.scans = scans;
    storage = run.storage();
    settled =
        hasRanges()
            ? storage.readJson(rangesFile(), Reading[].class).map(List::of).orElse(List.of())
            : List.of();
  }

  private boolean hasRanges() {
    return scans.stream().anyMatch(scan -> scan.range() != null && scan.knownStart() == null);
  }

  private Path rangesFile() {
    return run.folder().resolve(prefix + "ranges.json");
  }

  public Reading of(int scan) {
    return settled.isEmpty()
        ? new Reading(scan, scans.get(scan).knownStart(), 0)
        : settled.get(scan);
  }

  /** Returns the one that a task of the scan, or of a rescan, is to do. */
  public Reading of(RunTask task) {
    return task.start() == null ? of(task.number()) : new Reading(task.number(), task.start(), 0);
  }

  public List<Reading> all() {
    return IntStream.range(0, scans.size()).mapToObj(this::of).toList();
  }

  public String name(Reading reading) {
    RangeReader.Start start = reading.start();
    return prefix
        + scans.get(reading.scan()).name()
        + (start == null ? "" : (start.certain() ? "-from-" : "-try-") + start.offset());
  }

  private Path summaryFile(Reading reading) {
    return run.folder().resolve(name(reading) + ".json");
  }

  private Path traceFile(Reading reading) {
    return run.folder().resolve(name(reading) + ".trace.json");
  }

  public Path keyFile(Reading reading) {
    return run.scratch().resolve(Spread.keysName(name(reading)));
  }

  public boolean isDone(Reading reading) {
    return storage.exists(summaryFile(reading)) && storage.exists(keyFile(reading));
  }

  /** Does the reading, unless it is done. The files are those that its scan numbers. */
  public void read(
      Reading reading,
      Scan scanner,
      List<InputFile> files,
      Spread spread,
      Scratch.Staging staging,
      Progress progress)
      throws IOException {
    if (isDone(reading)) {
      return;
    }
    InputScan scan = scans.get(reading.scan());
    Scanner.Result result =
        scanner.scan(
            new Scanner.Work(
                scan.piece(), scan.ranges(files), reading.start(), spread, Long.MIN_VALUE),
            staging,
            progress);
    result.publish(new Scratch(storage, run.scratch()), name(reading), spread);
    if (scan.range() != null) {
      run.publish(result.trace(), traceFile(reading));
    }
    run.publish(result.summary(), summaryFile(reading));
  }

  public ScanSummary summary(Reading reading) throws IOException {
    return run.read(summaryFile(reading), ScanSummary.class).after(reading.rowsBefore());
  }

  /** One part of these readings' keys. */
  public Keys keys(List<Reading> readings, int part) throws IOException {
    return Keys.of(
        storage,
        run.scratch(),
        readings.stream()
            .map(reading -> new Segment.Ref(Spread.keysName(name(reading)), part))
            .toList(),
        0);
  }

  /** How a settled scan is read again. */
  public record Again(
      dev.tenon.formats.rows.Reading reading,
      BatchReader reader,
      BatchReader.Carry carry,
      Progress progress) {}

  /** Reads a settled scan again, in batches whose rows have the origins that it gave them. */
  public void reread(int number, List<InputFile> files, Again again, IOConsumer<ReadBatch> taker)
      throws IOException {
    InputScan scan = scans.get(number);
    List<FileRange> ranges = scan.ranges(files);
    long[] count = {0};
    for (int at = 0; at < ranges.size(); at++) {
      FileRange range = ranges.get(at);
      BatchReader.Piece piece = new BatchReader.Piece(scan.piece() + at, of(number).rowsBefore());
      storage.checkUnchanged(range.file());
      new RangeReader(storage, range, again.reading)
          .read(
              startOf(number),
              rows ->
                  again.reader.read(
                      rows,
                      piece,
                      again.carry,
                      batch -> {
                        taker.accept(batch);
                        count[0] += batch.size;
                        again.progress.at(0, count[0]);
                      }));
      storage.checkUnchanged(range.file());
    }
  }

  /** Returns the refusal of a scan whose files have other rows now, although they look the same. */
  public TenonException changed(int number, List<InputFile> files) {
    InputScan scan = scans.get(number);
    return new InputFile(
            files.get(scan.first()).path() + (scan.count() > 1 ? ", or a file after it," : ""),
            0,
            0)
        .changed();
  }

  /** Where a settled scan's first row starts, with its true number. */
  public RangeReader.Start startOf(int scan) throws IOException {
    Reading reading = of(scan);
    if (scans.get(scan).beginsFile()) {
      return RangeReader.Start.BEGINNING;
    }
    return new RangeReader.Start(
        requireNonNull(run.read(traceFile(reading), RangeReader.Trace.class).read()).start(),
        reading.rowsBefore() + (reading.start() == null ? 0 : reading.start().rowsBefore()),
        true);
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
    for (Reading guess : all()) {
      InputScan scan = scans.get(guess.scan());
      if (scan.range() == null || scan.knownStart() != null) {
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
      settled = List.of(run.read(rangesFile(), Reading[].class));
    }
    return wanted;
  }

  /** From a start in doubt, rows are counted from 0. */
  private static Reading from(Reading guess, RangeReader.Start start) {
    return new Reading(
        guess.scan(), start.certain() ? start : new RangeReader.Start(start.offset(), 0, false), 0);
  }
}
