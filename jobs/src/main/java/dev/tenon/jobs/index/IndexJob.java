package dev.tenon.jobs.index;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.Reference;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.jobs.trainset.DayBlocks;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads each block's meta and measures its data files. When it follows, one task looks again now
 * and then, until the folder has a report.
 */
public final class IndexJob implements JobType {
  private static final String WAIT = "wait";
  private static final String INDEX = "index";
  private static final long LOOK_MILLIS = 2000;
  private static final int COMMIT_BLOCKS = 128;
  private static final int EVERY_PARTITION = -1;

  /** Where the look for new blocks goes on, by partition. */
  private record Indexed(Map<Integer, Integer> next) {}

  @Override
  public String name() {
    return FeedSpec.INDEX;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    FeedSpec.Index spec = context.spec().as(FeedSpec.Index.class);
    Storage storage = new Storage(context.roots());
    if (!spec.follow()) {
      // After the index too, since an overwrite may have begun meanwhile.
      refuseUnfinished(storage, Path.of(spec.input()));
    }
    if (context.stages().contains(INDEX)) {
      return new Plan.Done(Json.NULL);
    }
    if (isByDay(storage, Path.of(spec.input()))) {
      if (spec.follow()) {
        throw badInput(
            "A feed cannot follow the days of %s, since earlier ones may be filled later; make one"
                + " for each run.",
            spec.input());
      }
      context.declare(
          new Dataset(
              spec.input(), List.of(Path.of(spec.input()).resolve(BlockFolder.DAYS).toString())));
      return new Plan.Stage(INDEX, List.of(Plan.Task.of(0)));
    }
    if (spec.follow() && !hasBegun(storage, Path.of(spec.input()))) {
      return new Plan.Stage(WAIT, List.of(Plan.Task.of(0)));
    }
    List<Path> folders = folders(storage, Path.of(spec.input()));
    context.declare(new Dataset(spec.input(), folders.stream().map(Path::toString).toList()));
    List<Integer> partitions =
        spec.follow() ? List.of(EVERY_PARTITION) : partitions(storage, folders);
    return partitions.isEmpty()
        ? new Plan.Done(Json.NULL)
        : new Plan.Stage(
            INDEX,
            partitions.stream()
                .map(partition -> new Plan.Task(Json.of(partition), partition))
                .toList());
  }

  /**
   * Whether a folder's sides and layout are known: it has a folder of blocks, or its job has ended
   * without one.
   */
  private static boolean hasBegun(Storage storage, Path input) throws IOException {
    boolean side = Output.SIDES.contains(String.valueOf(input.getFileName()));
    if (side
        && storage.reaches(input.resolveSibling(Output.REPORT))
        && storage.exists(input.resolveSibling(Output.REPORT))) {
      return true;
    }
    if (!storage.isFolder(input)) {
      return storage.exists(input);
    }
    if (storage.exists(input.resolve(Output.REPORT)) || isByDay(storage, input)) {
      return true;
    }
    // The sides' folders are made one after another, but all before the first block.
    return side
        ? storage.exists(folders(storage, input).get(0))
            || storage.exists(input.resolve("_" + Output.REPORT))
        : storage.exists(input.resolve(Output.STATE))
            ? !new Output(input).blockFiles(storage).isEmpty()
            : !storage.list(input).isEmpty() && storage.exists(folders(storage, input).get(0));
  }

  /** Each party of a join has its own state, under its side. */
  private static void refuseUnfinished(Storage storage, Path input) throws IOException {
    DayBlocks.refuseUnfinished(storage, input);
    for (String side : storage.isFolder(input) ? Output.SIDES : List.<String>of()) {
      Unfinished.refuse(storage, input.resolve(side));
    }
  }

  private static boolean isByDay(Storage storage, Path input) {
    return storage.isFolder(input) && storage.isFolder(input.resolve(BlockFolder.DAYS));
  }

  /** The folders that hold partition folders: one, or both sides of a join. */
  private static List<Path> folders(Storage storage, Path input) throws IOException {
    Output output = new Output(input);
    List<Path> sides =
        output.blockFolders().stream().map(BlockFolder::path).filter(storage::isFolder).toList();
    if (sides.isEmpty()
        && !storage.isFolder(input)
        && !(Output.SIDES.contains(String.valueOf(input.getFileName()))
            && storage.exists(input.resolveSibling(Output.REPORT)))) {
      throw badInput("%s is no folder; name a join's --out, or a folder of blocks.", input);
    }
    boolean bare =
        input.endsWith(BlockFolder.NESTED) || !new BlockFolder(input).partitions(storage).isEmpty();
    List<Path> folders =
        !sides.isEmpty()
            ? sides
            : List.of(
                bare
                    ? input
                    : BlockFolder.find(storage, input).orElse(BlockFolder.of(input, false)).path());
    if (sides.isEmpty()
        && !bare
        && !storage.exists(folders.get(0))
        && !storage.exists(output.state())
        && !storage.list(input).isEmpty()) {
      throw badInput(
          "%s holds no data_block or partition folders; name a join's --out, or a folder of"
              + " blocks.",
          input);
    }
    for (Path blocks : folders) {
      Path side = sideOf(blocks);
      if (side != null
          && side.endsWith("follower")
          && storage.exists(side.resolve(Output.STATE))
          && !storage.exists(ownReport(blocks))) {
        throw badInput(
            "%s may have blocks that the leader has not written; finish that join first.", side);
      }
    }
    return folders;
  }

