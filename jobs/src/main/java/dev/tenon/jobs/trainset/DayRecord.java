package dev.tenon.jobs.trainset;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * {@code rows.json} in a day's run: what the day was built from.
 *
 * @param purged how many rows have been taken out since
 */
record DayRecord(List<Input> inputs, long purged) {
  /**
   * One input as the day has read it.
   *
   * @param print of the rows within its reach; null in a day that a release built, as is {@code
   *     beforeLists}
   * @param loss what the input had lost by then
   * @param lists the checksums of the lists of keys that the day has no row of; null where only its
   *     manifest knows them
   */
  record Input(
      RowPrints.@Nullable Cell print,
      RowPrints.@Nullable Cell beforeLists,
      Retention.Loss loss,
      @Nullable List<Block.Data> lists) {}

  static Path fileOf(BuildRun day) {
    return day.folder().resolve("rows.json");
  }

  static DayRecord of(BuildRun day) throws IOException {
    return day.storage()
        .readJson(fileOf(day), DayRecord.class)
        .orElseGet(
            () ->
                new DayRecord(
                    Collections.nCopies(
                        day.manifest().scans().size(),
                        new Input(null, null, Retention.Loss.NONE, null)),
                    0));
  }

  void write(BuildRun day) throws IOException {
    day.storage().replace(Json.of(this) + "\n", day.folder(), fileOf(day));
  }

  /**
   * After the day has lost the rows that today's lists name. Where nothing else has changed, it is
   * then up to date.
   */
  DayRecord afterPurge(DayRecord now, long rows) {
    List<Input> all = new ArrayList<>();
    for (Input old : inputs) {
      Input fresh = now.inputs.get(all.size());
      all.add(
          new Input(
              Objects.equals(old.beforeLists, fresh.beforeLists) ? fresh.print : old.print,
              old.beforeLists,
              old.loss,
              fresh.lists));
    }
    return new DayRecord(all, purged + rows);
  }
}
