package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceView;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.join.PublicationCheck;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "publish", description = "Add complete files, in order, or declare a watermark.")
final class PublishCommand extends SourceCommand.Named {
  @Parameters(index = "1..*", paramLabel = "PATH", description = "Files, folders or globs.")
  private List<String> paths = List.of();

  @Option(
      names = "--partition",
      paramLabel = "N",
      description = "Default: a folder's partition_NNNN, else rows are split by the source's key.")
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

  @Option(names = "--dedup", description = "Skip a path that the source has, and do not refuse it.")
  private boolean dedup;

  @Option(
      names = "--no-check",
      description = "Do not look into the files for their format and key.")
  private boolean unchecked;

  @Override
  public Integer call() throws IOException {
    if (paths.isEmpty() && completeThrough == null) {
      throw badInput("Name the files to publish, or give --complete-through.");
    }
    Long watermark = completeThrough == null ? null : Times.micros(completeThrough, "UTC");
    Servers servers = server.servers();
    List<Publication> files = files();
    List<Publication> fresh = fresh(files, servers);
    if (!unchecked && !fresh.isEmpty()) {
      warn(
          new PublicationCheck(
                  Storage.anywhere(),
                  servers.get(path(), SourceView.class),
                  servers.list(path() + "/publications", Publication.class),
                  servers.list(
                      "jobs?state=RUNNING&type=" + JoinSpec.TYPE + "&limit=1000", JobView.class))
              .run(fresh));
    }
    long published = files.stream().filter(file -> send(servers, file)).count();
    if (watermark != null) {
      send(
          servers,
          new Publication(
              UUID.randomUUID().toString(), null, partition, null, null, null, watermark, null));
    }
    return print(
        Map.of("published", published, "skipped", files.size() - published),
        () ->
            "Published "
                + Terminal.count(published, "file")
                + (published == files.size() ? "" : ", skipped " + (files.size() - published))
                + (watermark == null ? "." : "; complete through " + Times.text(watermark) + "."));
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
                          SourceCommand.seconds(timestamp),
                          file.size(),
                          file.modified(),
                          null,
                          file.tag())));
    }
    return files;
  }

  /** Before the first of several files is sent, so that a refusal adds none of them. */
  private List<Publication> fresh(List<Publication> files, Servers servers) {
    Set<String> known = new HashSet<>();
    for (int read = 0, size = files.size() > 1 ? 1 : 0; size > 0; read += size) {
      List<Publication> page =
          servers.list(path() + "/publications?after=" + (read - 1), Publication.class);
      page.forEach(old -> known.add(old.path()));
      size = page.size();
    }
    List<Publication> fresh = new ArrayList<>();
    for (Publication file : files) {
      if (known.add(file.path())) {
        fresh.add(file);
      } else if (!dedup) {
        throw badInput(
            "The source %s would have %s twice; pass --dedup to skip such files.",
            name, file.path());
      }
    }
    return fresh;
  }

  private boolean send(Servers servers, Publication publication) {
    return servers
        .post(path() + "/publications?dedup=" + dedup, publication, JsonNode.class)
        .path("published")
        .asBoolean();
  }
}
