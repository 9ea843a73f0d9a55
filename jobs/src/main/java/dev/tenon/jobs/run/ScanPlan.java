package dev.tenon.jobs.run;

import dev.tenon.engine.plan.Input;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.rows.Reading;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Shares an input's files out among the tasks that scan them. */
public final class ScanPlan {
  private static final int SCAN_FILES = 1000;

  private ScanPlan() {}

  /** Adds a side's scans, and returns its files in the order that those number them. */
  public static List<InputFile> shareOut(
      Storage storage,
      Input input,
      Map<Integer, List<InputFile>> groups,
      long rangeBytes,
      List<InputScan> scans)
      throws IOException {
    return shareOut(storage, input, groups, rangeBytes, file -> List.of(), scans);
  }

  /** The function gives the ranges to read of a file, or none to have all of it read. */
  public static List<InputFile> shareOut(
      Storage storage,
      Input input,
      Map<Integer, List<InputFile>> groups,
      long rangeBytes,
      Function<InputFile, List<InputScan.Range>> chosen,
      List<InputScan> scans)
      throws IOException {
    Reading reading = new KeyReader(input).reading(null);
    List<InputFile> files = new ArrayList<>();
    int cuts = 0;
    for (Map.Entry<Integer, List<InputFile>> group : groups.entrySet()) {
      // Of the last scan, which takes small files until it is full.
      long room = -1;
      for (InputFile file : group.getValue()) {
        List<InputScan.Range> ranges = chosen.apply(file);
        if (ranges.isEmpty()) {
          List<FileRange> all = FileRange.cut(storage, file, rangeBytes, reading);
          ranges =
              all.size() == 1
                  ? List.of()
                  : all.stream()
                      .map(range -> new InputScan.Range(range.from(), range.to(), null))
                      .toList();
        }
        if (!ranges.isEmpty()) {
          for (int at = 0; at < ranges.size(); at++) {
            cuts += at == 0 ? 0 : 1;
            scans.add(
                new InputScan(input.side(), files.size(), 1, group.getKey(), cuts, ranges.get(at)));
          }
          room = -1;
        } else {
          boolean joins = file.size() <= room && scans.get(scans.size() - 1).count() < SCAN_FILES;
          int first = joins ? scans.remove(scans.size() - 1).first() : files.size();
          scans.add(
              new InputScan(
                  input.side(), first, files.size() + 1 - first, group.getKey(), cuts, null));
          room = (joins ? room : rangeBytes) - file.size();
        }
        files.add(file);
      }
    }
    return files;
  }
}
