package dev.tenon.jobs.explain;

import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.jobs.explain.JoinRows.Row;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Where the records of some leader rows of one key lie in the output. */
final class BlockPlaces {
  private final Run run;
  private final JoinPlan plan;
  private final Layout layout;
  private final BlockFolder folder;
  private final Map<Row, List<String>> places = new HashMap<>();

  BlockPlaces(Run run) throws IOException {
    this.run = run;
    plan = run.manifest().plan();
    layout = run.layout();
    folder = run.blocks().get(0);
  }

  /** In the order of its partners. */
  List<String> of(Row leader) {
    return places.getOrDefault(leader, List.of());
  }

  /** The function counts a row's pairs. */
  void find(Slice key, int partition, List<Row> leaders, ToIntFunction<Row> pairs)
      throws IOException {
    if (known()) {
      findByIndex(partition, leaders);
    } else if (plan.rule().keys() == 1
        && Verification.keysOf(plan, layout, Side.LEADER).isPresent()) {
      Iterator<String> found =
          search(
                  key,
                  run.manifest().ordered() ? run.manifest().outputPartitions() : List.of(partition))
              .iterator();
      JoinPlan ending = run.plan(partition);
      for (Row row : leaders) {
        int count = pairs.applyAsInt(row);
        for (int left = count > 0 ? count : row.drawn() && ending.observes(row.micros()) ? 1 : 0;
            left > 0 && found.hasNext();
            left--) {
          add(row, count == 0, found.next());
        }
      }
    }
  }

  private void add(Row row, boolean negative, String place) {
    places
        .computeIfAbsent(row, key -> new ArrayList<>())
        .add((negative ? "as a negative in " : "") + place);
  }

  private void findByIndex(int partition, List<Row> leaders) throws IOException {
    Map<Long, Row> byIndex = leaders.stream().collect(Collectors.toMap(Row::index, row -> row));
    for (Path file : run.storage().list(folder.metas(partition))) {
      DataBlockMeta meta =
          BlockName.isMeta(file.getFileName().toString())
              ? MetaFile.read(run.storage(), file)
              : DataBlockMeta.getDefaultInstance();
      for (int at = 0; at < meta.getIndicesCount(); at++) {
        Row row = byIndex.get(meta.getIndices(at));
        if (row != null) {
          add(
              row,
              meta.getJoinedCount() > 0 && meta.getJoined(at) == 0,
              "block " + meta.getBlockId() + " row " + (at + 1));
        }
      }
    }
  }

  /** Where the metas list no rows, the blocks' own keys tell. */
  private List<String> search(Slice key, List<Integer> partitions) throws IOException {
    KeyReader reader =
        new KeyReader(Side.LEADER, Verification.keysOf(plan, layout, Side.LEADER).orElseThrow());
    List<String> found = new ArrayList<>();
    for (int partition : partitions) {
      for (Path file : folder.files(run.storage(), partition)) {
        String name = file.getFileName().toString();
        if (BlockName.isMeta(name)) {
          continue;
        }
        try (Rows rows =
            reader.open(run.storage(), file, reader.reading(null).with(Reading.Use.VALUES))) {
          while (rows.next()) {
            if (reader.readKey(rows) == null && reader.key.order(key) == 0) {
              found.add(
                  "block " + name.substring(0, name.lastIndexOf('.')) + " row " + rows.number());
            }
          }
        }
      }
    }
    return found;
  }

  /** Whether a row with no place is in no block. */
  boolean known() {
    return layout.listsRows(plan) && !run.manifest().ordered();
  }
}
