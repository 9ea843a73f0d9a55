package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.storage.Storage;
import dev.tenon.tracker.service.Backup;
import dev.tenon.tracker.sql.SqlStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = "Put a backup into an empty store, on which masters then start.",
    footer = {
      "",
      "Stop the earlier masters first.",
      "",
      "Example:",
      "  tenon restore tracker.backup --data-dir tracker"
    })
final class RestoreCommand extends Subcommand {
  @Parameters(paramLabel = "FILE", description = "What 'tenon backup' wrote.")
  private String file = "";

  @Option(names = "--data-dir", paramLabel = "DIR", description = "For SQLite.")
  private @Nullable Path dataDir;

  @Option(names = "--store", paramLabel = "JDBC_URL", description = "For PostgreSQL.")
  private @Nullable String store;

  @Override
  public Integer call() throws IOException {
    if ((dataDir == null) == (store == null)
        || (store != null && !store.startsWith("jdbc:postgresql:"))) {
      throw badInput("Give either --data-dir DIR or --store jdbc:postgresql://HOST:PORT/DATABASE.");
    }
    Path backup = Storage.anywhere().describe(Path.of(input(file, null))).toPath();
    try (Resources resources = new Resources()) {
      SqlStore database =
          store == null
              ? MasterCommand.openSqlite(requireNonNull(dataDir), resources)
              : resources.add(new SqlStore(store));
      long entries = database.fill(sink -> Backup.restore(backup, sink));
      return print(
          Map.of("store", database.name(), "entries", entries),
          () ->
              "Restored "
                  + Terminal.count(entries)
                  + " entries into "
                  + database.name()
                  + "; start the masters on it.");
    }
  }
}
