package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.records.storage.Storage;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code tenon} command. */
@Command(
    name = "tenon",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpAutoWidth = true,
    description = "Joins two event logs into aligned training blocks.")
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          JoinCommand.class,
          BuildCommand.class,
          VerifyCommand.class,
          CatCommand.class,
          DeleteCommand.class,
          ExplainCommand.class,
          PartitionCommand.class,
          AggregateCommand.class,
          TrainCommand.class,
          ScoreCommand.class,
          SourceCommand.class,
          FeedCommand.class,
          ExecCommand.class,
          MasterCommand.class,
          WorkerCommand.class,
          StatusCommand.class,
          JobsCommand.class,
          JobAction.Cancel.class,
          JobAction.Retry.class,
          JobAction.Finish.class,
          WorkersCommand.class,
          SubmitCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          CompletionCommand.class);

  @Option(
      names = "--verbose",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Log more, with stack traces.")
  boolean verbose;

  @Mixin private S3Options s3 = new S3Options();

  private Main() {}

  public static void main(String[] arguments) {
    Thread.setDefaultUncaughtExceptionHandler(new FatalErrors());
    System.exit(
        run(
            new PrintWriter(
                new BufferedWriter(
                    new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8))),
            new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
            arguments));
  }

  /**
   * With only the command that the arguments name, if they name one: reading all commands' options
   * takes a while.
   */
  static CommandLine commandLine(String... arguments) {
    CommandLine line = new CommandLine(new Main());
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(
                command ->
                    arguments.length > 0
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
            .toList();
    (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
    for (CommandLine command : line.getSubcommands().values()) {
      if (command.getCommand() instanceof JoinCommand join) {
        join.followers.addAsFollowers(command.getCommandSpec());
      }
    }
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(JoinSpec.Joiner.class, JoinOptions::joiner);
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    CompletableFuture<Void> libraries = CompletableFuture.runAsync(Main::loadLibraries);
    CommandLine line = commandLine(arguments).setOut(out).setErr(err);
    Main main = line.getCommand();
    line.setExecutionStrategy(
        parsed -> {
          libraries.join();
          CommandLine.ParseResult complete;
          try {
            complete = ConfigFile.apply(line, parsed);
            Storage.useS3(main.s3.settings());
          } catch (TenonException e) {
            throw new CommandLine.ExecutionException(line, "", e);
          }
          Logging.configure(main.verbose);
          try {
            return new CommandLine.RunLast().execute(complete);
          } finally {
            complete
                .asCommandLineList()
                .forEach(
                    command -> {
                      if (command.getCommand() instanceof Subcommand subcommand) {
                        subcommand.spooled.close();
                      }
                    });
          }
        });
    line.setParameterExceptionHandler(
        (error, given) -> {
          err.println(
              "tenon: "
                  + Terminal.safe(String.valueOf(error.getMessage()))
                  + "; see '"
                  + error.getCommandLine().getCommandSpec().qualifiedName()
                  + " --help'.");
          CommandLine.UnmatchedArgumentException.printSuggestions(error, err);
          return ErrorCode.BAD_INPUT.exitStatus();
        });
    line.setExecutionExceptionHandler(
        (error, command, parsed) -> {
          Failure failure = Failure.of(error);
          if (command.getCommand() instanceof Subcommand subcommand && subcommand.json) {
            out.println(Json.of(Map.of("state", JobView.State.FAILED, "failure", failure)));
          }
          if (Logging.isStructured()) {
            LoggerFactory.getLogger(Main.class)
                .error("{}", failure.message(), main.verbose ? error : null);
          } else {
            err.println("tenon: " + Terminal.safe(failure.message()));
            if (main.verbose) {
              error.printStackTrace(err);
            }
          }
          return failure.code().exitStatus();
        });
    int status = line.execute(arguments);
    out.flush();
    return status;
  }

  /** Logging and JSON take as long to load as the options do, so another core does it meanwhile. */
  private static void loadLibraries() {
    LoggerFactory.getILoggerFactory();
    Json.of(JobRequest.of("any", Map.of("any", List.of(1)))).as(JobRequest.class);
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"tenon " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
