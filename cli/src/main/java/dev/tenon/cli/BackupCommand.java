package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.storage.Storage;
import dev.tenon.tracker.service.Backup;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "backup",
    description = "Copy a running cluster's tracker into a file. Outputs are not in it.",
    footer = {"", "Example:", "  tenon backup --server http://127.0.0.1:8080 --out tracker.backup"})
final class BackupCommand extends Subcommand {
  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "An earlier backup there is replaced once the new one is whole.")
  private String out = "";

  @Mixin private ServerOption server = new ServerOption();

  @Override
  public Integer call() throws IOException {
    Storage storage = Storage.anywhere();
    Path file = Path.of(absolute(out));
    if (Storage.isS3(file)
        || storage.isFolder(file)
        || !storage.isFolder(requireNonNull(file.getParent()))) {
      throw badInput("--out needs the name of a file, in a local folder that exists.");
    }
    // Only its owner may read a temporary file, and the jobs' specs are in it.
    Path staged = Files.createTempFile(file.getParent(), ".tenon-backup", ".tmp");
    try {
      server
          .servers()
          .call(
              "POST",
              "backup",
              Json.NULL,
              "gzip",
              in -> {
                try (OutputStream copy = Files.newOutputStream(staged)) {
                  return in.transferTo(copy);
                }
              });
      long entries = Backup.read(staged, (key, entry) -> {});
      storage.force(staged);
      Files.move(staged, file, StandardCopyOption.ATOMIC_MOVE);
      storage.force(requireNonNull(file.getParent()));
      return print(
          Map.of("file", file.toString(), "entries", entries),
          () ->
              "Saved "
                  + Terminal.count(entries)
                  + " entries in "
                  + Terminal.safe(file.toString())
                  + ".");
    } finally {
      Files.deleteIfExists(staged);
    }
  }
}
