package dev.tenon.jobs.join.inspect;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.join.plan.Input;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.records.block.BlockFolder;
import dev.tenon.records.block.Output;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a later job should know of the join that wrote some blocks.
 *
 * @param bookkeeping the columns that it joined on, as they may be spelled in the blocks
 * @param followers the columns that came from the follower; null if all did
 * @param ownMark the name that {@code --mark} gave, or null
 */
public record JoinFacts(
    List<String> key,
    String time,
    Set<String> bookkeeping,
    @Nullable List<String> followers,
    double negativeRate,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String ownMark) {
  private static final int DEPTH = 4;

  /** For a file or folder at or under one side of a join's output. Elsewhere, the defaults. */
  public static JoinFacts of(Storage storage, Path input) throws IOException {
    Map.Entry<Run, Path> writer = writerOf(storage, input);
    return writer != null
        ? of(writer.getKey(), writer.getValue())
        : new JoinFacts(
            List.of("example_id"),
            "event_time",
            Set.of("example_id", "event_time", "follower_event_time"),
            List.of(),
            0,
            null);
  }

  /**
   * Whether a file's column of this name is the mark of the join that wrote it, or of one that this
   * join read.
   */
  public static boolean marks(Storage storage, Path file, String column) throws IOException {
    Map.Entry<Run, Path> writer = writerOf(storage, Storage.real(file));
    if (writer == null) {
      return false;
    }
    Manifest manifest = writer.getKey().manifest();
    boolean marks = column.equalsIgnoreCase(manifest.plan().mark());
    for (Side side : Side.values()) {
      List<InputFile> read = manifest.files(side);
      marks =
          marks
              || (!read.isEmpty()
                  && storage.reaches(read.get(0).toPath())
                  && storage.find(read.get(0).toPath()).filter(read.get(0)::equals).isPresent()
                  && marks(storage, read.get(0).toPath(), column));
    }
    return marks;
  }

  public String mark() {
    return requireNonNullElse(ownMark, Composer.JOINED);
  }

  /** The run, and its side's folder. */
  private static Map.@Nullable Entry<Run, Path> writerOf(Storage storage, Path input)
      throws IOException {
    Path side = input;
    for (int depth = 0;
        depth < DEPTH && side != null && storage.reaches(side);
        depth++, side = side.getParent()) {
      if (Output.SIDES.contains(String.valueOf(side.getFileName()))
          && BlockFolder.find(storage, side).isPresent()) {
        Optional<Run> run = Run.find(storage, new Output(side));
        Path out = requireNonNull(side.getParent());
        if (run.isPresent() && run.get().manifest().plan().party() != null) {
          return Map.entry(
              new Run(
                  storage, new Output(out, side.getFileName().toString()), run.get().manifest()),
              side);
        }
        run = run.isEmpty() && storage.reaches(out) ? Run.find(storage, new Output(out)) : run;
        if (run.isPresent()) {
          return Map.entry(run.get(), side);
        }
      }
    }
    return null;
  }

  private static JoinFacts of(Run run, Path folder) throws IOException {
    if (!run.storage().exists(run.report())) {
      throw badInput(
          "The join that writes %s has not finished; wait for it, or run it again.", folder);
    }
    JoinPlan plan = run.manifest().plan();
    Side side = folder.endsWith(Side.FOLLOWER.word()) ? Side.FOLLOWER : Side.LEADER;
    Stream<String> used =
        plan.inputs().stream()
            .map(Input::options)
            .flatMap(
                options ->
                    Stream.concat(
                        options.keys().stream().flatMap(List::stream),
                        Stream.of(options.time().column())));
    return new JoinFacts(
        plan.options(side).key(),
        plan.options(side).time().column(),
        used.flatMap(column -> Stream.of(column, "follower_" + column)).collect(Collectors.toSet()),
        side == Side.FOLLOWER
            ? null
            : plan.output().merge()
                ? run.read(run.columnsFile(), Run.Columns.class).follower()
                : List.of(),
        plan.negatives().rate(),
        plan.output().mark().equals(Composer.JOINED) ? null : plan.output().mark());
  }
}
