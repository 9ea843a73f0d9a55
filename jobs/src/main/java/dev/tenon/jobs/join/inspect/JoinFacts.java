package dev.tenon.jobs.join.inspect;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.join.state.Run;
import dev.tenon.join.plan.Input;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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
 */
public record JoinFacts(
    List<String> key,
    String time,
    Set<String> bookkeeping,
    @Nullable List<String> followers,
    double negativeRate) {
  private static final int DEPTH = 4;

  /** For a file or folder at or under one side of a join's output. Elsewhere, the defaults. */
  public static JoinFacts of(Storage storage, Path input) throws IOException {
    Path side = input;
    for (int depth = 0;
        depth < DEPTH && side != null && storage.reaches(side);
        depth++, side = side.getParent()) {
      if (Output.SIDES.contains(String.valueOf(side.getFileName()))
          && storage.isFolder(side.resolve(BlockName.FOLDER))) {
        Optional<Run> run = Run.find(storage, new Output(side));
        Path out = requireNonNull(side.getParent());
        run = run.isEmpty() && storage.reaches(out) ? Run.find(storage, new Output(out)) : run;
        if (run.isPresent()) {
          return of(run.get(), side);
        }
      }
    }
    return new JoinFacts(
        List.of("example_id"),
        "event_time",
        Set.of("example_id", "event_time", "follower_event_time"),
        List.of(),
        0);
  }

  private static JoinFacts of(Run run, Path folder) throws IOException {
    if (!run.storage().exists(run.output().report())) {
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
        plan.negatives().rate());
  }
}
