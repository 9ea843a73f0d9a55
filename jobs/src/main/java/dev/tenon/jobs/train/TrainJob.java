package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.rounds.Rounds;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.train.TrainReport;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Notes;
import dev.tenon.jobs.join.state.JoinFacts;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Surveys the columns, encodes the rows once, trains in rounds, and then fits each entity if asked
 * to.
 */
public final class TrainJob implements JobType {
  private static final String SURVEY = "survey";
  private static final String ENCODE = "encode";
  private static final String SORT = "sort";
  private static final String ENTITIES = "entities";
  private static final String SETUP = "setup";
  private static final String DESIGN = "design";

  @Override
  public String name() {
    return TrainSpec.TYPE;
  }

  private static Rounds rounds(TrainSpec spec, Work work) {
    return new Rounds(
        new Averaging(spec, work),
        work.folder().resolve("rounds").toString(),
        spec.warmUp(),
        spec.rounds(),
        spec.patience(),
        spec.leastImprovement());
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    TrainSpec spec = TrainSpec.from(context.spec());
    Work work = Work.of(context, spec.out());
    Rounds rounds = rounds(spec, work);
    if (context.stages().isEmpty()) {
      return begin(context, spec, work);
    }
    Optional<TrainReport> published = TrainOutput.reportOf(work, context.jobKey());
    if (published.isPresent()) {
      return end(context, work, rounds, published.get());
    }
    String stage = context.stages().get(context.stages().size() - 1);
    Setup setup = work.get(SETUP, Setup.class);
    if (stage.equals(Shares.CUT)) {
      return Work.stage(SURVEY, setup.shares());
    }
    if (stage.equals(SURVEY)) {
      return design(setup, work);
    }
    if (stage.equals(ENCODE)) {
      return rounds.start(
          context,
          Json.of(work.get(DESIGN, Design.class).start()),
          setup.shares(),
          spec.batchSize());
    }
    Optional<Plan> round = Rounds.owns(stage) ? rounds.next(context) : Optional.empty();
    if (round.isPresent()) {
      return round.get();
    }
    EntityFit entities = new EntityFit(setup, work);
    if (spec.perEntity() != null && !stage.equals(ENTITIES)) {
      return stage.equals(SORT)
          ? Work.stage(ENTITIES, entities.buckets())
          : Work.stage(SORT, setup.shares());
    }
    return end(
        context,
        work,
        rounds,
        TrainOutput.publish(
            context,
            entities,
            work.get(DESIGN, Design.class),
            rounds.best(context).as(Model.class)));
  }

  private static Plan begin(PlanContext context, TrainSpec spec, Work work) throws IOException {
    Storage storage = work.storage();
    Path input = Shares.side(storage, spec.input());
    Shares found =
        Shares.of(
            storage,
            input,
            spec.reading(),
            new Setup(spec, JoinFacts.of(storage, Storage.real(input), Lineage.NONE), 0, 0)
                .named());
    List<List<InputFile>> shares = found.files();
    Setup setup =
        new Setup(
            spec,
            JoinFacts.of(storage, shares.stream().flatMap(List::stream).toList(), found.reading()),
            found.count(),
            shares.stream().flatMap(List::stream).mapToLong(InputFile::size).sum());
    setup.check();
    Model earlier = earlier(spec, storage);
    if (earlier != null
        && earlier.entities() != null
        && !earlier.entities().column().equalsIgnoreCase(spec.perEntity())) {
      throw badInput(
          "The model at --init has models per '%s', which would be lost; pass --per-entity %s.",
          earlier.entities().column(), earlier.entities().column());
    }
    List<String> lost =
        earlier == null
            ? List.of()
            : Stream.concat(
                    Stream.ofNullable(earlier.offset())
                        .filter(column -> !column.equalsIgnoreCase(spec.offset())),
                    Stream.ofNullable(earlier.entities())
                        .flatMap(entities -> entities.features().keySet().stream())
                        .filter(column -> !Setup.among(spec.entityFeatures(), column)))
                .toList();
    if (!lost.isEmpty()) {
      throw badInput(
          "The model at --init uses %s, which would be lost; repeat its --offset and"
              + " --entity-features.",
          lost);
    }
    String inputs = TrainOutput.inputs(setup, Shares.inputs(shares, found.reading()), earlier);
    Optional<Json> done = ModelRun.of(work, context, inputs, 0).begin(spec.overwrite(), context);
    if (done.isPresent()) {
      return new Plan.Done(done.get());
    }
    work.put(TrainOutput.INPUTS, inputs);
    work.put(SETUP, setup);
    return found.store(work).orElse(Work.stage(SURVEY, found.count()));
  }

  private static @Nullable Model earlier(TrainSpec spec, Storage storage) throws IOException {
    return spec.init() == null ? null : Model.read(storage, Model.fileAt(storage, spec.init()));
  }

  private static Plan design(Setup setup, Work work) throws IOException {
    RowSurvey all = work.get(SURVEY + 0, RowSurvey.class);
    for (int share = 1; share < setup.shares(); share++) {
      all = all.plus(work.get(SURVEY + share, RowSurvey.class));
    }
    Design design = Design.of(setup, all, earlier(setup.spec(), work.storage()));
    work.put(DESIGN, design);
    work.put("rows", all.rows());
    List<InputFile> files =
        work.wholeShares(setup.shares()).stream().flatMap(List::stream).toList();
    work.put(
        TrainOutput.WARNINGS,
        Stream.of(
                Provenance.of(work.storage(), files).warnings(),
                Notes.warnings(all.notes()),
                setup.warnings(),
                design.nearIds(setup.spec(), all))
            .flatMap(List::stream)
            .toList());
    return Work.stage(ENCODE, setup.shares());
  }

  private static Plan end(PlanContext context, Work work, Rounds rounds, TrainReport report)
      throws IOException {
    rounds.close(context, work.out().resolve(Model.FILE).toString());
    work.end();
    return new Plan.Done(Json.of(report));
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    TrainSpec spec = TrainSpec.from(context.spec());
    Work work = Work.of(context, spec.out());
    if (Rounds.owns(context.stage())) {
      return rounds(spec, work).run(context);
    }
    if (context.stage().equals(Shares.CUT)) {
      return Shares.cut(context, work);
    }
    Setup setup = work.get(SETUP, Setup.class);
    int number = context.payload().as(Integer.class);
    switch (context.stage()) {
      case SURVEY -> work.put(SURVEY + number, RowSurvey.of(context, setup, work, number));
      case ENCODE -> encode(context, setup, work, number);
      case SORT ->
          new EntityFit(setup, work)
              .sort(
                  context,
                  work.get(DESIGN, Design.class),
                  rounds(spec, work).best(context).as(Model.class),
                  number);
      default -> {
        return Outcome.done(new EntityFit(setup, work).fit(context, number));
      }
    }
    return Outcome.done(null);
  }

  private static void encode(TaskContext context, Setup setup, Work work, int share)
      throws IOException {
    Design design = work.get(DESIGN, Design.class);
    Encoder encoder = new Encoder(design.start());
    Predicate<Row> heldOut = setup.heldOut(design.heldOutFrom());
    ToDoubleFunction<Row> weigher = setup.weigher();
    Matrix matrix = new Matrix();
    new ShareReader(context, work, share, List.of())
        .eachRow(
            row -> {
              encoder.encode(row, matrix::add);
              matrix.endRow(
                  setup.label(row),
                  heldOut.test(row),
                  weigher.applyAsDouble(row),
                  encoder.offset(row));
            });
    work.putBytes(Averaging.matrixOf(share), matrix.toBytes());
  }
}
