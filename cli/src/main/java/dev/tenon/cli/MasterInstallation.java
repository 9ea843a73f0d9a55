package dev.tenon.cli;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.input.InputSchema;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.rows.Values;
import dev.tenon.rest.Installation;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a master reads for the REST API, inside its roots. */
record MasterInstallation(List<Path> roots) implements Installation {
  private static final int CELL_CHARS = 200;

  /** The path comes from a job's state, which an admin can write, so it must be a model's. */
  @Override
  public InputStream openModelFile(String path) throws IOException {
    if (!path.matches(".*/((model(-[0-9a-f-]+)?|report)\\.json|entities/[0-9a-f-]+\\.jsonl)")) {
      throw new NoSuchFileException(path);
    }
    return new Storage(roots).read(Path.of(path));
  }

  @Override
  public Preview preview(String folder, Block block, int count) throws IOException {
    Storage storage = new Storage(roots);
    BlockFolder blocks = new BlockFolder(Path.of(folder));
    Path file = blocks.data(block.partition(), block.id());
    if (!storage.exists(file)) {
      throw new TenonException(
          ErrorCode.NOT_FOUND,
          "This master finds no " + file + "; it needs the workers' storage to show a dataset.");
    }
    Reading given = Reading.of(InputSpec.USUAL, List.of());
    Table table = Table.ofOnly(storage, file.toString(), given);
    Reading reading = given.with(table.shape());
    List<Preview.Column> columns =
        InputSchema.of(storage, table, reading).stream()
            .map(column -> new Preview.Column(column.name(), Types.name(column)))
            .toList();
    List<List<@Nullable String>> shown = new ArrayList<>();
    try (Rows rows = RowFiles.open(storage, file, reading)) {
      while (shown.size() < count && rows.next()) {
        Map<String, @Nullable Object> fields = Projection.fields(rows, reading.spec());
        List<@Nullable String> cells = new ArrayList<>();
        columns.forEach(column -> cells.add(text(fields.get(column.name()))));
        shown.add(cells);
      }
    }
    return new Preview(String.valueOf(blocks.side().getFileName()), columns, shown);
  }

  private static @Nullable String text(@Nullable Object value) {
    String text = value == null ? null : Values.text(value);
    return text == null || text.length() <= CELL_CHARS ? text : text.substring(0, CELL_CHARS) + "…";
  }
}
