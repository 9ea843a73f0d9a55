package dev.tenon.jobs.output;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job that writes blocks, with its files under {@code _tenon}. Each step publishes its
 * result there, so a step that finds its result has nothing to do. Bulky files lie in a scratch
 * folder, which goes when the run ends.
 */
public interface OutputRun<R extends OutputRun<R>> extends OwningRun<R> {

  String EMPTY = ".empty.parquet";

  /** Some work on a run's files. */
  interface Work<T> {
    T run() throws IOException;
  }

  /** What the result of a partition has in a run of any kind. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Written(List<Block> blocks) {}

  Output output();

  /** Of its folder; an overwrite starts another. */
  String name();

  /** What its blocks' names start with. */
  String dataset();

  /** Whether a block is one file, rather than one for each side. */
  boolean merged();

  /** The partitions that have blocks. */
  List<Integer> outputPartitions();

  /** Where each of a block's files lies. */
  List<BlockFolder> blocks() throws IOException;

  /** What each of a block's files is. It follows the scans. */
  List<DataFile.Form> forms() throws IOException;

  /** The folder of the day that it builds, or null. */
  @Nullable String day();

  /**
   * Whether all its input is there from the start, so that nobody needs a block before the last is
   * written.
   */
  boolean canStage();

  /** Refuses one of a later version than this. */
  static <M> Optional<M> readManifest(
      Storage storage, Output output, Path file, int newest, Class<M> type) throws IOException {
    Optional<Json> stored = storage.readJson(file, Json.class);
    if (stored.isPresent()
        && !(stored.get().as(Map.class).get("version") instanceof Integer version
            && version >= 1
            && version <= newest)) {
      throw badInput(
          "%s was written by a newer Tenon; use that one, or another folder.", output.folder());
    }
    return stored.map(json -> json.as(type));
  }

  @Override
  default Path out() {
    return output().folder();
  }

  @Override
  default Path manifestFile() {
    return output().manifest(kind());
  }

  @Override
  default void refuseForeignFiles(@Nullable R held) throws IOException {
    ForeignFiles.refuse(this, held != null);
  }

  /** A run that was refused before its first block has nothing to protect. */
  @Override
  default boolean yieldsTo(R later) throws IOException {
    boolean unstarted =
        (output().party() != null || jobKey().equals(later.jobKey())) && difference(later) != null;
    return (unstarted || isRefused()) && output().blockFiles(storage()).isEmpty();
  }

  @Override
  default void erase(Path permit) throws IOException {
    new Erasure(this, permit).run();
  }

  @Override
  default void putBack() throws IOException {
    Erasure.putBack(this);
  }

  @Override
  default Path folder() {
    return output().state().resolve(Limits.name("run", name()));
  }

  /** Notes that the run was refused, so that a later one may replace it while it has no blocks. */
  default void refuse() throws IOException {
    if (!isRefused()) {
      storage().publish("", folder(), folder().resolve(Output.REFUSED));
    }
  }

  /** Does some work, and notes that the run was refused if that finds bad input. */
  default <T> T refusing(Work<T> work) throws IOException {
    try {
      return work.run();
    } catch (TenonException e) {
      if (e.code() == ErrorCode.BAD_INPUT) {
        refuse();
      }
      throw e;
    }
  }

  default boolean isRefused() {
    return storage().exists(folder().resolve(Output.REFUSED));
  }

  /**
   * Refuses the run if its figures are not as required, and then frees its scratch unless it has
   * blocks to resume.
   */
  default void judge(Requirements required, Object forecast) throws IOException {
    try {
      required.judge(forecast);
    } catch (TenonException e) {
      refuse();
      if (isWaiting() || output().blockFiles(storage()).isEmpty()) {
        storage().deleteTree(scratch());
      }
      throw e;
    }
  }

  default Path layoutFile() {
    return folder().resolve("layout.json");
  }

  /** A written partition's result, which lists its {@code blocks}. */
  default Path joinedFile(int partition) {
    return folder().resolve(BlockName.partitionFolder(partition) + ".json");
  }

  default Path report() throws IOException {
    return output().report(blocks().get(0));
  }

  /** Stands in a flat folder that has no block, so that other programs find its columns. */
  default Path emptyFile(BlockFolder blocks) {
    return blocks.side().resolve(dataset() + EMPTY);
  }

  default void publishEmpty() throws IOException {
    List<DataFile.Form> forms = forms();
    List<BlockFolder> folders = blocks();
    for (int side = 0; side < folders.size(); side++) {
      if (forms.get(side).format().isColumnar() && !forms.get(side).columns().isEmpty()) {
        Path staged = folder().resolve(UUID.randomUUID() + ".tmp");
        try (DataFile file = new DataFile(storage())) {
          file.open(staged, forms.get(side));
          file.finish();
        }
        storage().force(staged);
        storage().createFolders(folders.get(side).side());
        storage().publish(staged, emptyFile(folders.get(side)));
        storage().delete(staged);
      }
    }
  }

  /**
   * Whether blocks wait in the scratch folder until all are written. Parquet does, since other
   * programs read whatever files they find, and so does any run that replaces another.
   */
  default boolean stages() throws IOException {
    return canStage()
        && (blocks().stream().anyMatch(BlockFolder::isFlat)
            || isWaiting()
            || storage().isFolder(stagingFolder()));
  }

  /** Has a run that could show its blocks one by one stage them all the same. */
  default void beginStaging() throws IOException {
    storage()
        .publish("", scratch(), storage().createFolder(stagingFolder()).resolve(Output.SUCCESS));
  }

