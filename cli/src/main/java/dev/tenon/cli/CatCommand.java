package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.google.protobuf.ByteString;
import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.input.InputSchema;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cat",
    description = "Print any input, block or block meta as JSON lines.",
    footer = {"", "Example:", "  tenon cat --limit 3 out/leader"})
final class CatCommand extends Subcommand {
  /** Rows between two looks at whether anyone still reads. */
  private static final int CHECK_EVERY = 256;

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Files, folders, globs, pipes, or - for standard input.")
  private List<String> paths = List.of();

  @Option(names = "--limit", paramLabel = "N", description = "Stop after this many rows.")
  private long limit = Long.MAX_VALUE;

  @Option(names = "--schema", description = "Print the columns and their types, and no rows.")
  private boolean schema;

  @Mixin private SpecFlags flags = new SpecFlags(InputSpec.class);

  private final Notes notes = new Notes();
  private long printed;

  @Override
  public Integer call() throws IOException {
    Storage storage = Storage.anywhere();
    Reading given =
        Reading.of(
            SpecReader.read(InputSpec.class, flags.given(path -> input(path, null)), Notation.FILE),
            List.of());
    for (String typed : paths) {
      String path = input(typed, null);
      if (BlockName.isMeta(Path.of(path).getFileName() + "") && storage.exists(Path.of(path))) {
        printMeta(MetaFile.read(storage, Path.of(path)));
        continue;
      }
      Table table = Table.ofOnly(storage, path, given);
      Reading reading = given.with(table.shape());
      if (schema) {
        printSchema(InputSchema.of(storage, table, reading));
        continue;
      }
      for (InputFile file : table.files()) {
        printRows(storage, file, reading);
      }
    }
    warn(Notes.warnings(notes.list()));
    return 0;
  }

  private void printSchema(List<Column> columns) {
    print(
        columns.stream()
            .map(column -> Map.of("name", column.name(), "type", Types.name(column)))
            .toList(),
        () ->
            ClusterText.table(
                List.of("column", "type"),
                columns.stream().map(column -> List.of(column.name(), Types.name(column)))));
  }

  private void printRows(Storage storage, InputFile file, Reading reading) throws IOException {
    if (printed >= limit) {
      return;
    }
    try (Rows rows = RowFiles.open(storage, file.toPath(), reading)) {
      while (printed < limit && rows.next()) {
        if (rows.flaw() != null) {
          throw badInput("%s %s; mend it.", rows.where(), rows.flaw());
        }
        out().println(Values.json(Projection.fields(rows, reading.spec())));
        if (++printed % CHECK_EVERY == 0 && out().checkError()) {
          limit = 0;
        }
      }
      notes.addAll(rows.notes());
    }
    // An overwrite gives its blocks the names of the old ones.
    if (BlockName.of(file.toPath().getFileName().toString()).isPresent()) {
      storage.checkUnchanged(file);
    }
  }

  private void printMeta(DataBlockMeta meta) {
    out()
        .println(
            Json.of(
                Map.of(
                    "block_id",
                    meta.getBlockId(),
                    "partition_id",
                    meta.getPartitionId(),
                    "data_block_index",
                    meta.getDataBlockIndex(),
                    "start_time",
                    meta.getStartTime(),
                    "end_time",
                    meta.getEndTime(),
                    "rows",
                    MetaFile.rows(meta),
                    "indices",
                    meta.getIndicesList(),
                    "joined",
                    meta.getJoinedList(),
                    "example_ids",
                    meta.getExampleIdsList().stream().map(ByteString::toStringUtf8).toList())));
  }
}
