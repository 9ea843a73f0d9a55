package dev.tenon.jobs.join.inspect;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.trainset.BuildRun;
import dev.tenon.jobs.trainset.DaySwap;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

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

  /**
   * The folders that one program wrote, and how to read the keys in each, unless they were left
   * out.
   */
  private record Part(Optional<OutputRun<?>> run, Map<BlockFolder, Optional<InputOptions>> keys) {}

  /**
   * The key is used where a folder does not say what it was joined on. Of two folders, each is a
   * party's.
   */
  public static Verification of(Storage storage, List<Path> folders, List<String> key)
      throws IOException {
    for (Path folder : folders) {
      if (storage.isFolder(folder) && Unfinished.isMarked(storage, folder)) {
        return unfinished(String.valueOf(Unfinished.refusal(storage, folder).getMessage()));
      }
      if (storage.isFolder(folder) && DaySwap.isUnderWay(storage, folder)) {
        return unfinished(
            folder + " has days that are still to be moved in: the build has not finished.");
      }
    }
    List<BuildRun> builds =
        folders.size() == 1 ? BuildRun.under(storage, folders.get(0)) : List.of();
    if (!builds.isEmpty()) {
      return of(storage, builds);
    }
    List<Part> parts = new ArrayList<>();
    for (Path folder : folders) {
      parts.addAll(parts(storage, folder, key));
    }
    return ofParts(storage, parts, folders.size());
  }

  private static Verification unfinished(String problem) {
    return new Verification(false, List.of(), 0, 0, 0, false, List.of(problem));
  }

  /** Of a build, or of each of its days. */
  private static Verification of(Storage storage, List<BuildRun> builds) throws IOException {
    List<Verification> all = new ArrayList<>();
    for (BuildRun build : builds) {
      all.add(
          ofParts(
              storage,
              new ArrayList<>(
                  List.of(
                      new Part(
                          Optional.of(build), Map.of(build.blocks().get(0), Optional.empty())))),
              1));
    }
    return new Verification(
        all.stream().allMatch(Verification::ok),
        all.size() == 1 ? all.get(0).sides() : List.of(builds.get(0).output().folder().toString()),
        all.stream().mapToInt(Verification::partitions).sum(),
        all.stream().mapToLong(Verification::blocks).sum(),
        all.stream().mapToLong(Verification::rows).sum(),
        all.stream().allMatch(Verification::digestChecked),
        all.stream().flatMap(one -> one.problems().stream()).limit(MAX_PROBLEMS).toList());
  }

  private static Verification ofParts(Storage storage, List<Part> parts, int folders)
      throws IOException {
    // The metas hold the leader's keys, so its side goes first.
    parts.sort(
        Comparator.comparing(
            part ->
                part.keys().keySet().stream()
                    .allMatch(blocks -> blocks.side().endsWith(Side.FOLLOWER.word()))));
    Map<BlockFolder, Optional<InputOptions>> keys = new LinkedHashMap<>();
    for (Part part : parts) {
      if (part.run().isPresent() && !storage.exists(part.run().get().report())) {
        return unfinished(
            part.run().get().report().getParent()
                + " has no report.json: the "
                + part.run().get().kind()
                + " has not finished.");
      }
      keys.putAll(part.keys());
    }
    if (keys.size() < parts.size() || (folders > 1 && keys.size() > 2)) {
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
    Optional<InputOptions> reading =
        Optional.of(InputOptions.keysOnly(List.of(key), List.of(), InputSpec.USUAL));
    BlockFolder.find(storage, folder)
        .ifPresent(blocks -> parts.add(new Part(Optional.empty(), Map.of(blocks, reading))));
    for (String side : Output.SIDES) {
      Output output = new Output(folder, side);
      Optional<Run> run = Run.find(storage, output);
      if (run.isPresent()) {
        parts.add(part(run.get()));
      } else {
        BlockFolder.find(storage, folder.resolve(side))
            .ifPresent(blocks -> parts.add(new Part(Optional.empty(), Map.of(blocks, reading))));
      }
    }
    if (parts.isEmpty()) {
      throw badInput("%s has no data_block folder; name a join's --out.", folder);
    }
    return parts;
  }

  private static Part part(Run run) throws IOException {
    JoinPlan plan = run.manifest().plan();
    Layout layout = run.layout();
    Map<BlockFolder, Optional<InputOptions>> keys = new LinkedHashMap<>();
    for (BlockFolder blocks : run.blocks()) {
      keys.put(
          blocks,
          keysOf(
              plan,
              layout,
              blocks.side().endsWith(Side.FOLLOWER.word()) ? Side.FOLLOWER : Side.LEADER));
    }
    return new Part(Optional.of(run), keys);
  }

  /** How to read a side's keys in its blocks, if they are there. */
  public static Optional<InputOptions> keysOf(JoinPlan plan, Layout layout, Side side) {
    List<List<String>> columns = new ArrayList<>(plan.options(side).keys());
    columns.set(0, layout.key(plan, side));
    InputSpec spec = plan.options(side).spec();
    RowFormat format = layout.format(side);
    Predicate<String> written =
        column ->
            format.find(spec.drop(), column) < 0
                && Projection.rootOf(spec.drop(), column) < 0
                && (spec.select().isEmpty() || format.find(spec.select(), column) >= 0)
                // A field of a struct is lost where the struct is written as text.
                && (layout.shape(side).names().contains(column)
                    || !column.contains(".")
                    || !spec.select().isEmpty()
                    || !format.holdsStructs()
                    || layout.outFormat(plan, side).holdsStructs());
    Map<String, String> types = new HashMap<>(spec.types());
    types.keySet().removeIf(name -> columns.stream().allMatch(key -> format.find(key, name) < 0));
    return !columns.stream().flatMap(List::stream).allMatch(written)
        ? Optional.empty()
        : Optional.of(
            InputOptions.keysOnly(
                columns,
                plan.options(side).keyAs(),
                InputSpec.USUAL
                    .with("nulls", spec.nulls())
                    .with("notNulls", spec.notNulls())
                    .with("types", types)));
  }

  private static Verification check(
      Storage storage, List<Part> parts, Map<BlockFolder, Optional<InputOptions>> keys)
      throws IOException {
    Set<Integer> numbers = new TreeSet<>();
    parts.forEach(part -> part.run().ifPresent(run -> numbers.addAll(run.outputPartitions())));
    for (BlockFolder blocks : keys.keySet()) {
      numbers.addAll(blocks.partitions(storage));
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
        keys.keySet().stream()
            .map(folder -> (folder.isFlat() ? folder.side() : folder.path()).toString())
            .toList(),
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
      OutputRun<?> run, List<PartitionCheck> checks, int from, int to, List<String> problems)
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
        run.storage().readJson(run.joinedFile(check.partition), JsonNode.class).stream()
            .flatMap(written -> Stream.of(Json.of(written.get("blocks")).as(Block[].class)))
            .filter(
                block -> block.number() >= found.size() || !block.equals(found.get(block.number())))
            .forEach(
                block ->
                    problems.add(
                        "Block " + block.id() + " is missing, or is not as it was written."));
      }
    }
    JsonNode report = run.read(run.report(), JsonNode.class);
    // A build counts rows, and a join pairs and negatives.
    long rows =
        Stream.of("rows", "pairs", "negatives")
            .mapToLong(count -> report.path(count).asLong())
            .sum();
    Digest digest = new Digest();
    all.forEach(block -> block.files().forEach(digest::add));
    if (problems.isEmpty()
        && (!digest.finish().equals(report.path("digest").asText())
            || all.stream().mapToLong(Block::rows).sum() != rows
            || all.size() != report.path("blocks").asLong())) {
      problems.add("The blocks do not have the digest and counts that " + run.report() + " gives.");
    }
  }
}
