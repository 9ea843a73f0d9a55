package dev.tenon.jobs.trainset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import dev.tenon.api.spi.Context;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Survey;
import dev.tenon.jobs.run.RunTask;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;

/**
 * The times, columns and rows' prints of each input file of a build by day, kept under {@code
 * _days} so that a file is surveyed once. They say which files a day must read, whether it is
 * closed, and what columns all days share.
 */
final class FileFacts {
  /** Facts of another edition are worked out again. */
  private static final int EDITION = 2;

  private static final String CALENDAR = "calendar.json";
  private static final String INPUTS = "inputs.json";

  record Facts(ScanSummary read, RowPrints prints, List<Stretch> stretches) {}

  /** This job's own files. */
  final Scratch work;

  private final Storage storage;
  private final Context context;
  private final BuildPlan given;

  /** With no bounds, since the facts outlast the job. */
  private final BuildPlan plan;

  private final Scratch known;

  FileFacts(Storage storage, Context context, BuildPlan plan) {
    this.storage = storage;
    this.context = context;
    given = plan;
    this.plan = plan.within(TimeSpan.ALL);
    Path days = plan.out().resolve(BlockFolder.DAYS);
    known = new Scratch(storage, days.resolve("files"));
    work =
        new Scratch(
            storage, days.resolve("job-" + hash(List.of(context.jobKey(), context.restarts()))));
  }

  private static String hash(Object value) {
    return UUID.nameUUIDFromBytes(Json.of(value).toString().getBytes(UTF_8)).toString();
  }

  /** For the stages after the one that has decided it. */
  Calendar calendar() throws IOException {
    return work.json(CALENDAR, Calendar.class);
  }

  Calendar decide() throws IOException {
    if (!work.has(CALENDAR)) {
      BuildInputs inputs = inputs();
      work.putJson(
          CALENDAR,
          new DayChoice(storage, given, inputs, all(inputs), context.now() * 1000).decide());
    }
    return calendar();
  }

  private BuildInputs inputs() throws IOException {
    return work.json(INPUTS, BuildInputs.class);
  }

  private List<String> names(BuildInputs inputs, int input) {
    String options = options(inputs, input);
    return inputs.tables().get(input).files().stream().map(file -> name(options, file)).toList();
  }

  private static String name(String options, InputFile file) {
    return hash(List.of(options, file)) + ".json";
  }

  private String options(BuildInputs inputs, int input) {
    return hash(
        List.of(
            EDITION,
            plan.recipe().zone(),
            RowPrints.margins(plan, input, inputs.wiring()),
            plan.input(input, inputs.wiring()).options(),
            inputs.lists(input)));
  }

  /** Lists the input, forgets the files that are gone, and returns a task for each that is new. */
  List<RunTask> begin() throws IOException {
    BuildInputs listed = BuildInputs.find(storage, plan);
    known.create();
    work.create();
    work.putJson(INPUTS, listed);
    BuildInputs inputs = inputs();
    Set<Path> there = Set.copyOf(storage.list(known.folder()));
    Set<Path> gone = new HashSet<>(there);
    List<RunTask> tasks = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      List<String> names = names(inputs, input);
      for (int file = 0; file < names.size(); file++) {
        gone.remove(known.path(names.get(file)));
        if (!there.contains(known.path(names.get(file)))) {
          tasks.add(RunTask.ofDays(null, input, file));
        }
      }
    }
    for (Path file : gone) {
      if (file.toString().endsWith(".json")) {
        storage.delete(file);
      }
    }
    return tasks;
  }

  void survey(int input, int number) throws IOException {
    BuildInputs inputs = inputs();
    BuildLayout layout = inputs.layout(plan);
    InputFile file = inputs.tables().get(input).files().get(number);
    Survey survey = layout.survey(input);
    BatchReader reader =
        new BatchReader(
            plan.input(input, layout.wiring), layout.shapes().get(input), survey, Batch.ROWS);
    Reading reading =
        layout.reading(input).with(survey == null ? Reading.Use.VALUES : Reading.Use.BYTES);
    List<Stretch> stretches =
        Stretch.survey(storage, file, reading, reader, () -> context.progress(0, 0));
    known.putJson(
        names(inputs, input).get(number),
        new Facts(
            reader.summary(),
            RowPrints.of(storage, layout, input, file, () -> context.progress(0, 0)),
            stretches));
  }

  /**
   * Returns the stretches of an input's files, once all are surveyed. Only large files have any.
   */
  BuildManifest.Stretches stretches() throws IOException {
    BuildInputs inputs = inputs();
    return (input, file) ->
        plan.table(input).time() == null || !Stretch.mayHave(inputs.tables().get(input), file)
            ? List.of()
            : known.json(name(options(inputs, input), file), Facts.class).stretches();
  }

  /** By input and file, once all are surveyed. */
  private List<List<Facts>> all(BuildInputs inputs) throws IOException {
    List<List<Facts>> all = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      all.add(
          ReadAhead.all(
              names(inputs, input).stream()
                  .<Callable<Facts>>map(name -> () -> known.json(name, Facts.class))
                  .toList()));
    }
    return all;
  }
}
