package dev.tenon.jobs.trainset;

import dev.tenon.api.Block;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The blocks of all finished days in a folder, as one partition of one dataset. */
public final class DayBlocks {
  private DayBlocks() {}

  /** Refuses a folder of days while they are swapped, or if a release has left one half written. */
  public static void refuseUnfinished(Storage storage, Path out) throws IOException {
    Unfinished.refuse(storage, out);
    for (BuildRun day : BuildRun.under(storage, out)) {
      Unfinished.refuse(storage, day.blocks().get(0).side());
    }
  }

  /** Each block's id starts with its day's folder. */
  public static void commit(Storage storage, Path out, TaskContext context) throws IOException {
    int number = 0;
    for (BuildRun day : BuildRun.under(storage, out)) {
      List<Block> blocks = new ArrayList<>();
      for (Block block : day.isFinished() ? day.index() : List.<Block>of()) {
        blocks.add(
            new Block(
                0,
                number++,
                day.output().party() + "/" + block.id(),
                block.rows(),
                block.startTime(),
                block.endTime(),
                block.files()));
      }
      if (!blocks.isEmpty()) {
        context.commit(blocks);
      }
    }
  }
}
