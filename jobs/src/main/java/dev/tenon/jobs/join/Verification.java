package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Block;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.Layout;
import dev.tenon.join.Side;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Digest;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a check of an output folder found: Tenon's, or one or both parties' of Fedlearner.
 *
 * @param digestChecked whether there was a report to hold the files against
 */
public record Verification(
    boolean ok,
    List<String> sides,
    int partitions,
    long blocks,
    long rows,
    boolean digestChecked,
    List<String> problems) {
  private static final int MAX_PROBLEMS = 20;

  /** The key is used where the folder does not say what it was joined on. */
  public static Verification of(Storage storage, Path folder, List<String> key) throws IOException {
    if (!storage.isFolder(folder)) {
      throw badInput("%s is no folder; name a join's --out.", folder);
    }
    Output output = new Output(folder);
    Optional<Run> run = Run.find(storage, output);
    if (run.isPresent() && !storage.exists(output.report())) {
      return new Verification(
          false,
          List.of(),
          0,
          0,
          0,
          false,
          List.of(folder + " has no report.json: the join has not finished."));
    }
    Map<Path, JoinSpec> keys = new LinkedHashMap<>();
    JoinSpec reading = JoinSpec.of("-", "-", "-");
    if (run.isPresent()) {
      JoinSpec spec = run.get().manifest().options();
      Layout layout =
          run.get()
              .storage()
              .readJson(run.get().layoutFile(), Layout.class)
              .orElse(run.get().manifest().layout());
      List<String> sides = Output.sides(spec.merge());
      for (int at = 0; at < sides.size(); at++) {
        keys.put(
            output.blocks(sides.get(at)),
            reading
                .with("key", layout.key(spec, at == 0 ? Side.LEADER : Side.FOLLOWER))
                .with("joiner", spec.orKeys().isEmpty() ? JoinSpec.Joiner.EXACT : spec.joiner())
                .with("orKeys", spec.orKeys()));
      }
    } else {
      Stream.concat(
              Stream.of(folder.resolve(BlockName.FOLDER)),
              Output.SIDES.stream().map(output::blocks))
          .filter(storage::isFolder)
          .forEach(blocks -> keys.put(blocks, reading.with("key", key)));
    }
    if (keys.isEmpty()) {
      throw badInput("%s has no data_block folder; name a join's --out.", folder);
    }
    return check(storage, output, run, keys);
  }

  private static Verification check(
      Storage storage, Output output, Optional<Run> run, Map<Path, JoinSpec> keys)
      throws IOException {
    Set<Integer> numbers =
        new TreeSet<>(run.map(found -> found.manifest().partitions()).orElse(List.of()));
    for (Path blocks : keys.keySet()) {
      Output.partitions(storage, blocks)
          .forEach(
              partition -> numbers.add(BlockName.partitionOf(partition.getFileName().toString())));
    }
    List<PartitionCheck> checks =
        numbers.stream().map(number -> new PartitionCheck(storage, keys, number)).toList();
    checks.parallelStream().forEach(PartitionCheck::run);
    List<String> problems = new ArrayList<>();
    List<Block> blocks = new ArrayList<>();
    for (PartitionCheck check : checks) {
      problems.addAll(check.problems);
      blocks.addAll(check.blocks);
      if (run.isPresent() && check.problems.isEmpty()) {
        storage.readJson(run.get().joinedFile(check.partition), Run.Joined.class).stream()
            .flatMap(joined -> joined.blocks().stream())
            .filter(
                block ->
                    block.number() >= check.blocks.size()
                        || !block.equals(check.blocks.get(block.number())))
            .forEach(
                block ->
                    problems.add(
                        "Block " + block.id() + " is missing, or is not as it was written."));
      }
    }
    long rows = blocks.stream().mapToLong(Block::rows).sum();
    Optional<JoinReport> report = storage.readJson(output.report(), JoinReport.class);
    if (report.isPresent() && problems.isEmpty()) {
      Digest digest = new Digest();
      blocks.forEach(block -> block.files().forEach(digest::add));
      if (!digest.finish().equals(report.get().digest())
          || rows != report.get().pairs() + report.get().negatives()
          || blocks.size() != report.get().blocks()) {
        problems.add(
            "The blocks do not have the digest and counts that " + output.report() + " gives.");
      }
    }
    return new Verification(
        problems.isEmpty(),
        keys.keySet().stream().map(Path::toString).toList(),
        checks.size(),
        blocks.size(),
        rows,
        report.isPresent(),
        problems.stream().limit(MAX_PROBLEMS).toList());
  }
}
