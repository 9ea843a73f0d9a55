package dev.tenon.jobs.train;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.rounds.RoundState;
import dev.tenon.api.rounds.Rounds;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.train.TrainReport;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.formats.block.Output;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A training's output folder. An earlier model stays whole until the new one is ready, and the
 * report comes last.
 */
final class TrainOutput {
  static final String INPUTS = "inputs";
  static final String WARNINGS = "warnings";
  private static final int LISTED_COLUMNS = 1000;

  private TrainOutput() {}

  /** All that the model follows from. */
  static String inputs(Setup setup, List<List<InputFile>> shares, @Nullable Model earlier) {
    Json options =
        Json.of(setup.spec())
            .with(Json.of(Map.of("input", "", "out", "", "init", "", "overwrite", false)));
    return Receipt.hash(TrainSpec.TYPE, options, shares, earlier);
  }

  /** This job's, if an earlier attempt has published it. */
  static Optional<TrainReport> reportOf(Work work, String jobKey) throws IOException {
    return work.storage()
        .readJson(work.out().resolve(Output.REPORT), JsonNode.class)
        .filter(report -> report.path("run").asText().equals(jobKey))
        .map(report -> Json.of(report).as(TrainReport.class));
  }

  static TrainReport publish(PlanContext context, EntityFit entities, Design design, Model global)
      throws IOException {
    Work work = entities.work();
    Storage storage = work.storage();
    String column = entities.setup().spec().perEntity();
    List<String> files =
        column == null
            ? List.of()
            : IntStream.range(0, entities.buckets()).mapToObj(entities::fileOf).toList();
    RoundState state = requireNonNull(Rounds.state(context));
    RoundState.Model best = requireNonNull(state.best());
    TrainReport.Quality trained = requireNonNull(Averaging.quality(state.bestMetrics(), ""));
    TrainReport report =
        new TrainReport(
            Model.VERSION,
            context.jobKey(),
            JobView.State.SUCCEEDED,
            requireNonNull(trained.auc()),
            trained.loss(),
            state.trained(),
            best.version(),
            trained.rows(),
            Averaging.quality(state.bestMetrics(), Averaging.HELD_OUT),
            column == null ? null : entities.sumUp(context.results()),
            first(design.features()),
            first(design.leftOut()),
            Stream.concat(
                    work.scratch().findJson(WARNINGS + ".json", String[].class).stream()
                        .flatMap(Arrays::stream),
                    Averaging.warning(entities.setup().spec(), state).stream())
                .toList());
    // A job that an earlier Tenon planned has noted none.
    String inputs =
        storage.readJson(work.folder().resolve(INPUTS + ".json"), String.class).orElse("");
    ModelRun run = ModelRun.of(work, context, inputs, 0);
    run.install(entities.setup().spec().overwrite(), context);
    for (String file : files) {
      storage.createFolders(work.out().resolve("entities"));
      storage.publish(work.folder().resolve(file), work.out().resolve(file));
    }
    storage.deleteWhile(work.out().resolve(Output.REPORT), work.folder());
    run.noteResult(Json.of(report));
    storage.replace(
        Json.of(
                    column == null
                        ? global
                        : global.with(new Model.Entities(column, design.entityFeatures(), files)))
                .as(JsonNode.class)
                .toPrettyString()
            + "\n",
        work.folder(),
        work.out().resolve(Model.FILE));
    for (Path old : storage.list(work.out().resolve("entities"))) {
      if (old.toString().matches(".*/[0-9a-f-]{13}-\\d{5}\\.jsonl")
          && !files.contains("entities/" + old.getFileName())) {
        storage.deleteWhile(old, work.folder());
      }
    }
    storage.publish(Json.of(report) + "\n", work.folder(), work.out().resolve(Output.REPORT));
    return report;
  }

  /** A job's result has a limit; the model lists all features. */
  private static Map<String, String> first(Map<String, String> columns) {
    return new TreeMap<>(columns)
        .entrySet().stream()
            .limit(LISTED_COLUMNS)
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
