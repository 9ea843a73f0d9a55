package dev.tenon.peer.psi;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.CityHash32;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.BlockName;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A party's keys, each once, in chunks that tasks blind. */
final class DistinctKeys {
  private static final int LEAST_CHUNK = 1 << 14;
  private static final int ENOUGH_CHUNKS = 1024;

  private final Run run;
  private final Side side;
  private final Scratch folder;
  private final int partitions;
  private final int chunksEach;

  /**
   * @param untidy the keys that have a capital letter, or a space at an end
   */
  record Count(long keys, long untidy) {}

  DistinctKeys(Run run) throws IOException {
    this.run = run;
    side = requireNonNull(run.manifest().plan().party());
    folder = PointExchange.batchesOf(run).blinded();
    partitions = run.manifest().partitions().size();
    long chunks = Math.min(ENOUGH_CHUNKS, new Scans(run).total(side).rows() / LEAST_CHUNK);
    chunksEach = (int) (chunks / partitions) + 1;
  }

  int chunks() {
    return partitions * chunksEach;
  }

  Keys chunk(int number) throws IOException {
    return Keys.of(
        run.storage(), folder.path("distinct-" + number / chunksEach), number % chunksEach);
  }

  /** A key lies in one partition only, so each finds its own. */
  void find(PointExchange exchange, int partition) throws IOException {
    if (folder.has(countName(partition))) {
      return;
    }
    Keys rows = new Scans(run).keys(side, partition);
    Partners firsts = exchange.attempt.matching(Rule.FIRST_OF_KEY).partners(rows, rows);
    long keys = 0;
    long untidy = 0;
    try (Scratch.Staging staging = folder.staging()) {
      Path staged = staging.newFile();
      try (KeyWriter out =
          new KeyWriter(run.storage().create(staged), chunksEach, exchange.attempt.memory() / 4)) {
        KeyCursor cursor = rows.open();
        Slice key = new Slice();
        for (RowKeys some; (some = cursor.nextRows()) != null; ) {
          long[] first = firsts.findOneEach(some).indices;
          RowKeys bare = RowKeys.of(some.keys);
          for (int row = 0; row < some.size; row++) {
            if (first[row] == some.indices[row]) {
              checkFolder(some.keys.view(row, key), partition);
              untidy += isUntidy(key) ? 1 : 0;
              out.append((int) (keys++ % chunksEach), bare, row);
            }
          }
          exchange.attempt.context.progress(
              (double) some.indices[0] / rows.rows(), some.indices[0]);
        }
      }
      folder.publish(Map.of(staged, "distinct-" + partition));
    }
    folder.putJson(countName(partition), new Count(keys, untidy));
  }

  private void checkFolder(Slice key, int partition) {
    if (run.manifest().folders() && CityHash32.partition(key, partitions) != partition) {
      throw badInput(
          "%s has the key '%.200s', which CityHash32 puts elsewhere, as a private join needs it;"
              + " pass --partitions with another count than the folders', or --share-keys, on both"
              + " sides.",
          BlockName.partitionFolder(partition), key);
    }
  }

  private static boolean isUntidy(Slice key) {
    boolean untidy = key.array[key.offset] == ' ' || key.array[key.offset + key.length - 1] == ' ';
    for (int at = key.offset; !untidy && at < key.offset + key.length; at++) {
      untidy = key.array[at] >= 'A' && key.array[at] <= 'Z';
    }
    return untidy;
  }

  private static String countName(int partition) {
    return "distinct-" + partition + ".json";
  }

  Count count() throws IOException {
    Count all = new Count(0, 0);
    for (int partition = 0; partition < partitions; partition++) {
      Count one = folder.json(countName(partition), Count.class);
      all = new Count(all.keys + one.keys, all.untidy + one.untidy);
    }
    return all;
  }
}
