package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "source",
    description = "Manage sources: named inputs that grow. Join them as source:NAME.",
    subcommands = {
      SourceCommand.Create.class,
      PublishCommand.class,
      SourceCommand.Withdraw.class,
      SourceCommand.Finish.class,
      SourceCommand.Show.class,
      SourceCommand.Delete.class
    },
    footer = {
      "",
      "Example:",
      "  tenon source create clicks --partitions 4",
      "  tenon source publish clicks logs/clicks-00.csv",
      "  tenon source finish clicks"
    })
final class SourceCommand {
  private SourceCommand() {}

  static @Nullable Long seconds(@Nullable String time) {
    return time == null ? null : Math.floorDiv(Times.micros(time, "UTC"), Times.MICROS_PER_SECOND);
  }

  abstract static class Named extends Subcommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The source.")
    String name = "";

    @Mixin ServerOption server = new ServerOption();

    final String path() {
      return "sources/" + Servers.segment(name);
    }

    final int print(SourceView source) {
      return print(source, () -> ClusterText.source(source));
    }
  }

  @Command(
      name = "create",
      description = "Create a source. With the same settings again, nothing happens.")
  static final class Create extends Named {
    @Option(names = "--partitions", paramLabel = "N", description = "Default: 1.")
    private int partitions = 1;

    @Option(
        names = "--key",
        split = ",",
        paramLabel = "COLUMN",
        description = "What a file with no partition is split by (default: example_id).")
    private List<String> key = List.of();

    @Option(
        names = "--start-time",
        paramLabel = "TIME",
        description = "Refuse files with an earlier --timestamp.")
    private @Nullable String start;

    @Option(
        names = "--end-time",
        paramLabel = "TIME",
        description = "Refuse files with a later --timestamp.")
    private @Nullable String end;

    @Option(
        names = "--watch",
        paramLabel = "DIR",
        description = "Publish this folder's files as they appear.")
    private @Nullable String watch;

    @Option(
        names = "--settle",
        converter = Units.Span.class,
        paramLabel = "SPAN",
        description = "How long a watched file must stay unchanged (default: 10s).")
    private long settle;

    @Override
    public Integer call() {
      if (watch != null && !Storage.anywhere().isFolder(Path.of(watch))) {
        throw badInput("%s is no folder; create it first.", watch);
      }
      return print(
          server
              .servers()
              .post(
                  "sources",
                  new SourceSpec(
                      name,
                      partitions,
                      key,
                      seconds(start),
                      seconds(end),
                      watch == null ? null : absolute(watch),
                      settle),
                  SourceView.class));
    }
  }

  @Command(
      name = "withdraw",
      description =
          "Take files back that no block depends on. A join that has failed on one goes on after"
              + " 'tenon retry'.")
  static final class Withdraw extends Named {
    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "PATH",
        description = "Files, as they were published.")
    private List<String> paths = List.of();

    @Override
    public Integer call() {
      Servers servers = server.servers();
      paths.forEach(
          file ->
              servers.post(path() + "/withdraw", Map.of("path", absolute(file)), SourceView.class));
      return print(servers.get(path(), SourceView.class));
    }
  }

  @Command(
      name = "finish",
      description = "Say that no more files will come, so that joins over the source can end.")
  static final class Finish extends Named {
    @Option(names = "--partition", paramLabel = "N", description = "Default: all.")
    private @Nullable Integer partition;

    @Override
    public Integer call() {
      return print(
          server
              .servers()
              .post(
                  path() + "/finish" + (partition == null ? "" : "?partition=" + partition),
                  null,
                  SourceView.class));
    }
  }

  @Command(name = "delete", description = "Forget a source. Its files stay.")
  static final class Delete extends Named {
    @Override
    public Integer call() {
      return print(
          server.servers().call("DELETE", path(), null), () -> "Deleted the source " + name + ".");
    }
  }

  @Command(name = "show", description = "Show a source's manifests, or all sources'.")
  static final class Show extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The source.")
    private @Nullable String name;

    @Mixin private ServerOption server = new ServerOption();

    @Override
    public Integer call() {
      if (name != null) {
        SourceView source =
            server.servers().get("sources/" + Servers.segment(name), SourceView.class);
        return print(source, () -> ClusterText.source(source));
      }
      List<SourceView> all = server.servers().list("sources?limit=1000", SourceView.class);
      return print(
          Map.of("items", all),
          () ->
              all.isEmpty()
                  ? "No sources; make one with 'tenon source create NAME'."
                  : all.stream().map(ClusterText::source).collect(Collectors.joining("\n\n")));
    }
  }
}
