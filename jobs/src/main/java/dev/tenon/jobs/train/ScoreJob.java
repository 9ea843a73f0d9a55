package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.formats.csv.Csv;
import dev.tenon.formats.csv.CsvFormat;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.jobs.output.Claims;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Applies a model, and writes each row's key and probability as CSV, in the input's order. */
public final class ScoreJob implements JobType {
  private static final String MODEL = "model";
  private static final String SCORE = "score";
  private static final String PUBLISH = "publish";
  private static final String FEATURELESS = "featureless-";
  private static final String NOTES = "notes-";

  private record Part(int share, long rows) {}

  @Override
  public String name() {
    return ScoreSpec.TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    ScoreSpec spec = ScoreSpec.from(context.spec());
    Work work = Work.of(context, spec.out());

    if (context.stages().isEmpty()) {
      return begin(context, spec, work);
    }
    if (context.stages().equals(List.of(Shares.CUT))) {
      return Work.stage(SCORE, context.results().get(0).as(Integer.class));
    }
    if (!context.stages().contains(PUBLISH)) {
      List<Json> scored = context.results();
      refuseFeatureless(work, scored);
      String inputs =
          inputs(
              spec,
              work.get(MODEL, Model.class),
              Shares.inputs(work.wholeShares(scored.size()), work.reading(List.of())));
      ModelRun.of(work, context, inputs, scored.size()).install(spec.overwrite(), context);
      Unfinished.mark(work.storage(), work.out(), work.folder(), "scoring", context.jobKey());
      return new Plan.Stage(
          PUBLISH,
          IntStream.range(0, scored.size())
              .mapToObj(share -> Plan.Task.of(new Part(share, scored.get(share).as(Long.class))))
              .toList());
    }
    int files = context.results().size();
    Notes notes = new Notes();
    for (int share = 0; share < files; share++) {
      notes.addAll(
          work.scratch()
              .findJson(NOTES + share + ".json", Note[].class)
              .map(List::of)
              .orElse(List.of()));
    }
    Json result =
        Json.of(
            new TreeMap<>(
                Map.of(
                    "rows",
                    context.results().stream().mapToLong(rows -> rows.as(Long.class)).sum(),
                    "files",
                    files)));
    result =
        Notes.warnings(notes.list()).isEmpty()
            ? result
            : result.with(Json.of(Map.of("warnings", Notes.warnings(notes.list()))));
    ModelRun run =
        ModelRun.find(work.storage(), work.out()).orElseThrow(() -> Claims.lost(work.out()));
    // Otherwise an earlier attempt at this planning has got further.
    if (!run.manifest().finished()) {
      ModelRun.of(work, context, run.manifest().inputs(), files).noteResult(result);
    }
    Unfinished.unmark(work.storage(), work.out());
    work.end();
    return new Plan.Done(result);
  }

  private static Plan begin(PlanContext context, ScoreSpec spec, Work work) throws IOException {
    Storage storage = work.storage();
    Model model = Model.read(storage, Model.fileAt(storage, spec.model()));
    Shares input =
        Shares.of(storage, Shares.side(storage, spec.input()), spec.reading(), named(spec, model));
    refuseLeftOut(model, input.reading().spec());
    List<List<InputFile>> shares = input.files();
    ModelRun wanted =
        ModelRun.of(
            work,
            context,
            inputs(spec, model, Shares.inputs(shares, input.reading())),
            input.count());
    if (storage.isFolder(work.out())) {
      OwnInput.refuse(
          storage,
          shares.stream().flatMap(List::stream).toList(),
          wanted.held().map(ModelRun::results).orElse(List.of()),
          work.out());
    }
    Optional<Json> done = wanted.begin(spec.overwrite(), context);
    if (done.isPresent()) {
      return new Plan.Done(done.get());
    }
    work.put(MODEL, model);
    return input.store(work).orElse(Work.stage(SCORE, input.count()));
  }

  /** The shares of one file are judged together, since a feature may begin anywhere in a log. */
  private static void refuseFeatureless(Work work, List<Json> scored) throws IOException {
    Map<String, Boolean> featureless = new LinkedHashMap<>();
    for (int share = 0; share < scored.size(); share++) {
      if (scored.get(share).as(Long.class) > 0) {
        featureless.merge(
            work.share(share).get(0).path(),
            work.scratch().has(FEATURELESS + share + ".json"),
            Boolean::logicalAnd);
      }
    }
    for (Map.Entry<String, Boolean> file : featureless.entrySet()) {
      if (file.getValue()) {
        throw badInput(
            "No row of %s has any of the model's features, such as '%s'; check --input.",
            file.getKey(), work.get(MODEL, Model.class).features().get(0).column());
      }
    }
  }

