package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Json;
import dev.tenon.api.spi.Context;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.Movement;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Spreading;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.Table;
import dev.tenon.jobs.output.OwningRun;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.jobs.run.ScanPlan;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * {@code _tenon/build.json}: which build an output folder, or a day's, belongs to.
 *
 * @param scans by input. Each of the leader's is a partition of the output.
 * @param partitions in which keys meet. They change no byte of the output.
 * @param whole the steps that have just one, and so may be broadcast
 * @param surveyed whether the shapes are final, as all days must share them
 * @param rules the edition of the rules for labels and times that it follows; 0 up to a694828
 * @param leftOut by input, the columns that a day does not take, since earlier days lack them
 */
public record BuildManifest(
    int version,
    String run,
    String jobKey,
    Json spec,
    TimeSpan bounds,
    BuildInputs inputs,
    List<List<InputScan>> scans,
    int partitions,
    List<Integer> whole,
    boolean surveyed,
    int rules,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<Integer, List<String>> leftOut) {
  public BuildManifest {
    whole = whole == null ? List.of() : whole;
    leftOut = leftOut == null ? Map.of() : leftOut;
  }

  static final int VERSION = 1;
  private static final int RULES = 1;

  /**
   * A partition's rows of one step should stay in the processor's caches, and the leader's only
   * pass by.
   */
  private static final int STEP_PARTITIONS_PER_RANGE = 8;

  private static final int MAX_PARTITIONS = 1024;

  /** Gives what is known of the times in a file of an input, which may be nothing. */
  interface Stretches {
    List<Stretch> of(int input, InputFile file) throws IOException;
  }

  static BuildManifest of(
      Storage storage,
      Movement movement,
      Context context,
      BuildPlan plan,
      BuildInputs inputs,
      Map<Integer, List<String>> leftOut,
      Stretches stretches)
      throws IOException {
    List<List<InputScan>> scans = new ArrayList<>();
    long most = 0;
    List<Integer> whole = new ArrayList<>();
    for (Table table : inputs.tables()) {
      long bytes = table.files().stream().mapToLong(InputFile::size).sum();
      int input = scans.size();
      long rangeBytes = input == 0 ? movement.builtBytes(bytes) : movement.rangeBytes(bytes);
      Map<InputFile, List<InputScan.Range>> chosen = new HashMap<>();
      for (InputFile file : table.files()) {
        chosen.put(
            file,
            Stretch.within(
                stretches.of(input, file), plan.reach(input, inputs.wiring()), rangeBytes));
      }
      List<InputScan> own = new ArrayList<>();
      ScanPlan.shareOut(
          storage,
          plan.input(input, inputs.wiring()),
          Map.of(-1, table.files()),
          rangeBytes,
          file -> requireNonNull(chosen.get(file)),
          own);
      bytes =
          own.stream()
              .flatMap(scan -> scan.ranges(table.files()).stream())
              .mapToLong(FileRange::bytes)
              .sum();
      scans.add(own.isEmpty() ? List.of(new InputScan(Side.LEADER, 0, 0, -1, 0, null)) : own);
      int step = scans.size() - 2;
      if (step >= 0 && !plan.steps().get(step).isLabel() && bytes <= memory(context, plan) / 4) {
        whole.add(step);
      } else {
        most = Math.max(most, step < 0 ? bytes : bytes * STEP_PARTITIONS_PER_RANGE);
      }
    }
    return new BuildManifest(
        VERSION,
        OwningRun.PREFIX + UUID.randomUUID(),
        context.jobKey(),
        context.spec(),
        plan.bounds(),
        inputs,
        scans,
        (int) Math.min(MAX_PARTITIONS, 1 + most / movement.rangeBytes()),
        whole,
        plan.daily(),
        RULES,
        leftOut);
  }

  /** Returns the budget of this whole process. */
  static long memory(Context context, BuildPlan plan) {
    long own = context.memory() * context.slots();
    return plan.memory() == 0 ? own : Math.min(own, plan.memory());
  }

  Spreading spreading() {
    return new Spreading(partitions, whole);
  }

  BuildPlan plan() {
    return given().without(leftOut);
  }

  /** As its job stated it. */
  BuildPlan given() {
    // Under the first rules a capital M meant minutes.
    return BuildFile.read(
            rules > 0
                ? spec
                : Json.parse(
                    spec.toString()
                        .replaceAll("(\"(?i:window|delay|max[-_]?age)\":\"[0-9. ]+)M\"", "$1m\""),
                    Json.class))
        .within(bounds);
  }

  boolean isFromRelease() {
    return rules == 0;
  }

  /** Whether it was built under the first rules, and its steps mean something else today. */
  public boolean hasEarlierRules() {
    if (!isFromRelease()) {
      return false;
    }
    BuildPlan plan = given();
    return plan.steps().stream()
        .anyMatch(
            step ->
                StepReader.sharesLabel(step, plan.steps())
                    || (step.isLabel()
                        && Objects.equals(step.table().time(), plan.table(0).time())
                        && StepReader.overlap(step.table().path(), plan.table(0).path()))
                    || Stream.concat(
                            step.window().before().stream(),
                            Stream.of(step.window().after(), step.window().delay()))
                        .anyMatch(span -> span.days() > 0));
  }

  public List<InputFile> files(int input) {
    return inputs.tables().get(input).files();
  }

  int ranges() {
    return scans.get(0).size();
  }

  /** Whether these are the files that it reads. */
  boolean reads(BuildInputs others) {
    Function<BuildInputs, List<?>> files =
        all ->
            all.tables().stream()
                .map(table -> List.of(table.files(), requireNonNull(table.shape()).lists()))
                .toList();
    return files.apply(inputs).equals(files.apply(others));
  }
}
