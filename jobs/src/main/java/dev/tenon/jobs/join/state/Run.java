package dev.tenon.jobs.join.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a join. */
public record Run(Storage storage, Output output, Manifest manifest) implements OutputRun<Run> {
  /** The result of one partition, its part of the block index and, over sources, what it read. */
  public record Joined(Tally tally, List<Block> blocks, Map<Side, ScanSummary> read) {}

  /** Which side each merged column came from. */
  public record Columns(List<String> follower, List<String> leader, int version) {}

  /** The run that an output folder holds. */
  public static Optional<Run> find(Storage storage, Output output) throws IOException {
    return storage.isFolder(output.state())
        ? at(storage, output, output.manifest(JoinSpec.TYPE))
        : Optional.empty();
  }

  private static Optional<Run> at(Storage storage, Output output, Path file) throws IOException {
    return OutputRun.readManifest(storage, output, file, Manifest.VERSION, Manifest.class)
        .map(found -> new Run(storage, output, found));
  }

  @Override
  public String kind() {
    return JoinSpec.TYPE;
  }

  @Override
  public String name() {
    return manifest.run();
  }

  @Override
  public String jobKey() {
    return manifest.jobKey();
  }

  @Override
  public String dataset() {
    return manifest.plan().output().name();
  }

  @Override
  public boolean merged() {
    return manifest.plan().output().merge();
  }

  @Override
  public List<Integer> outputPartitions() {
    return manifest.outputPartitions();
  }

  @Override
  public boolean isFromRelease() {
    return Plans.isFromRelease(manifest);
  }

  @Override
  public boolean lacksRules() {
    return isFromRelease() && (manifest.plan().rule().timed() || manifest.ordered());
  }

  @Override
  public boolean canStage() {
    return output.party() == null && !manifest.grows();
  }

  @Override
  public Optional<Run> held() throws IOException {
    return find(storage, output);
  }

  @Override
  public @Nullable String difference(Run other) {
    try {
      return manifest.difference(
          other.manifest, options(), manifest.grows() && isRefused() && !isFinished());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path optionsFile() {
    return folder().resolve("options.json");
  }

  private Json options() throws IOException {
    return manifest.grows()
        ? storage.readJson(optionsFile(), Json.class).orElse(manifest.spec())
        : manifest.spec();
  }

  /**
   * A join over a source that has stopped for two readings goes on with the one that a later job
   * names.
   */
  public void settleAs(Run later) throws IOException {
    if (manifest.grows()
        && isRefused()
        && manifest.difference(later.manifest, options(), false) != null) {
      storage.replace(later.manifest.spec() + "\n", folder(), optionsFile());
    }
  }

  /** Where the follower's log ends; for one that came step by step, as a partition has found it. */
  public Path endFile(@Nullable Integer partition) {
    return folder().resolve(partition == null ? "end.json" : "end-" + partition + ".json");
  }

  /** Any time, until {@link #endFile} is there. */
  public long end(@Nullable Integer partition) throws IOException {
    return storage.readJson(endFile(partition), Long.class).orElse(Long.MAX_VALUE);
  }

  /** With the options that it has gained. */
  public JoinPlan plan() throws IOException {
    return Plans.ofStored(options());
  }

  /** The plan by which a partition's rows were matched. */
  public JoinPlan plan(int partition) throws IOException {
    return plan().ending(Math.min(end(null), end(partition)));
  }

  /** Makes a folder in one of the run's, durably. It fails once the run has been overwritten. */
  void createFolder(Path folder) throws IOException {
    if (!storage.exists(folder)) {
      storage.force(requireNonNull(storage.createFolder(folder).getParent()));
    }
  }

  /** With what the scans have found, once that is known. */
  public Layout layout() throws IOException {
    return storage.readJson(layoutFile(), Layout.class).orElse(manifest.layout());
  }

  /** Over sources, that is settled by their first rows. */
  @Override
  public List<BlockFolder> blocks() throws IOException {
    JoinPlan plan = manifest.plan();
    List<RowFormat> formats = (manifest.grows() ? layout() : manifest.layout()).outFormats(plan);
    List<String> sides = output.sides(plan.output().merge());
    return IntStream.range(0, sides.size())
        .mapToObj(
            at ->
                BlockFolder.of(
                    output.folder().resolve(sides.get(at)), formats.get(at).isColumnar()))
        .toList();
  }

  @Override
  public List<DataFile.Form> forms() throws IOException {
    return layout().forms(manifest.plan());
  }

  @Override
  public @Nullable String day() {
    return null;
  }

  /** The counts of a partition in which keys meet, where they are known before it is written. */
  public Path matchedFile(int partition) {
    return folder().resolve("matched-" + partition + ".json");
  }

  public Path columnsFile() throws IOException {
    return blocks().get(0).columnsFile();
  }

  /** A partition's result, if it is there and so are all its blocks. */
  public Optional<Joined> joined(int partition) throws IOException {
    Optional<Joined> joined = storage.readJson(joinedFile(partition), Joined.class);
    return joined.isPresent() && has(partition, joined.get().blocks()) ? joined : Optional.empty();
  }

  private Path givenUpFile() {
    return folder().resolve("given-up");
  }

  /** Has a streamed run start again in partitions, which take any input and give the same bytes. */
  public void giveUp() throws IOException {
    refuse();
    storage.publish("", folder(), givenUpFile());
  }

  public boolean hasGivenUp() {
    return manifest.streamed() && storage.exists(givenUpFile());
  }

  @Override
  public boolean mustStartAgain() throws IOException {
    return (hasGivenUp() && !isFinished()) || OutputRun.super.mustStartAgain();
  }

  public Tally matched(int partition) throws IOException {
    return read(matchedFile(partition), Tally.class);
  }
}
