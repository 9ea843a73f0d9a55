package dev.tenon.api.exec;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command once for each argument, which come from exactly one of three places.
 *
 * @param command a name in the workers' config, and never a program
 * @param argumentsFile a file with an argument on each line
 * @param input a dataset, folder or glob, whose files' paths are the arguments
 * @param device whether each run needs a device to itself
 * @param timeLimitMillis for each run; 0 means no limit
 */
public record ExecSpec(
    String command,
    List<String> arguments,
    @Nullable String argumentsFile,
    @Nullable String input,
    boolean device,
    long timeLimitMillis,
    boolean failFast) {
  public static final String TYPE = "exec";

  /** The label of a worker that has devices. */
  public static final String DEVICE_LABEL = "device:any";

  /** As JSON. A task's result holds its argument, and the other half is for its output. */
  private static final int ARGUMENT_CHARS = Limits.TASK_CHARS / 2;

  public ExecSpec {
    List<String> given = arguments == null ? List.of() : arguments;
    long sources = Stream.of(argumentsFile, input).filter(Objects::nonNull).count();
    new Checks()
        .run("command", () -> commandLabel(command))
        .need(
            "arguments",
            sources + (given.isEmpty() ? 0 : 1) == 1,
            "Give exactly one of a list of arguments, a file of them, and an input.")
        .run("arguments", () -> given.forEach(ExecSpec::checkArgument))
        .need("argumentsFile", isPathOrAbsent(argumentsFile), "'argumentsFile' must be a path.")
        .need("input", isPathOrAbsent(input), "'input' must be a path.")
        .need("timeLimitMillis", timeLimitMillis >= 0, "A time limit cannot be negative.")
        .end();
    arguments = List.copyOf(given);
  }

  /** Reads a spec in which any option may be left out. */
  public static ExecSpec from(Json fields) {
    // YAML reads 1.10 and 007 as numbers, and their text is then lost.
    Checks texts = new Checks();
    JsonNode arguments = fields.as(JsonNode.class).path("arguments");
    arguments.forEach(
        argument ->
            texts.need(
                "arguments", argument.isTextual(), "Arguments are texts; put each in quotes."));
    texts.end();
    return Checks.read(
        Json.of(Map.of("command", "", "device", false, "timeLimitMillis", 0, "failFast", false)),
        fields,
        ExecSpec.class);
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

  private static boolean isPathOrAbsent(@Nullable String path) {
    return path == null || Limits.isPath(path);
  }

  /** The files and folders that it names. Arguments are only text. */
  public List<String> paths() {
    return Stream.of(argumentsFile, input).filter(Objects::nonNull).toList();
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