  /** A column that is left out would count as blank in every row. */
  private static void refuseLeftOut(Model model, InputSpec reading) {
    for (String column : model.columns()) {
      Predicate<String> covers =
          name -> column.equalsIgnoreCase(name) || column.startsWith(name + ".");
      if (reading.drop().stream().anyMatch(covers)
          || !(reading.select().isEmpty() || reading.select().stream().anyMatch(covers))) {
        throw badInput("The model uses '%s', which --select or --drop leaves out.", column);
      }
    }
  }

  private static String inputs(ScoreSpec spec, Model model, List<List<InputFile>> files) {
    return Receipt.hash(
        ScoreSpec.TYPE,
        spec.reading() == null ? spec.key() : List.of(spec.key(), spec.reading()),
        model,
        files);
  }

  private static List<String> named(ScoreSpec spec, Model model) {
    return Stream.concat(
            (spec.key().isEmpty() ? model.key() : spec.key()).stream(), model.columns().stream())
        .toList();
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    ScoreSpec spec = ScoreSpec.from(context.spec());
    Work work = Work.of(context, spec.out());
    if (context.stage().equals(Shares.CUT)) {
      return Shares.cut(context, work);
    }
    Storage storage = work.storage();
    Model model = work.get(MODEL, Model.class);
    if (context.stage().equals(PUBLISH)) {
      Part part = context.payload().as(Part.class);
      Path target = work.out().resolve(ModelRun.part(part.share()));
      if (!storage.exists(target)) {
        storage.publish(work.folder().resolve(target.getFileName()), target);
        storage.force(work.out());
      }
      return Outcome.done(part.rows());
    }
    Map<String, EntityModel> entities = new HashMap<>();
    EntityModel.each(
        storage,
        Model.fileAt(storage, spec.model()),
        model,
        entity -> entities.put(entity.entity(), entity));
    Encoder encoder = new Encoder(model);
    List<String> key = spec.key().isEmpty() ? model.key() : spec.key();
    int share = context.payload().as(Integer.class);
    Path staged = work.folder().resolve(UUID.randomUUID() + ".csv");
    // All rows, and whether any has had a feature.
    long[] rows = {0, 0};
    try (DataFile file = new DataFile(storage)) {
      file.open(
          staged,
          new DataFile.Form(
              CsvFormat.INSTANCE,
              Stream.concat(key.stream(), Stream.of("score"))
                  .map(name -> new Column(name, Column.Type.NONE))
                  .toList(),
              Compression.NONE));
      Bytes line = new Bytes();
      List<Note> notes =
          new ShareReader(context, work, share, named(spec, model))
              .eachRow(
                  row -> {
                    Model.Entities per = model.entities();
                    EntityModel own =
                        per == null
                            ? null
                            : entities.get(
                                Spelling.among(entities::containsKey, row.text(per.column())));
                    double margin =
                        encoder.margin(row)
                            + (per == null || own == null ? 0 : own.margin(row, per.features()));
                    List<String> cells = new ArrayList<>();
                    key.forEach(column -> cells.add(row.text(column)));
                    if (Collections.frequency(cells, "") == cells.size()) {
                      throw badInput(
                          "%s has no value for its key %s; name the key with --key.",
                          row.where(), key);
                    }
                    cells.add(BigDecimal.valueOf(Logistic.probability(margin)).toString());
                    Csv.putRow(cells, line.clear());
                    file.write(line);
                    rows[0]++;
                    rows[1] +=
                        rows[1] > 0
                                || model.features().stream()
                                    .anyMatch(feature -> row.get(feature.column()) != null)
                            ? 1
                            : 0;
                  });
      if (rows[0] > 0 && rows[1] == 0 && !model.features().isEmpty()) {
        work.put(FEATURELESS + share, true);
      }
      file.finish();
      work.put(NOTES + share, notes);
    }
    work.scratch().publish(Map.of(staged, ModelRun.part(share)));
    return Outcome.done(rows[0]);
  }
}
