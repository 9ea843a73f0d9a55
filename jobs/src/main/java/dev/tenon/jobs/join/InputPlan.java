package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.source.SourceView;
import dev.tenon.api.spi.Context;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.InputShapes;
import dev.tenon.engine.scan.Movement;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.StreamedPairs;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.jobs.join.driver.Followers;
import dev.tenon.jobs.join.driver.Publications;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.jobs.output.OwningRun;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.jobs.run.ScanPlan;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks at a join's input, and decides its partitions and how it is shared out for reading. */
final class InputPlan {
  private static final long ONE_PARTITION_BYTES = 32 << 20;
  private static final long PARTITION_BYTES = 512 << 20;
  private static final int MAX_DEFAULT_PARTITIONS = 4096;
  private static final int MAX_FITTING_PARTITIONS = 64;

  /** Each scan's shuffled rows lie in so many files, which are freed one after another. */
  private static final int SHUFFLE_FILES = 8;

  /** A row that stays in its file seldom takes less memory than this part of its bytes. */
  private static final int BYTES_PER_HELD_BYTE = 4;

  private InputPlan() {}

  static Manifest of(Storage storage, Movement movement, Context context, boolean mayStream)
      throws IOException {
    JoinPlan plan = Plans.of(context.spec());
    Map<Side, Listing> listed = new EnumMap<>(Side.class);
    Map<Side, Table> tables = new EnumMap<>(Side.class);
    for (Input input : plan.inputs()) {
      listed.put(input.side(), list(storage, plan, input.side()));
    }
    for (Input input : plan.inputs()) {
      Listing all = requireNonNull(listed.get(input.side()));
      tables.put(input.side(), new InputShapes(storage, input).table(all.files(), all.root()));
    }
    Inputs inputs = Inputs.of(storage, plan, tables);
    if (plan.party() == Side.LEADER
        && plan.bounds() != null
        && plan.negatives().rate() > 0
        && plan.negatives().seed() == 0
        && !inputs.layout().leader().lineage().samplings().isEmpty()) {
      // The follower draws, and does not know of that sampling.
      throw badInput(
          "This input's negatives were sampled before, and could all be drawn again; give both"
              + " parties a --seed that was not used then.");
    }
    Listing leader = requireNonNull(listed.get(Side.LEADER)).with(inputs.files(Side.LEADER));
    Listing follower = requireNonNull(listed.get(Side.FOLLOWER)).with(inputs.files(Side.FOLLOWER));
    Listing own = plan.input(Side.LEADER).isPeer() ? follower : leader;
    Map<String, String> sources = new TreeMap<>();
    int count = plan.output().partitions();
    for (Side side : Side.values()) {
      String name = Publications.sourceName(plan, side);
      if (name != null) {
        SourceView source = context.sources().show(name);
        if (count > 0 && count != source.spec().partitions()) {
          throw badInput(
              "The source %s has %d partition(s) where the join has %d; give both sides the same"
                  + " count.",
              name, source.spec().partitions(), count);
        }
        count = source.spec().partitions();
        sources.put(side.word(), source.id());
      }
    }
    boolean free = sources.isEmpty() && plan.party() == null && count == 0;
    boolean columnar =
        inputs.layout().format(Side.LEADER).isColumnar()
            && inputs.layout().outFormat(plan, Side.LEADER).isColumnar();
    boolean trusted =
        !plan.rewritesKeys()
            && Provenance.liesByKey(storage, leader)
            && Provenance.liesByKey(storage, follower);
    boolean ownFolders = sources.isEmpty() && plan.party() != null && ownFolders(plan, own);
    boolean folders =
        trusted
            && sources.isEmpty()
            && !(free && columnar)
            && (plan.party() == null ? pairByFolder(plan, leader, follower) : ownFolders);
    // Small input keeps its whole order in one partition.
    boolean ordered =
        free
            && !folders
            && (columnar || leader.bytes() + follower.bytes() > movement.orderedBytes());
    boolean streamed =
        mayStream
            && sources.isEmpty()
            && (ordered || folders || free || count == 1)
            && streams(storage, plan, inputs.layout(), folders)
            && mayFit(
                storage,
                inputs.layout(),
                follower.groups(folders).values(),
                Followers.memory(context, plan, !folders));
    count = ownFolders ? own.partitions().size() : count;
    // Two parties must come to the same count, which the sizes of their inputs would not give.
    if (count == 0) {
      boolean splits = plan.rule().keys() == 1 && plan.party() == null && !streamed;
      count = splits ? defaultPartitions(leader.bytes() + follower.bytes()) : 1;
      if (splits && ordered && changesNoRow(plan)) {
        count =
            Math.max(
                count, fittingPartitions(follower.bytes(), Followers.memory(context, plan, false)));
      }
    }
    if (!sources.isEmpty() && count > 1 && plan.rule().keys() > 1) {
      throw badInput("--or-key needs sources of one partition.");
    }
    List<Integer> partitions =
        folders
            ? List.copyOf(own.partitions().keySet())
            : IntStream.range(0, count).boxed().toList();
    // Beside a source, folders count if they are the source's partitions.
    Predicate<Listing> byFolder =
        side ->
            folders
                || (!sources.isEmpty()
                    && trusted
                    && side.partitions().keySet().equals(Set.copyOf(partitions)));
    List<InputScan> scans = new ArrayList<>();
    long rangeBytes = movement.rangeBytes(leader.bytes() + follower.bytes());
    List<InputFile> leaderFiles =
        ScanPlan.shareOut(
            storage,
            plan.input(Side.LEADER),
            leader.groups(byFolder.test(leader)),
            ordered
                ? columnar
                    ? movement.orderedBytes(leader.bytes())
                    : movement.copiedBytes(leader.bytes())
                : streamed ? Long.MAX_VALUE : rangeBytes,
            scans);
    List<InputFile> followerFiles =
        ScanPlan.shareOut(
            storage,
            plan.input(Side.FOLLOWER),
            follower.groups(byFolder.test(follower)),
            streamed ? movement.loadedBytes(follower.bytes()) : rangeBytes,
            scans);
    boolean shuffled =
        !folders
            && sources.isEmpty()
            && movement.shuffles(
                storage,
                ordered
                    ? followerFiles
                    : Stream.concat(leaderFiles.stream(), followerFiles.stream()).toList(),
                plan.output().folder(),
                count);
    return new Manifest(
        Manifest.VERSION,
        OwningRun.PREFIX + UUID.randomUUID(),
        context.jobKey(),
        Plans.complete(context.spec()),
        leaderFiles,
        followerFiles,
        sources,
        inputs.layout(),
        partitions,
        folders,
        scans,
        shuffled ? SHUFFLE_FILES : 0,
        ordered,
        streamed,
        Map.of(
            Side.LEADER,
            requireNonNull(tables.get(Side.LEADER)).skipped(),
            Side.FOLLOWER,
            requireNonNull(tables.get(Side.FOLLOWER)).skipped()),
        Stream.concat(Plans.ignored(context.spec()).stream(), inputs.warnings().stream()).toList());
  }

