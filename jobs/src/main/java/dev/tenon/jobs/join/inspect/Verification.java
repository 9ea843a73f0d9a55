package dev.tenon.jobs.join.inspect;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.join.JoinReport;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.write.Layout;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Digest;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a check of a join's output found: Tenon's or Fedlearner's, of one party or both.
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

  /** The {@code data_block} folders that one program wrote, and how to read the keys under each. */
  private record Part(Output output, Optional<Run> run, Map<Path, InputOptions> keys) {}

  /**
   * The key is used where a folder does not say what it was joined on. Of two folders, each is a
   * party's.
   */
  public static Verification of(Storage storage, List<Path> folders, List<String> key)
      throws IOException {
    List<Part> parts = new ArrayList<>();
    for (Path folder : folders) {
      parts.addAll(parts(storage, folder, key));
    }
    // The metas hold the leader's keys, so its side goes first.
    parts.sort(
        Comparator.comparing(
            part ->
                part.keys().keySet().stream()
                    .allMatch(
                        blocks ->
                            blocks.endsWith(Path.of(Side.FOLLOWER.word(), BlockName.FOLDER)))));
    Map<Path, InputOptions> keys = new LinkedHashMap<>();
    for (Part part : parts) {
      if (part.run().isPresent() && !storage.exists(part.output().report())) {
        return new Verification(
            false,
            List.of(),
            0,
            0,
            0,
            false,
            List.of(
                part.output().report().getParent()
                    + " has no report.json: the join has not finished."));
      }
      keys.putAll(part.keys());
    }
    if (keys.size() < parts.size() || (folders.size() > 1 && keys.size() > 2)) {
      throw badInput("Name one join's folder, or one folder of each of its two parties.");
    }
    return check(storage, parts, keys);
  }

  private static List<Part> parts(Storage storage, Path folder, List<String> key)
      throws IOException {
    if (!storage.isFolder(folder)) {
      throw badInput("%s is no folder; name a join's --out.", folder);
    }
    Optional<Run> whole = Run.find(storage, new Output(folder));
    if (whole.isPresent()) {
      String role = Plans.output(whole.get().manifest().plan()).party();
      Output output =
          role == null
              ? new Output(folder)
              : new Output(requireNonNull(Storage.real(folder).getParent()), role);
      return List.of(part(new Run(storage, output, whole.get().manifest())));
    }
    List<Part> parts = new ArrayList<>();
    InputOptions reading = InputOptions.keysOnly(List.of(key));
    if (storage.isFolder(folder.resolve(BlockName.FOLDER))) {
      parts.add(
          new Part(
              new Output(folder),
              Optional.empty(),
              Map.of(folder.resolve(BlockName.FOLDER), reading)));
    }
    for (String side : Output.SIDES) {
      Output output = new Output(folder, side);
      Optional<Run> run = Run.find(storage, output);
      if (run.isPresent() || storage.isFolder(output.blocks(side))) {
        parts.add(
            run.isPresent()
                ? part(run.get())
                : new Part(output, run, Map.of(output.blocks(side), reading)));
      }
    }
    if (parts.isEmpty()) {
      throw badInput("%s has no data_block folder; name a join's --out.", folder);
    }
    return parts;
  }

  private static Part part(Run run) throws IOException {
    JoinPlan plan = run.manifest().plan();
    Layout layout =
        run.storage().readJson(run.layoutFile(), Layout.class).orElse(run.manifest().layout());
    Map<Path, InputOptions> keys = new LinkedHashMap<>();
    for (String side : run.output().sides(plan.output().merge())) {
      Side own = side.equals(Side.FOLLOWER.word()) ? Side.FOLLOWER : Side.LEADER;
      List<List<String>> columns = new ArrayList<>(plan.options(own).keys());
      columns.set(0, layout.key(plan, own));
      keys.put(run.output().blocks(side), InputOptions.keysOnly(columns));
    }
    return new Part(run.output(), Optional.of(run), keys);
  }

  private static Verification check(Storage storage, List<Part> parts, Map<Path, InputOptions> keys)
      throws IOException {
    Set<Integer> numbers = new TreeSet<>();
    parts.forEach(part -> part.run().ifPresent(run -> numbers.addAll(run.manifest().partitions())));
    for (Path blocks : keys.keySet()) {
      Output.partitions(storage, blocks)
          .forEach(
              partition -> numbers.add(BlockName.partitionOf(partition.getFileName().toString())));
    }
    List<PartitionCheck> checks =
        numbers.stream().map(number -> new PartitionCheck(storage, keys, number)).toList();
    checks.parallelStream().forEach(PartitionCheck::run);
    List<String> problems =
        new ArrayList<>(checks.stream().flatMap(check -> check.problems.stream()).toList());
    int side = 0;
    for (Part part : parts) {
      if (part.run().isPresent()) {
        checkRecord(part.run().get(), checks, side, side + part.keys().size(), problems);
      }
      side += part.keys().size();
    }
    List<Block> blocks = checks.stream().flatMap(check -> check.blocks.stream()).toList();
    return new Verification(
        problems.isEmpty(),
        keys.keySet().stream().map(Path::toString).toList(),
        checks.size(),
        blocks.size(),
        blocks.stream().mapToLong(Block::rows).sum(),
        parts.stream().anyMatch(part -> part.run().isPresent()),
        problems.stream().limit(MAX_PROBLEMS).toList());
  }

  /**
   * Holds a range of each block's files against the index and the report of the run that wrote
   * them.
   */
  private static void checkRecord(
      Run run, List<PartitionCheck> checks, int from, int to, List<String> problems)
      throws IOException {
    List<Block> all = new ArrayList<>();
    for (PartitionCheck check : checks) {
      List<Block> found =
          check.blocks.stream()
              .map(
                  block ->
                      new Block(
                          block.partition(),
                          block.number(),
                          block.id(),
                          block.rows(),
                          block.startTime(),
                          block.endTime(),
                          block.files().subList(from, to)))
              .toList();
      all.addAll(found);
      if (check.problems.isEmpty()) {
        run.storage().readJson(run.joinedFile(check.partition), Run.Joined.class).stream()
            .flatMap(joined -> joined.blocks().stream())
            .filter(
                block -> block.number() >= found.size() || !block.equals(found.get(block.number())))
            .forEach(
                block ->
                    problems.add(
                        "Block " + block.id() + " is missing, or is not as it was written."));
      }
    }
    JoinReport report = run.read(run.output().report(), JoinReport.class);
    Digest digest = new Digest();
    all.forEach(block -> block.files().forEach(digest::add));
    if (problems.isEmpty()
        && (!digest.finish().equals(report.digest())
            || all.stream().mapToLong(Block::rows).sum() != report.pairs() + report.negatives()
            || all.size() != report.blocks())) {
      problems.add(
          "The blocks do not have the digest and counts that " + run.output().report() + " gives.");
    }
  }
}
