package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.join.keys.CityHash32;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.KeyReader;
import dev.tenon.join.scan.Share;
import dev.tenon.records.block.Output;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.Times;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a key lies on each side of a join, and what became of each of its rows. It reads the input
 * again.
 */
public record Explanation(String key, List<Found> leader, List<Found> follower) {
  private static final int MAX_ROWS = 10_000;

  /** One input row. The index is -1 for an invalid row. */
  public record Found(
      String file, long row, int partition, long index, @Nullable String time, String fate) {}

  /** The key is given as one value per column. */
  public static Explanation of(Storage storage, Path out, List<String> parts) throws IOException {
    Run run =
        Run.find(storage, new Output(out))
            .orElseThrow(
                () ->
                    badInput(
                        "%s holds no join of Tenon's; name the --out of a join that had both"
                            + " inputs.",
                        out));
    JoinPlan plan = run.manifest().plan();
    if (plan.options(Side.LEADER).keys().stream().noneMatch(key -> key.size() == parts.size())) {
      throw badInput(
          "The join's key is %s; give one value for each of its columns.",
          plan.options(Side.LEADER).key());
    }
    Bytes key = parts.size() == 1 ? Bytes.of(parts.get(0)) : new Bytes();
    parts.stream()
        .filter(part -> parts.size() > 1)
        .forEach(part -> KeyParts.append(Bytes.of(part), key));
    KeyFates fates =
        new KeyFates(run, search(run, Side.LEADER, key), search(run, Side.FOLLOWER, key));
    return new Explanation(String.join(",", parts), fates.of(Side.LEADER), fates.of(Side.FOLLOWER));
  }

  private static List<KeyFates.Row> search(Run run, Side side, Slice key) throws IOException {
    Manifest manifest = run.manifest();
    List<KeyFates.Row> found = new ArrayList<>();
    Map<Integer, Long> counts = new HashMap<>();
    if (manifest.grows()) {
      for (int partition : manifest.partitions()) {
        for (InputState.Taken taken : new PartitionFiles(run, partition).taken(side)) {
          search(run, side, key, taken, partition, counts, found);
        }
      }
      return found;
    }
    for (Manifest.Scan scan : manifest.scans()) {
      for (int number = scan.first();
          scan.side() == side && scan.beginsFile() && number < scan.first() + scan.count();
          number++) {
        int partition =
            manifest.partitions().size() == 1 ? manifest.partitions().get(0) : scan.partition();
        search(
            run,
            side,
            key,
            new InputState.Taken(number, manifest.files(side).get(number), Share.ALL, 0),
            partition,
            counts,
            found);
      }
    }
    return found;
  }

  /** The folder is the file's partition, or -1 where its rows go by hash. */
  private static void search(
      Run run,
      Side side,
      Slice key,
      InputState.Taken taken,
      int folder,
      Map<Integer, Long> counts,
      List<KeyFates.Row> found)
      throws IOException {
    JoinPlan plan = run.manifest().plan();
    Rule rule = plan.rule();
    KeyReader reader = new KeyReader(plan.input(side));
    Slice view = new Slice();
    run.storage().checkUnchanged(taken.file());
    try (Rows rows = reader.open(run.storage(), taken.file().toPath())) {
      while (rows.next()) {
        reader.row.key.length = 0;
        String flaw = reader.read(rows);
        int partition =
            folder >= 0
                ? folder
                : CityHash32.partition(reader.row.key, run.manifest().partitions().size());
        if (!taken.share().takes(reader.row, flaw == null)) {
          continue;
        }
        long index =
            flaw == null || (folder >= 0 && taken.share().partitions() == 1)
                ? counts.merge(partition, 1L, Long::sum) - 1
                : -1;
        boolean keyed =
            flaw == null
                ? IntStream.range(0, rule.keys())
                    .anyMatch(number -> rule.key(reader.row.key, number, view).order(key) == 0)
                : reader.row.key.order(key) == 0;
        if (keyed) {
          if (found.size() == MAX_ROWS) {
            throw badInput(
                "The %s has more than %,d rows with this key, too many to explain.",
                side.word(), MAX_ROWS);
          }
          long micros = flaw == null ? reader.row.micros : Times.NONE;
          found.add(
              new KeyFates.Row(
                  taken.file().path(),
                  rows.number(),
                  partition,
                  flaw == null ? index : -1,
                  micros,
                  flaw != null
                      ? "invalid: it " + flaw
                      : micros != Times.NONE && micros < taken.share().lateBefore()
                          ? "late: the watermark was " + Times.text(taken.share().lateBefore())
                          : null));
        }
      }
    }
  }
}