  private Path stagingFolder() {
    return scratch().resolve("staged");
  }

  /** Where a side's blocks wait. Their names there match no search for Parquet files. */
  default BlockFolder staging(BlockFolder blocks) {
    return new BlockFolder(stagingFolder().resolve(blocks.side().getFileName()));
  }

  /** Whether a694828 or an earlier release began it. */
  boolean isFromRelease();

  /** Whether today's rules would give other rows or other blocks. */
  default boolean lacksRules() {
    return isFromRelease();
  }

  /** An output that is whole keeps its rows. No other is completed under the rules of a release. */
  @Override
  default boolean mustStartAgain() throws IOException {
    if (!lacksRules() || !canStage()) {
      return false;
    }
    boolean whole = isFinished();
    for (int partition : outputPartitions()) {
      whole = whole && has(partition, index(partition));
    }
    return !whole;
  }

  /** For one partition's blocks. The taker gets them once they are published or staged. */
  default BlockPublisher publisher(int partition, Consumer<List<Block>> taker) throws IOException {
    boolean stages = stages();
    List<BlockFolder> folders = stages ? blocks().stream().map(this::staging).toList() : blocks();
    for (BlockFolder blocks : folders) {
      if (stages) {
        // Level by level, so that a scratch folder that has been revoked is not made again.
        for (Path folder : List.of(stagingFolder(), blocks.path(), blocks.metas(partition))) {
          storage().force(requireNonNull(storage().createFolder(folder).getParent()));
        }
      } else {
        storage().createFolders(blocks.metas(partition));
        storage().createFolders(blocks.dataFolder(partition));
      }
    }
    return new BlockPublisher(
        storage(), folder(), folders, isFromRelease() ? blocks() : List.of(), taker);
  }

  /** Passes blocks on to the job's index, unless they are only staged. */
  default Consumer<List<Block>> unlessStaged(Consumer<List<Block>> index) throws IOException {
    return stages() ? blocks -> {} : index;
  }

  /** Whether all files of these blocks of a partition are there, staged or in place. */
  default boolean has(int partition, List<Block> written) throws IOException {
    // Each side is looked at alone, and its staged files first, since its folder may move at any
    // time.
    for (BlockFolder blocks : blocks()) {
      if (!(canStage() && liesIn(staging(blocks), partition, written))
          && (isWaiting() || !liesIn(blocks, partition, written))) {
        return false;
      }
    }
    return true;
  }

  private boolean liesIn(BlockFolder folder, int partition, List<Block> written)
      throws IOException {
    Set<Path> files = folder.entries(storage(), partition);
    return written.stream()
        .allMatch(
            block ->
                files.contains(folder.data(partition, block.id()))
                    && files.contains(
                        folder.meta(new BlockName(dataset(), partition, block.number()))));
  }

  /** The blocks of a partition that has been written. */
  default List<Block> index(int partition) throws IOException {
    return read(joinedFile(partition), Written.class).blocks();
  }

  default List<Block> index() throws IOException {
    List<Block> all = new ArrayList<>();
    for (int partition : outputPartitions()) {
      all.addAll(index(partition));
    }
    return all;
  }

  /** Enters the blocks that were staged, and now are in place, in the job's index. */
  default void commit(TaskContext context) throws IOException {
    for (int partition : outputPartitions()) {
      Stream.of(index(partition)).filter(blocks -> !blocks.isEmpty()).forEach(context::commit);
    }
  }

  default boolean isFinished() throws IOException {
    return !isWaiting() && storage().exists(report());
  }

  /**
   * Follows the report: tells other programs that the output is whole, and frees the scratch files.
   */
  default void finish() throws IOException {
    for (BlockFolder blocks : blocks()) {
      storage().createFolders(blocks.side());
      WholeFolder.of(this, blocks.side()).putBack();
      Unfinished.unmark(storage(), blocks.side());
      storage().publish("", folder(), blocks.side().resolve(Output.SUCCESS));
    }
    storage().revoke(scratch());
  }

  /** For a finished run that is found to lack blocks. */
  default void reopen() throws IOException {
    for (BlockFolder blocks : blocks()) {
      storage().delete(blocks.side().resolve(Output.SUCCESS));
    }
    storage().delete(report());
  }

  /**
   * Equal jobs share a run, and the first to finish it deletes the files that the others work on.
   * Those then go on with what is left to do.
   */
  default <T> T shared(Work<T> work, Work<T> onceFinished) throws IOException {
    try {
      return work.run();
    } catch (IOException | UncheckedIOException | TenonException e) {
      boolean coded = e instanceof TenonException;
      if (e instanceof TenonException own
          && own.code() != ErrorCode.CONFLICT
          && own.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      if (!storage().exists(folder())) {
        throw coded ? (TenonException) e : Claims.lost(out());
      }
      if (isFinished()) {
        return onceFinished.run();
      }
      throw e;
    }
  }

  @Override
  default List<String> claimed() {
    return Claims.spellings(output().blockFolders().stream().map(BlockFolder::path).toList());
  }

  /** False if the file was there. */
  default boolean publish(Object value, Path file) throws IOException {
    return storage().publish(Json.of(value) + "\n", folder(), file);
  }

  default <T> T read(Path file, Class<T> type) throws IOException {
    return storage()
        .readJson(file, type)
        .orElseThrow(() -> new NoSuchFileException(file.toString()));
  }
}
