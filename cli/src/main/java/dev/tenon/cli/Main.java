package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.storage.Storage;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.UsageMessageSpec;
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
    description =
        "Turns event logs into training data: joins them exactly, here or with another"
            + " organisation, and feeds the rows to trainers.")
public final class Main {
  /** The commands under one heading of the help. */
  private record Group(String heading, List<Class<?>> commands) {
    Group(String heading, Class<?>... commands) {
      this(heading, List.of(commands));
    }
  }

  private static final List<Group> GROUPS =
      List.of(
          new Group("Try it", DemoCommand.class),
          new Group(
              "Make training data",
              JoinCommand.class,
              BuildCommand.class,
              SourceCommand.class,
              PartitionCommand.class,
              DeleteCommand.class),
          new Group(
              "Look at data",
              CatCommand.class,
              AggregateCommand.class,
              ExplainCommand.class,
              VerifyCommand.class),
          new Group("Train", TrainCommand.class, ScoreCommand.class, FeedCommand.class),
          new Group(
              "Run a cluster",
              MasterCommand.class,
              WorkerCommand.class,
              StatusCommand.class,
              WorkersCommand.class,
              BackupCommand.class,
              RestoreCommand.class),
          new Group(
              "Steer jobs",
              JobsCommand.class,
              JobAction.Cancel.class,
              JobAction.Retry.class,
              JobAction.Finish.class,
              SubmitCommand.class,
              ExecCommand.class),
          new Group("Set up a shell", CompletionCommand.class));

  @Option(
      names = "--verbose",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Log more, with stack traces.")
  boolean verbose;

  @Mixin private S3Options s3 = new S3Options();

  static {
    // A search of the class path for what is not there opens every jar, which takes long.
    System.setProperty("slf4j.provider", LogProvider.class.getName());
    System.setProperty("slf4j.internal.verbosity", "WARN");
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.sql.*");
  }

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
    List<Class<?>> all = GROUPS.stream().flatMap(group -> group.commands.stream()).toList();
    List<Class<?>> named =
        all.stream()
            .filter(command -> arguments.length > 0 && nameOf(command).equals(arguments[0]))
            .toList();
    (named.isEmpty() ? all : named).forEach(line::addSubcommand);
    line.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
    line.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Main::commandsByGroup);

    return line.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
  }

  private static String nameOf(Class<?> command) {
    return command.getAnnotation(Command.class).name();
  }

  private static String commandsByGroup(CommandLine.Help help) {
    StringBuilder text = new StringBuilder();
    for (Group group : GROUPS) {
      Map<String, CommandLine.Help> commands = new LinkedHashMap<>();
      group.commands.stream()
          .map(Main::nameOf)
          .forEach(name -> commands.put(name, help.subcommands().get(name)));
      text.append(help.createHeading("%n%s:%n", group.heading)).append(help.commandList(commands));
    }
    return text.toString();
  }

  static int run(PrintWriter rawOut, PrintWriter rawErr, String... arguments) {
    PrintWriter out = new EscapingWriter(rawOut, false);
    PrintWriter err = new EscapingWriter(rawErr, true);
    // The common pool may have just one thread, which another command of this process can hold.
    CompletableFuture<Void> libraries =
        CompletableFuture.runAsync(Main::loadLibraries, work -> new Thread(work).start());
    CommandLine line = commandLine(arguments).setOut(rawOut).setErr(err);
    Main main = line.getCommand();
    ConfigFile config = new ConfigFile();
    line.setExecutionStrategy(
        parsed -> {
          libraries.join();
          CommandLine.ParseResult complete;
          try {
            complete = config.apply(line, parsed);
            Storage.useS3(main.s3.settings());
          } catch (TenonException e) {
            throw new CommandLine.ExecutionException(line, "", e);
          }
          Logging.configure(main.verbose);
          // Only the help, which has colours, is printed as it is.
          Integer helped = CommandLine.executeHelpRequest(complete);
          if (helped != null) {
            return helped;
          }
          line.setOut(out);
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
          Failure failure =
              Failure.of(error instanceof TenonException refusal ? config.locate(refusal) : error);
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
