package dev.tenon.jobs.join.inspect;

import static dev.tenon.api.TenonException.badInput;

import com.google.protobuf.ByteString;
import dev.tenon.api.Block;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.write.RowIds;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** How to read the keys in each side's folder, unless they were left out. */
  private final Map<BlockFolder, Optional<InputOptions>> keys;

  private long lastIndex;

  PartitionCheck(Storage storage, Map<BlockFolder, Optional<InputOptions>> keys, int partition) {
    this.storage = storage;
    this.keys = keys;
    this.partition = partition;
  }

  void run() {
    try {
      SortedMap<Integer, Set<Path>> files = new TreeMap<>();
      for (BlockFolder side : keys.keySet()) {
        for (Path file : side.files(storage, partition)) {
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

  private Block check(Set<Path> files) throws IOException {
    BlockName name = BlockName.of(files.iterator().next().getFileName().toString()).orElseThrow();
    List<Path> metas =
        keys.keySet().stream().map(side -> side.metas(partition).resolve(name.meta())).toList();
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
    for (Map.Entry<BlockFolder, Optional<InputOptions>> side : keys.entrySet()) {
      Path data = side.getKey().data(partition, meta.getBlockId());
      need(files.remove(data), data, "is missing");
      checkRows(data, side.getValue(), meta, leaderKeys);
      measured.add(Digest.measure(storage, data));
    }
    files.forEach(stray -> need(false, stray, "belongs to no meta"));
    return new Block(
        partition,
        name.number(),
        meta.getBlockId(),
        MetaFile.rows(meta),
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
    if (rows == 0 && meta.getRows() > 0) {
      return;
    }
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
      Path data, Optional<InputOptions> options, DataBlockMeta meta, List<Slice> leaderKeys)
      throws IOException {
    KeyReader reader = options.map(keyed -> new KeyReader(Side.LEADER, keyed)).orElse(null);
    Rule rule =
        new Rule(
            Rule.Joiner.EXACT,
            Rule.Duplicates.ALL,
            0,
            0,
            options.map(keyed -> keyed.keys().size()).orElse(1),
            Long.MAX_VALUE);
    boolean first = leaderKeys.isEmpty();
    int count = 0;
    try (Rows rows =
        reader == null
            ? RowFiles.open(storage, data, Reading.of(InputSpec.USUAL, List.of()))
            : reader.open(storage, data, reader.reading(null))) {
      for (; rows.next(); count++) {
        String flaw = rows.flaw() != null || reader == null ? rows.flaw() : reader.readKey(rows);
        if (flaw != null) {
          throw badInput("%s %s.", rows.where(), flaw);
        }
        if (reader == null || count >= MetaFile.rows(meta)) {
          continue;
        }
        Slice key = reader.key;
        Slice id = KeyParts.first(key, rule.keys(), new Slice());
        boolean listed = count < meta.getExampleIdsCount();
        boolean negative = listed && meta.getJoinedCount() > 0 && meta.getJoined(count) == 0;
        // A negative's key may be null, one that the follower's column cannot hold, or withheld.
        boolean excused =
            negative
                && (key.length == 0
                    || meta.getExampleIds(count)
                        .toStringUtf8()
                        .equals(RowIds.withheld(partition, meta.getIndices(count))));
        boolean fits =
            excused
                || (listed
                    && isSpelledOtherwise(
                        meta.getExampleIds(count), key, options.orElseThrow().keys()))
                || (first
                    ? !listed
                        || meta.getExampleIds(count)
                            .equals(ByteString.copyFrom(id.array, id.offset, id.length))
                    : shareAKey(rule, leaderKeys.get(count), key) || (key.length == 0 && !listed));
        if (!fits) {
          throw badInput(
              "%s has the key '%.200s' where %s has '%.200s'.",
              rows.where(),
              id,
              listed ? "its meta" : "the leader's block",
              listed ? meta.getExampleIds(count).toStringUtf8() : leaderKeys.get(count));
        }
        if (first) {
          leaderKeys.add(new Bytes(0).put(key));
        }
      }
    }
    need(
        count == MetaFile.rows(meta),
        data,
        "has " + count + " rows where its meta has " + MetaFile.rows(meta));
  }

  /** The metas of a694828 list a midnight and a UUID of zeros as they are written. */
  private static boolean isSpelledOtherwise(ByteString listed, Slice key, List<List<String>> keys) {
    Slice stored = new Bytes().put(listed);
    Slice id = KeyParts.first(key, keys.size(), new Slice());
    return stored.order(id) != 0
        && keys.stream()
            .map(List::size)
            .anyMatch(
                parts ->
                    KeyParts.holds(stored, parts)
                        && KeyParts.holds(id, id.length == 0 ? 1 : parts)
                        && (id.length == 0
                            ? stored.length > 0 && plain(stored, parts).contains("")
                            : plain(stored, parts).equals(plain(id, parts))));
  }

  private static List<String> plain(Slice key, int parts) {
    KeyValues values = new KeyValues(InputSpec.USUAL);
    return KeyParts.split(key, parts).stream().map(part -> values.of(part).toString()).toList();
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
