package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.records.input.Listing;
import dev.tenon.records.rows.Times;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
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
      SourceCommand.Publish.class,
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

  private static @Nullable Long seconds(@Nullable String time) {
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

  @Command(name = "publish", description = "Add complete files, in order, or declare a watermark.")
  static final class Publish extends Named {
    @Parameters(index = "1..*", paramLabel = "PATH", description = "Files, folders or globs.")
    private List<String> paths = List.of();

    @Option(
        names = "--partition",
        paramLabel = "N",
        description =
            "Default: a folder's partition_NNNN, else rows are split by the source's key.")
    private @Nullable Integer partition;

    @Option(
        names = "--timestamp",
        paramLabel = "TIME",
        description = "The files' timestamp (default: now).")
    private @Nullable String timestamp;

    @Option(
        names = "--complete-through",
        paramLabel = "TIME",
        description = "No later file has a row before this time.")
    private @Nullable String completeThrough;

    @Option(
        names = "--dedup",
        description = "Skip a path that the source has, and do not refuse it.")
    private boolean dedup;

    @Override
    public Integer call() throws IOException {
      if (paths.isEmpty() && completeThrough == null) {
        throw badInput("Name the files to publish, or give --complete-through.");
      }
      Long watermark = completeThrough == null ? null : Times.micros(completeThrough, "UTC");
      Servers servers = server.servers();
      List<Publication> files = files();
      if (!dedup) {
        refuseRepeats(servers, files);
      }
      long published = files.stream().filter(file -> send(servers, file)).count();
      if (watermark != null) {
        send(
            servers,
            new Publication(
                UUID.randomUUID().toString(), null, partition, null, null, null, watermark));
      }
      return print(
          Map.of("published", published, "skipped", files.size() - published),
          () ->
              "Published "
                  + Terminal.count(published, "file")
                  + (published == files.size() ? "" : ", skipped " + (files.size() - published))
                  + (watermark == null
                      ? "."
                      : "; complete through " + Times.text(watermark) + "."));
    }

    private List<Publication> files() throws IOException {
      List<Publication> files = new ArrayList<>();
      for (String path : paths) {
        Listing listing = Listing.of(Storage.anywhere(), absolute(path));
        Map<InputFile, Integer> folders = new HashMap<>();
        listing
            .partitions()
            .forEach((number, inside) -> inside.forEach(file -> folders.put(file, number)));
        listing
            .files()
            .forEach(
                file ->
                    files.add(
                        new Publication(
                            UUID.randomUUID().toString(),
                            file.path(),
                            partition == null ? folders.get(file) : partition,
                            seconds(timestamp),
                            file.size(),
                            file.modified(),
                            null)));
      }
      return files;
    }

    /** Before the first of several files is sent, so that a refusal adds none of them. */
    private void refuseRepeats(Servers servers, List<Publication> files) {
      Set<String> known = new HashSet<>();
      for (int read = 0, size = files.size() > 1 ? 1 : 0; size > 0; read += size) {
        List<Publication> page =
            servers.list(path() + "/publications?after=" + (read - 1), Publication.class);
        page.forEach(old -> known.add(old.path()));
        size = page.size();
      }
      files.stream()
          .filter(file -> !known.add(file.path()))
          .findFirst()
          .ifPresent(
              file -> {
                throw badInput(
                    "The source %s would have %s twice; pass --dedup to skip such files.",
                    name, file.path());
              });
    }

    private boolean send(Servers servers, Publication publication) {
      return servers
          .post(path() + "/publications?dedup=" + dedup, publication, JsonNode.class)
          .path("published")
          .asBoolean();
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
