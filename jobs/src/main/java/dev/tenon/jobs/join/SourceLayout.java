package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.Indexer;
import dev.tenon.join.KeyReader;
import dev.tenon.join.Layout;
import dev.tenon.join.Side;
import dev.tenon.records.Rows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fixes the output's formats and columns for a join over sources, from each side's first file with
 * content.
 */
final class SourceLayout {
  private SourceLayout() {}

  /** Returns how to wait, unless the layout is there. */
  static Optional<Outcome> fix(Run run, TaskContext context, Attempt attempt) throws IOException {
    if (run.storage().exists(run.layoutFile())) {
      return Optional.empty();
    }
    JoinSpec spec = run.manifest().options();
    Map<Side, List<InputFile>> firsts = new EnumMap<>(Side.class);
    for (Side side : Side.values()) {
      Supply supply = new Supply(context, run.manifest(), side);
      List<InputFile> first = first(run.storage(), spec, side, supply, true);
      if (first.isEmpty() && !run.manifest().partitions().stream().allMatch(supply::finished)) {
        return Optional.of(
            new Outcome.Parked(
                Json.NULL, "the first rows of " + side.input(spec), supply.events, 0));
      }
      firsts.put(side, first.isEmpty() ? first(run.storage(), spec, side, supply, false) : first);
    }
    Layout layout =
        InputPlan.layout(
            run.storage(),
            spec,
            requireNonNull(firsts.get(Side.LEADER)),
            requireNonNull(firsts.get(Side.FOLLOWER)));
    List<List<Indexer.Summary>> surveys = new ArrayList<>();
    for (Map.Entry<Side, List<InputFile>> first : firsts.entrySet()) {
      Path staging = attempt.newFolder();
      surveys.add(
          !layout.needsSurvey(spec, first.getKey())
              ? List.of()
              : List.of(
                  new Indexer(
                          run.storage(), spec, first.getKey(), layout.shape(first.getKey()), true)
                      .index(
                          new Indexer.Batch(0, first.getValue(), 1, Indexer.Share.ALL),
                          staging.resolve("keys"),
                          staging.resolve("rows"),
                          context::progress)));
    }
    run.publish(layout.surveyed(spec, surveys.get(0), surveys.get(1)), run.layoutFile());
    return Optional.empty();
  }

  /** The first file with a row or, failing that, with a header. */
  private static List<InputFile> first(
      Storage storage, JoinSpec spec, Side side, Supply supply, boolean withRow)
      throws IOException {
    for (int number = 0; number < supply.size(); ) {
      for (Publication publication : supply.from(number)) {
        number++;
        if (publication.path() != null) {
          InputFile file = supply.file(storage, publication);
          try (Rows rows = new KeyReader(spec, side).open(storage, file.toPath(), List.of())) {
            if (withRow ? rows.next() : rows.format() != null) {
              return List.of(file);
            }
          }
        }
      }
    }
    return List.of();
  }
}
