package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.tenon.api.Block;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.LeaderRange;
import dev.tenon.engine.steps.Spreading;
import dev.tenon.engine.steps.StepCounts;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.run.Readings;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a build, or of one of its days. */
public record BuildRun(Storage storage, Output output, BuildManifest manifest)
    implements OutputRun<BuildRun> {
  static final String PENDING = BlockFolder.DAYS + "/next";

  /** The result of one range of the leader. */
  @JsonIgnoreProperties("thinned")
  record Written(List<Block> blocks) {}

  /** The run that an output folder holds. */
  static Optional<BuildRun> find(Storage storage, Output output) throws IOException {
    return storage.isFolder(output.state())
        ? at(storage, output, output.manifest(BuildSpec.TYPE))
        : Optional.empty();
  }

  /**
   * The runs in a folder that a user names: a build's, a day's, or those of all its days in order.
   */
  public static List<BuildRun> under(Storage storage, Path folder) throws IOException {
    List<Path> days =
        BlockFolder.isDay(folder)
            ? List.of(Storage.real(folder))
            : storage.isFolder(folder) && storage.isFolder(folder.resolve(BlockFolder.DAYS))
                ? storage.list(folder).stream()
                    .filter(day -> BlockFolder.isDay(day) && !Unfinished.isMarked(storage, day))
                    .sorted()
                    .toList()
                : List.of();
    List<BuildRun> runs = new ArrayList<>();
    for (Path day : days) {
      find(storage, new Output(requireNonNull(day.getParent()), day.getFileName().toString()))
          .ifPresent(runs::add);
    }
    return days.isEmpty() && storage.isFolder(folder)
        ? find(storage, new Output(folder)).stream().toList()
        : runs;
  }

  private static Optional<BuildRun> at(Storage storage, Output output, Path file)
      throws IOException {
    return OutputRun.readManifest(storage, output, file, BuildManifest.VERSION, BuildManifest.class)
        .map(found -> new BuildRun(storage, output, found));
  }

  @Override
  public String kind() {
    return BuildSpec.TYPE;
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
    return "rows";
  }

  @Override
  public boolean merged() {
    return true;
  }

  @Override
  public List<Integer> outputPartitions() {
    return IntStream.range(0, manifest.ranges()).boxed().toList();
  }

  @Override
  public List<BlockFolder> blocks() {
    return List.of(
        BlockFolder.of(
            output.folder().resolve(output.sides(true).get(0)),
            !isPending() && Formats.of(manifest.plan().recipe().format()).isColumnar()));
  }

  @Override
  public List<DataFile.Form> forms() throws IOException {
    return layout().blockSettings().forms();
  }

  @Override
  public @Nullable String day() {
    return output.party();
  }

  /** Where a day is built, until {@link DaySwap} moves it among the others. */
  static Output pending(Path out, String day) {
    return new Output(out.resolve(PENDING), day);
  }

  private boolean isPending() {
    return output.party() != null && output.folder().endsWith(PENDING);
  }

  String date() {
    return requireNonNull(output.party()).substring(BlockFolder.DAY.length());
  }

  /** A day is out of sight as a whole, and so need not stage its blocks. */
  @Override
  public boolean canStage() {
    return output.party() == null;
  }

  @Override
  public boolean isFromRelease() {
    return manifest.isFromRelease();
  }

  @Override
  public List<String> claimed() {
    return isPending() ? List.of() : OutputRun.super.claimed();
  }

  @Override
  public Optional<BuildRun> held() throws IOException {
    return find(storage, output);
  }

  @Override
  public @Nullable String difference(BuildRun other) {
    if (!manifest.plan().recipe().equals(other.manifest.plan().recipe())
        || !manifest.bounds().equals(other.manifest.bounds())) {
      return "other steps, options or bounds";
    }
    if (manifest.hasEarlierRules()) {
      return "an earlier release's rules for ties and days";
    }
    return manifest.reads(other.manifest.inputs())
        ? null
        : "other input files, or files that have changed since";
  }

  /** The small files in which a finished run has its counts, layout and index. */
  List<Path> records() throws IOException {
    return storage.list(folder()).stream()
        .filter(file -> file.toString().endsWith(".json"))
        .toList();
  }

  Readings readings(int input) throws IOException {
    return new Readings(this, "input-" + input + "-", manifest.scans().get(input));
  }

  List<ScanSummary> summaries(int input) throws IOException {
    Readings readings = readings(input);
    List<ScanSummary> all = new ArrayList<>();
    for (Readings.Reading reading : readings.all()) {
      all.add(readings.summary(reading));
    }
    return all;
  }

  ScanSummary total(int input) throws IOException {
    return summaries(input).stream().reduce(ScanSummary.NONE, ScanSummary::plus);
  }

  /** With what the scans have found. */
  public BuildLayout layout() throws IOException {
    return new BuildLayout(
        Outlook.of(this).ending(manifest.plan()),
        manifest.inputs().wiring(),
        List.of(read(layoutFile(), Shape[].class)));
  }

  Scratch work() {
    return new Scratch(storage, scratch());
  }

  // Each of these names a file in the scratch folder.

  static String probes(int wave, int steps, int range) {
    return "probes-" + wave + "-of-" + steps + "-" + range;
  }

  static String answers(int step, int partition) {
    return "answers-" + step + "-" + partition;
  }

  static String wanted(int step, int range) {
    return "wanted-" + step + "-" + range;
  }

  static String counts(int range) {
    return "counts-" + range + ".json";
  }

  /** Whether a range's counts are there, or are no longer needed. */
  boolean isCounted(int range) throws IOException {
    return isFinished() || work().has(counts(range));
  }

  /** Follows the writing. */
  List<LeaderRange.Counts> leaderCounts() throws IOException {
    List<LeaderRange.Counts> all = new ArrayList<>();
    for (int range : outputPartitions()) {
      all.add(work().json(counts(range), LeaderRange.Counts.class));
    }
    return all;
  }

  /** Returns what a step has found in all its partitions. */
  StepCounts matched(int step) throws IOException {
    StepCounts all = StepCounts.NONE;
    for (int partition = 0; partition < manifest.spreading().partitions(step); partition++) {
      all = all.plus(work().json(answers(step, partition) + ".json", StepCounts.class));
    }
    return all;
  }

  /** Returns a step's own rows in one partition. */
  Keys rowsOf(int step, int partition) throws IOException {
    Readings readings = readings(step + 1);
    return readings.keys(readings.all(), partition);
  }

  /** Returns the leader's keys that meet them there. */
  Keys probesOf(BuildLayout layout, int step, int partition) throws IOException {
    List<Integer> scanned = Spreading.scanned(layout);
    if (scanned.contains(step)) {
      Readings readings = readings(0);
      return readings.keys(readings.all(), manifest.spreading().part(scanned, step, partition));
    }
    int wave = layout.wiring.wave(step);
    List<Integer> probed = Ways.of(this).probed(layout, wave);
    int part = manifest.spreading().part(probed, step, partition);
    return Keys.of(
        storage,
        scratch(),
        outputPartitions().stream()
            .map(range -> new Segment.Ref(probes(wave, probed.size(), range), part))
            .toList(),
        0);
  }

  /** Returns a range's part of each partition's answers. */
  Keys answersOf(int step, int range) throws IOException {
    return Keys.of(
        storage,
        scratch(),
        IntStream.range(0, manifest.spreading().partitions(step))
            .mapToObj(partition -> new Segment.Ref(answers(step, partition), range))
            .toList(),
        0);
  }

  /** A range's result, if it is there and so are all its blocks. */
  Optional<Written> written(int range) throws IOException {
    Optional<Written> written = storage.readJson(joinedFile(range), Written.class);
    return written.isPresent() && has(range, written.get().blocks()) ? written : Optional.empty();
  }
}
