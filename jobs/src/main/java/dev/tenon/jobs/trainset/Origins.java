package dev.tenon.jobs.trainset;

import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.OwnRows;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.jobs.run.Readings;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the file and the row that the origin of a scanned row stands for. */
final class Origins {
  private final List<InputFile> files;

  // By piece, which is a file or a range of one.
  private final int[] fileNumbers;
  private final long[] rowsBefore;

  Origins(BuildRun run, int input) throws IOException {
    files = run.manifest().files(input);
    List<InputScan> scans = run.manifest().scans().get(input);
    Readings readings = run.readings(input);
    fileNumbers =
        new int[scans.stream().mapToInt(scan -> scan.piece() + scan.count()).max().orElse(0)];
    rowsBefore = new long[fileNumbers.length];
    for (int number = 0; number < scans.size(); number++) {
      InputScan scan = scans.get(number);
      for (int at = 0; at < scan.count(); at++) {
        fileNumbers[scan.piece() + at] = scan.first() + at;
        rowsBefore[scan.piece() + at] = readings.of(number).rowsBefore();
      }
    }
  }

  private int file(long origin) {
    return fileNumbers[FilePlace.file(origin)];
  }

  private long row(long origin) {
    return FilePlace.within(origin) + rowsBefore[FilePlace.file(origin)];
  }

  String where(long origin) {
    return files.get(file(origin)).path() + ", row " + row(origin);
  }

  static OwnRows ownRows(BuildRun run, BuildPlan plan, int input) throws IOException {
    if (!plan.mayLabelItself(input)) {
      return OwnRows.APART;
    }
    Origins leader = new Origins(run, 0);
    Origins label = new Origins(run, input);
    Map<Path, Integer> numbers = new HashMap<>();
    for (int file = 0; file < label.files.size(); file++) {
      numbers.put(Storage.real(label.files.get(file).toPath()), file);
    }
    int[] twins = new int[leader.files.size()];
    for (int file = 0; file < twins.length; file++) {
      twins[file] = numbers.getOrDefault(Storage.real(leader.files.get(file).toPath()), -1);
    }
    return new OwnRows(
        origin ->
            twins[leader.file(origin)] < 0
                ? OwnRows.NONE
                : FilePlace.of(twins[leader.file(origin)], leader.row(origin)),
        origin -> FilePlace.of(label.file(origin), label.row(origin)));
  }
}