  /**
   * The output's columns must be known before the leader is read, and in folders a task sees only
   * its own part of the follower. Rows are not staged on S3, where that would send each block
   * twice.
   */
  private static boolean streams(Storage storage, JoinPlan plan, Layout layout, boolean folders) {
    return plan.party() == null
        && StreamedPairs.serves(plan)
        && layout.survey(plan, Side.LEADER) == null
        && (!folders || layout.survey(plan, Side.FOLLOWER) == null)
        && (!storage.isRemote(plan.output().folder())
            || layout.outFormats(plan).stream().anyMatch(RowFormat::isColumnar));
  }

  /** Whether each of these groups of the follower's files is worth a try in so much memory. */
  private static boolean mayFit(
      Storage storage, Layout layout, Collection<List<InputFile>> groups, long memory) {
    return groups.stream()
        .allMatch(
            files ->
                files.stream()
                        .mapToLong(
                            file ->
                                layout.format(Side.FOLLOWER).isColumnar()
                                        || storage.isRemote(file.toPath())
                                    ? file.size()
                                    : file.size() / BYTES_PER_HELD_BYTE)
                        .sum()
                    <= Math.min(memory, Index.MAX_BYTES));
  }

  private static Listing list(Storage storage, JoinPlan plan, Side side) throws IOException {
    if (!(plan.input(side).origin() instanceof Origin.Files files)) {
      return Listing.NONE;
    }
    Listing listing = Listing.of(storage, files.path());
    Output out = new Output(Storage.real(plan.output().folder()));
    Path input = Storage.real(Path.of(files.path()));
    if (out.blockFolders().stream()
        .map(BlockFolder::path)
        .anyMatch(blocks -> blocks.startsWith(input) || input.startsWith(blocks))) {
      throw badInput(
          "The blocks under %s would be mixed with the %s's input %s; choose another --out.",
          plan.output().folder(), side.word(), input);
    }
    OwnInput.refuse(
        storage, listing.files(), Plans.output(plan).places(storage), plan.output().folder());
    return listing;
  }

  private static boolean ownFolders(JoinPlan plan, Listing own) {
    int count = own.partitions().size();
    if (count == 0
        || plan.rule().keys() > 1
        || (plan.output().partitions() > 0 && plan.output().partitions() != count)) {
      return false;
    }
    if (own.partitions().lastKey() != count - 1) {
      throw badInput(
          "The partition folders do not run from 0 without a gap; add the missing one, or pass"
              + " --partitions with another count to partition the input anew.");
    }
    return true;
  }

  private static boolean pairByFolder(JoinPlan plan, Listing leader, Listing follower) {
    Set<Integer> leaders = leader.partitions().keySet();
    Set<Integer> followers = follower.partitions().keySet();
    if (leaders.isEmpty() || followers.isEmpty() || plan.rule().keys() > 1) {
      return false;
    }
    if (plan.output().partitions() > 0) {
      return leaders.equals(followers) && leaders.size() == plan.output().partitions();
    }
    for (Side side : Side.values()) {
      for (int partition : side.pick(leaders, followers)) {
        if (!side.pick(followers, leaders).contains(partition)) {
          throw badInput(
              "The partition folders differ: %s has %s and %s does not; add it, or pass"
                  + " --partitions to partition both sides anew.",
              plan.input(side).label(),
              BlockName.partitionFolder(partition),
              plan.input(side.pick(Side.FOLLOWER, Side.LEADER)).label());
        }
      }
    }
    return true;
  }

  /** Negatives can be drawn by their partition, and sorted input is checked within it. */
  private static boolean changesNoRow(JoinPlan plan) {
    return plan.negatives().rate() % 1 == 0 && plan.rule().joiner() != Rule.Joiner.SORT_RUN;
  }

  /**
   * Each of so many partitions is likely to fit in a slot's memory, which spares splitting it
   * again.
   */
  private static int fittingPartitions(long followerBytes, long memory) {
    return (int) Math.min(MAX_FITTING_PARTITIONS, 1 + followerBytes / 2 / memory);
  }

  /** A power of two, and at least four once there is enough to keep several cores busy. */
  static int defaultPartitions(long bytes) {
    if (bytes <= ONE_PARTITION_BYTES) {
      return 1;
    }
    return (int)
        Math.min(
            MAX_DEFAULT_PARTITIONS, Math.max(4, Long.highestOneBit(bytes / PARTITION_BYTES) * 2));
  }
}