  private static @Nullable Path sideOf(Path blocks) {
    return new BlockFolder(blocks).isFlat() ? new BlockFolder(blocks).side() : blocks.getParent();
  }

  /** Where a party keeps its report. */
  private static Path ownReport(Path blocks) {
    return new BlockFolder(blocks).isFlat()
        ? new BlockFolder(blocks).ownReport()
        : blocks.resolveSibling(Output.REPORT);
  }

  private static List<Integer> partitions(Storage storage, List<Path> folders) throws IOException {
    return new BlockFolder(folders.get(0)).partitions(storage);
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    Storage storage = new Storage(context.roots());
    Path input = Path.of(context.spec().as(FeedSpec.Index.class).input());
    if (context.stage().equals(WAIT)) {
      return hasBegun(storage, input)
          ? Outcome.done(null)
          : new Outcome.Parked(Json.NULL, "the first blocks in " + input, Map.of(), LOOK_MILLIS);
    }
    if (isByDay(storage, input)) {
      DayBlocks.commit(storage, input, context);
      return Outcome.done(null);
    }
    List<Path> folders = folders(storage, input);
    int only = context.payload().as(Integer.class);

    if (only != EVERY_PARTITION) {
      return Outcome.done(index(context, storage, folders, only, 0));
    }
    Path side = requireNonNull(sideOf(folders.get(0)));
    boolean finished =
        Stream.of(
                ownReport(folders.get(0)),
                Output.SIDES.contains(String.valueOf(side.getFileName()))
                    ? side.resolveSibling(Output.REPORT)
                    : side.resolve(Output.REPORT),
                input.resolve(Output.REPORT))
            .filter(storage::reaches)
            .anyMatch(storage::exists);
    Reference cursor = context.state().ofJob(context.job()).reference("indexed");
    Indexed before =
        requireNonNullElse(cursor.get().value().as(Indexed.class), new Indexed(Map.of()));
    Map<Integer, Integer> next = new TreeMap<>();
    for (int partition : partitions(storage, folders)) {
      next.put(
          partition,
          index(context, storage, folders, partition, before.next().getOrDefault(partition, 0)));
    }
    if (!next.equals(before.next())) {
      cursor.set(new Indexed(next));
    }
    return finished
        ? Outcome.done(null)
        : new Outcome.Parked(Json.NULL, "new blocks in " + input, Map.of(), LOOK_MILLIS);
  }

  /** Returns the number of the next block. One that not every side has yet is left for later. */
  private static int index(
      TaskContext context, Storage storage, List<Path> sides, int partition, int from)
      throws IOException {
    List<Path> folders =
        sides.stream().map(side -> side.resolve(BlockName.partitionFolder(partition))).toList();
    List<BlockName> names =
        storage.list(folders.get(0)).stream()
            .map(file -> file.getFileName().toString())
            .filter(BlockName::isMeta)
            .map(file -> BlockName.of(file).orElseThrow())
            .filter(name -> name.number() >= from)
            .toList();
    List<Block> batch = new ArrayList<>();
    int next = from;
    long rows = 0;
    for (BlockName name : names) {
      if (name.number() != next || name.partition() != partition) {
        throw badInput(
            "%s has %s where block %d should be; 'tenon verify' lists what is wrong.",
            folders.get(0), name.meta(), next);
      }
      if (!folders.stream().allMatch(folder -> storage.exists(folder.resolve(name.meta())))) {
        break;
      }
      batch.add(measure(storage, sides.stream().map(BlockFolder::new).toList(), name));
      rows += batch.get(batch.size() - 1).rows();
      context.progress((double) (++next - from) / names.size(), rows);
      if (batch.size() == COMMIT_BLOCKS) {
        context.commit(List.copyOf(batch));
        batch.clear();
      }
    }
    if (!batch.isEmpty()) {
      context.commit(batch);
    }
    return next;
  }

  private static Block measure(Storage storage, List<BlockFolder> folders, BlockName name)
      throws IOException {
    DataBlockMeta meta = MetaFile.read(storage, folders.get(0).meta(name));
    String id = name.id(meta.getStartTime(), meta.getEndTime());
    List<Block.Data> files = new ArrayList<>();
    for (BlockFolder folder : folders) {
      files.add(
          Digest.measure(storage, storage.describe(folder.data(name.partition(), id)).toPath()));
    }
    return new Block(
        name.partition(),
        name.number(),
        id,
        MetaFile.rows(meta),
        meta.getStartTime(),
        meta.getEndTime(),
        files);
  }
}
