package dev.tenon.jobs.join.inspect;

import static dev.tenon.api.TenonException.badInput;

import com.google.protobuf.ByteString;
import dev.tenon.api.Block;
import dev.tenon.api.TenonException;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.KeyReader;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Digest;
import dev.tenon.records.block.MetaFile;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.proto.DataBlockMeta;
import dev.tenon.records.rows.Rows;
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
import java.util.stream.IntStream;

/**
 * Reads one partition's blocks on every side, and holds them against their metas and each other.
 */
final class PartitionCheck {
  final int partition;
  final List<Block> blocks = new ArrayList<>();
  final List<String> problems = new ArrayList<>();

  private final Storage storage;

  /** How to read the keys under each side's {@code data_block} folder. */
  private final Map<Path, InputOptions> keys;

  private long lastIndex;

  PartitionCheck(Storage storage, Map<Path, InputOptions> keys, int partition) {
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
    DataBlockMeta meta = MetaFile.read(storage, metas.get(0));
    for (Path other : metas.subList(1, metas.size())) {
      need(
          Arrays.equals(storage.readAll(metas.get(0)), storage.readAll(other)),
          other,
          "differs from " + metas.get(0));
    }
    checkMeta(meta, name, metas.get(0));
    List<Slice> leaderKeys = new ArrayList<>();
    List<Block.Data> measured = new ArrayList<>();
    for (Map.Entry<Path, InputOptions> side : keys.entrySet()) {
      Path data = folder(side.getKey()).resolve(meta.getBlockId() + ".data");
      need(files.remove(data), data, "is missing");
      checkRows(data, side.getValue(), meta, leaderKeys);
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

  /**
   * The first side is held against the meta and leaves its keys in the list; the second is held
   * against those.
   */
  private void checkRows(
      Path data, InputOptions options, DataBlockMeta meta, List<Slice> leaderKeys)
      throws IOException {
    KeyReader reader = new KeyReader(Side.LEADER, options);
    Rule rule =
        new Rule(
            Rule.Joiner.EXACT, Rule.Duplicates.ALL, 0, 0, options.keys().size(), Long.MAX_VALUE);
    boolean first = leaderKeys.isEmpty();
    int count = 0;
    try (Rows rows = reader.open(storage, data)) {
      for (; rows.next(); count++) {
        String flaw = rows.flaw() != null ? rows.flaw() : reader.readKey(rows);
        if (flaw != null) {
          throw badInput("%s %s.", rows.where(), flaw);
        }
        if (count >= meta.getExampleIdsCount()) {
          continue;
        }
        Slice id = KeyParts.first(reader.row.key, rule.keys(), new Slice());
        if (first
            ? !meta.getExampleIds(count).equals(ByteString.copyFrom(id.array, id.offset, id.length))
            : !shareAKey(rule, leaderKeys.get(count), reader.row.key)) {
          throw badInput(
              "%s has the key '%.200s' where its meta has '%.200s'.",
              rows.where(), id, meta.getExampleIds(count).toStringUtf8());
        }
        if (first) {
          leaderKeys.add(new Bytes(0).put(reader.row.key));
        }
      }
    }
    need(
        count == meta.getExampleIdsCount(),
        data,
        "has " + count + " rows where its meta has " + meta.getExampleIdsCount());
  }

  private static boolean shareAKey(Rule rule, Slice leader, Slice follower) {
    return IntStream.range(0, rule.keys())
        .anyMatch(
            number -> {
              Slice key = rule.key(leader, number, new Slice());
              return key.length > 0 && key.order(rule.key(follower, number, new Slice())) == 0;
            });
  }

  private static void need(boolean holds, Path file, String otherwise) {
    if (!holds) {
      throw badInput("%s %s.", file, otherwise);
    }
  }
}
