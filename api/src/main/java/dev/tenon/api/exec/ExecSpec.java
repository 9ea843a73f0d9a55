package dev.tenon.api.exec;

import static dev.tenon.api.TenonException.badInput;
import static dev.tenon.api.spec.Option.Content.NAME;
import static dev.tenon.api.spec.Option.Content.PATH;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Specs;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a command once for each argument, which come from exactly one of three places. */
public record ExecSpec(
    @Option(
            value = NAME,
            traits = REQUIRED,
            help = "A name in the workers' config, and never a program.")
        String command,
    @Option(help = "One run for each.") List<String> arguments,
    @Option(value = PATH, label = "FILE", help = "One run for each line of this file.")
        @Nullable String argumentsFile,
    @Option(
            value = PATH,
            help = "One run for each block or file of a dataset, folder or glob, with its path.")
        @Nullable String input,
    @Option(help = "Give each run one of its worker's devices, in CUDA_VISIBLE_DEVICES.")
        boolean device,
    @Option(min = 0, help = "For each run; 0 means no limit.") long timeLimitMillis,
    @Option(help = "End the job at the first failure.") boolean failFast)
    implements Checked {
  public static final String TYPE = "exec";

  /** The label of a worker that has devices. */
  public static final String DEVICE_LABEL = "device:any";

  /** As JSON. A task's result holds its argument, and the other half is for its output. */
  private static final int ARGUMENT_CHARS = Limits.TASK_CHARS / 2;

  @Override
  public void check(Checks checks) {
    long sources = Stream.of(argumentsFile, input).filter(Objects::nonNull).count();
    checks
        .run("command", () -> commandLabel(command))
        .need(
            "arguments",
            sources + (arguments.isEmpty() ? 0 : 1) == 1,
            "Give exactly one of a list of arguments, a file of them, and an input.")
        .run("arguments", () -> arguments.forEach(ExecSpec::checkArgument));
  }

  /** Reads a spec in which any option may be left out. */
  public static ExecSpec from(Json fields) {
    // A number such as 1e3 has lost its spelling.
    Checks texts = new Checks();
    JsonNode arguments = fields.as(JsonNode.class).path("arguments");
    arguments.forEach(
        argument ->
            texts.need(
                "arguments",
                argument.isTextual() || argument.isIntegralNumber(),
                "Arguments are texts; put each in quotes."));
    texts.end();
    return Specs.read(ExecSpec.class, fields);
  }

  /** The label of a worker whose config names this command. */
  public static String commandLabel(@Nullable String command) {
    if (command == null || !command.matches("\\w[\\w.-]{0,63}")) {
      throw badInput(
          "'%.80s' is no command's name; use the NAME of a worker's --command NAME=PROGRAM, which"
              + " has 1 to 64 letters, digits and _ . -",
          command);
    }
    return "command:" + command;
  }

  public static void checkArgument(@Nullable String argument) {
    if (argument == null || argument.indexOf(0) >= 0) {
      throw badInput("An argument must be a text with no NUL character.");
    }
    if (Json.of(argument).toString().length() > ARGUMENT_CHARS) {
      throw badInput(
          "The argument '%.40s...' is over %,d characters of JSON; pass a file's path instead.",
          argument, ARGUMENT_CHARS);
    }
  }

  public JobRequest request() {
    return complete(JobRequest.of(TYPE, this));
  }

  /**
   * Adds what follows from an exec job's spec: the labels of the workers that can run it, and a
   * single attempt if the first failure is to end it. Any other request is returned as it is.
   */
  public static JobRequest complete(JobRequest given) {
    if (!given.type().equals(TYPE)) {
      return given;
    }
    ExecSpec spec = from(given.spec());
    Stream<String> needs =
        spec.device
            ? Stream.of(commandLabel(spec.command), DEVICE_LABEL)
            : Stream.of(commandLabel(spec.command));
    return given
        .withLabels(Stream.concat(given.labels().stream(), needs).distinct().toList())
        .withMaxAttempts(spec.failFast ? 1 : given.maxAttempts());
  }
}
