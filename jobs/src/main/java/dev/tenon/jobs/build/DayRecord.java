package dev.tenon.jobs.build;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.records.storage.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code rows.json} in a day's run: what the day was built from, by input. */
record DayRecord(List<Input> inputs) {
  /**
   * One input as the day has read it.
   *
   * @param print of the rows within its reach; null in a day that a release built
   * @param lostUntil the end of the span that the input had lost by then
   * @param lists of the keys that the day has no row of
   */
  record Input(@Nullable String print, long lostUntil, List<List<InputFile>> lists) {}

  static Path fileOf(BuildRun day) {
    return day.folder().resolve("rows.json");
  }

  static DayRecord of(BuildRun day) throws IOException {
    return day.storage()
        .readJson(fileOf(day), DayRecord.class)
        .orElseGet(
            () ->
                new DayRecord(
                    day.manifest().inputs().tables().stream()
                        .map(
                            table ->
                                new Input(
                                    null, Long.MIN_VALUE, requireNonNull(table.shape()).lists()))
                        .toList()));
  }

  void write(BuildRun day) throws IOException {
    day.storage().replace(Json.of(this) + "\n", day.folder(), fileOf(day));
  }

  /** After the day has lost the rows that these inputs' lists name. */
  DayRecord excluding(BuildInputs now) {
    return new DayRecord(
        IntStream.range(0, inputs.size())
            .mapToObj(
                input ->
                    new Input(
                        inputs.get(input).print, inputs.get(input).lostUntil, now.lists(input)))
            .toList());
  }
}
