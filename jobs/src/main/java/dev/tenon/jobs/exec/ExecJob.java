package dev.tenon.jobs.exec;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.api.exec.ExecReport.Run;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one of its worker's commands for each argument. It is made from the worker's config, and not
 * found on the class path, so that a job can only choose among names.
 */
public final class ExecJob implements JobType {
  /** What is passed on is listed, since no list of secrets is ever complete. */
  private static final Pattern INHERITED =
      Pattern.compile(
          "PATH|HOME|USER|LOGNAME|LANG|LC_[A-Z]+|TZ|LD_LIBRARY_PATH|CUDA_VISIBLE_DEVICES");

  /**
   * A task waits this long in its slot, so that a device is handed on at once. Then it parks for as
   * long, so that other jobs get the slot and other workers the task.
   */
  private static final long DEVICE_MILLIS = 500;

  private static final long OTHER_WORKER_MILLIS = 3000;

  /** Of the output, in the sentence that fails a job. The attempt's log has the rest. */
  private static final int QUOTED_CHARS = 500;

  private final Map<String, Program> commands;
  private final List<String> devices;
  private final BlockingQueue<String> free;

  private record Item(int task, String argument) {}

  public ExecJob(Map<String, Program> commands, List<String> devices) {
    if (Set.copyOf(devices).size() < devices.size()
        || !devices.stream().allMatch(device -> device.matches("[\\w./:-]{1,100}"))) {
      throw badInput("--devices needs each device's number or UUID once, as in 0,1.");
    }
    this.commands = Map.copyOf(commands);
    this.devices = List.copyOf(devices);
    free = new ArrayBlockingQueue<>(Math.max(1, devices.size()), true, devices);
  }

  @Override
  public String name() {
    return ExecSpec.TYPE;
  }

  /** What its worker must show, for the jobs that it can run to find it. */
  public List<String> labels() {
    List<String> labels = new ArrayList<>();
    commands.keySet().stream().sorted().map(ExecSpec::commandLabel).forEach(labels::add);
    devices.forEach(device -> labels.add("device:" + device.replace('/', '_')));
    if (!devices.isEmpty()) {
      labels.add(ExecSpec.DEVICE_LABEL);
    }
    return labels;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    if (context.stages().isEmpty()) {
      List<String> arguments =
          Arguments.of(ExecSpec.from(context.spec()), new Storage(context.roots()));
      if (!arguments.isEmpty()) {
        return new Plan.Stage(
            "run",
            IntStream.range(0, arguments.size())
                .mapToObj(task -> Plan.Task.of(new Item(task, arguments.get(task))))
                .toList());
      }
    }
    return new Plan.Done(
        Json.of(
            ProgramReports.of(context.results().stream().map(run -> run.as(Run.class)).toList())));
  }

  @Override
  public Outcome run(TaskContext context) throws IOException, InterruptedException {
    ExecSpec spec = ExecSpec.from(context.spec());
    Program program = commands.get(spec.command());
    // Only a request that lacks its spec's labels comes to a worker that cannot run it.
    if (program == null || (spec.device() && devices.isEmpty())) {
      return park(
          "a worker with the command " + spec.command() + (spec.device() ? " and a device" : ""),
          OTHER_WORKER_MILLIS);
    }
    Item item = context.payload().as(Item.class);
    if (spec.input() != null) {
      // The planner's worker may have had other roots.
      new Storage(context.roots()).describe(Path.of(item.argument()));
    }
    String device = spec.device() ? free.poll(DEVICE_MILLIS, TimeUnit.MILLISECONDS) : null;
    if (spec.device() && device == null) {
      return park("a free device on " + context.worker(), DEVICE_MILLIS);
    }
    try {
      return conclude(
          context, spec, execute(context, program, item, device, spec.timeLimitMillis()));
    } finally {
      if (device != null) {
        free.add(device);
      }
    }
  }

  private static Outcome park(String waitingFor, long millis) {
    return new Outcome.Parked(Json.NULL, waitingFor, Map.of(), millis);
  }

  private Run execute(
      TaskContext context, Program program, Item item, @Nullable String device, long limitMillis)
      throws IOException, InterruptedException {
    if (program.wouldReadAsOption(item.argument())) {
      String why = "was not run, as it would read as an option; put -- before the command's {}";
      return new Run(item.task(), item.argument(), context.worker(), null, 0, null, why, "");
    }
    Path folder = Files.createTempDirectory("tenon-exec-");
    try {
      long start = System.nanoTime();
      OutputTail output;
      Optional<Integer> status;
      long millis;
      try (ProcessTree tree =
          new ProcessTree(
              program.with(item.argument()), folder, environment(context, item, folder, device))) {
        output = new OutputTail(tree.output());
        status = tree.await(limitMillis);
        millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      }
      String failure =
          status.isEmpty()
              ? "was killed at its time limit of " + limitMillis + " ms"
              : status.get() == 0 ? null : "exited with status " + status.get();
      return new Run(
          item.task(),
          item.argument(),
          context.worker(),
          device,
          millis,
          status.orElse(null),
          failure,
          failure == null ? null : output.text());
    } finally {
      delete(context, folder);
    }
  }

  private Map<String, String> environment(
      TaskContext context, Item item, Path folder, @Nullable String device) {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.keySet().removeIf(INHERITED.asMatchPredicate().negate());
    variables.put("TMPDIR", folder.toString());
    variables.put("TENON_JOB", Long.toString(context.job()));
    variables.put("TENON_TASK", Integer.toString(item.task()));
    if (!devices.isEmpty()) {
      // Unset would mean all of them, those that other tasks hold too.
      variables.put("CUDA_VISIBLE_DEVICES", requireNonNullElse(device, ""));
    }
    return variables;
  }

  /** A folder that stays is no reason to run its command again. */
  private static void delete(TaskContext context, Path folder) {
    try {
      Storage.anywhere().deleteTree(folder);
    } catch (IOException e) {
      context.log(folder + " could not be deleted: " + e);
    }
  }

  private static Outcome conclude(TaskContext context, ExecSpec spec, Run run) {
    if (run.failed() && spec.failFast()) {
      String output = requireNonNullElse(run.output(), "").strip();
      context.log(output);
      String end = output.substring(Math.max(0, output.length() - QUOTED_CHARS));
      throw new TenonException(
          ErrorCode.FAILED,
          String.format(
              "The command for '%.200s' %s%s",
              run.argument(),
              run.failure(),
              end.isEmpty() ? "." : ": " + end.replaceAll("\\s*\\R\\s*", " | ")));
    }
    context.progress(1, 1);
    return Outcome.done(ProgramReports.within(run, Limits.TASK_CHARS));
  }
}
