package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import com.google.protobuf.ByteString;
import dev.tenon.api.Block;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.KeyReader;
import dev.tenon.join.Side;
import dev.tenon.records.Rows;
import dev.tenon.records.Slice;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Digest;
import dev.tenon.records.block.MetaText;
import dev.tenon.records.proto.DataBlockMeta;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Reads one partition's blocks on every side, and holds them against their metas and each other.
 */
final class PartitionCheck {
  final int partition;
  final List<Block> blocks = new ArrayList<>();
  final List<String> problems = new ArrayList<>();

  private final Storage storage;

  /** The key columns under each side's {@code data_block} folder. */
  private final Map<Path, List<String>> keys;

  private long lastIndex;

  PartitionCheck(Storage storage, Map<Path, List<String>> keys, int partition) {
    this.storage = storage;
    this.keys = keys;
    this.partition = partition;
  }

  void run() {
    try {
      SortedMap<Integer, Set<Path>> files = new TreeMap<>();
      for (Path side : keys.keySet()) {
        for (Path file : storage.list(folder(side))) {
          BlockName.of(file.getFileName().toString())
              .ifPresent(
                  name ->
                      files.computeIfAbsent(name.number(), number -> new TreeSet<>()).add(file));
        }
      }
      int expected = 0;
      for (Map.Entry<Integer, Set<Path>> block : files.entrySet()) {
        if (block.getKey() != expected) {
          problems.add(
              BlockName.partitionFolder(partition)
                  + " has a gap: block "
                  + expected
                  + " is missing.");
        }
        expected = block.getKey() + 1;
        try {
          blocks.add(check(block.getValue()));
        } catch (TenonException e) {
          problems.add(String.valueOf(e.getMessage()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path folder(Path side) {
    return side.resolve(BlockName.partitionFolder(partition));
  }

  private Block check(Set<Path> files) throws IOException {
    BlockName name = BlockName.of(files.iterator().next().getFileName().toString()).orElseThrow();
    List<Path> metas =
        keys.keySet().stream().map(side -> folder(side).resolve(name.meta())).toList();
    metas.forEach(file -> need(files.remove(file), file, "is missing"));
    DataBlockMeta meta = MetaText.read(storage, metas.get(0));
    for (Path other : metas.subList(1, metas.size())) {
      need(
          Arrays.equals(storage.readAll(metas.get(0)), storage.readAll(other)),
          other,
          "differs from " + metas.get(0));
    }
    checkMeta(meta, name, metas.get(0));
    List<Block.Data> measured = new ArrayList<>();
    for (Map.Entry<Path, List<String>> side : keys.entrySet()) {
      Path data = folder(side.getKey()).resolve(meta.getBlockId() + ".data");
      need(files.remove(data), data, "is missing");
      checkRows(data, side.getValue(), meta);
      measured.add(Digest.measure(storage, data));
    }
    files.forEach(stray -> need(false, stray, "belongs to no meta"));
    return new Block(
        partition,
        name.number(),
        meta.getBlockId(),
        meta.getExampleIdsCount(),
        meta.getStartTime(),
        meta.getEndTime(),
        measured);
  }

  private void checkMeta(DataBlockMeta meta, BlockName name, Path file) {
    need(
        name.partition() == partition
            && meta.getPartitionId() == partition
            && meta.getDataBlockIndex() == name.number()
            && meta.getBlockId().equals(name.id(meta.getStartTime(), meta.getEndTime())),
        file,
        "describes another block");
    int rows = meta.getExampleIdsCount();
    need(
        rows > 0
            && meta.getIndicesCount() == rows
            && (meta.getJoinedCount() == 0 || meta.getJoinedCount() == rows),
        file,
        "has lists of unequal length");
    need(
        meta.getIndices(0) == meta.getLeaderStartIndex()
            && meta.getIndices(rows - 1) == meta.getLeaderEndIndex(),
        file,
        "has indices outside its range");
    for (int row = 0; row < rows; row++) {
      need(meta.getIndices(row) >= lastIndex, file, "is not in the leader's order");
      lastIndex = meta.getIndices(row);
    }
  }

  private void checkRows(Path data, List<String> key, DataBlockMeta meta) throws IOException {
    KeyReader reader = new KeyReader(JoinSpec.of("-", "-", "-").with("key", key), Side.LEADER);
    int count = 0;
    try (Rows rows = reader.open(storage, data, List.of())) {
      for (; rows.next(); count++) {
        String flaw = reader.read(rows);
        if (flaw != null) {
          throw badInput("%s %s.", rows.where(), flaw);
        }
        Slice found = reader.row.key;
        if (count < meta.getExampleIdsCount()
            && !meta.getExampleIds(count)
                .equals(ByteString.copyFrom(found.array, found.offset, found.length))) {
          throw badInput(
              "%s has the key '%.200s' where its meta has '%.200s'.",
              rows.where(), found, meta.getExampleIds(count).toStringUtf8());
        }
      }
    }
    need(
        count == meta.getExampleIdsCount(),
        data,
        "has " + count + " rows where its meta has " + meta.getExampleIdsCount());
  }

  private static void need(boolean holds, Path file, String otherwise) {
    if (!holds) {
      throw badInput("%s %s.", file, otherwise);
    }
  }
}
