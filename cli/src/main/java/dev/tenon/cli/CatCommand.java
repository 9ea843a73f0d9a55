package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.tenon.api.Json;
import dev.tenon.api.join.Format;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.MetaFile;
import dev.tenon.records.input.Listing;
import dev.tenon.records.input.RowFiles;
import dev.tenon.records.proto.DataBlockMeta;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cat",
    description = "Print any input, block or block meta as JSON lines.",
    footer = {"", "Example:", "  tenon cat --limit 3 out/leader"})
final class CatCommand extends Subcommand {
  /** Rows between two looks at whether anyone still reads. */
  private static final int CHECK_EVERY = 256;

  @Parameters(paramLabel = "PATH", arity = "1..*", description = "Files, folders or globs.")
  private List<String> paths = List.of();

  @Option(names = "--limit", paramLabel = "N", description = "Stop after this many rows.")
  private long limit = Long.MAX_VALUE;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "tfrecord or csv (default: by content).")
  private @Nullable Format format;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of CSV (default: UTF-8).")
  private Charset encoding = UTF_8;

  private long printed;

  @Override
  public Integer call() throws IOException {
    Storage storage = Storage.anywhere();
    for (String path : paths) {
      for (InputFile file : Listing.of(storage, absolute(path)).files()) {
        if (BlockName.isMeta(file.toPath().getFileName().toString())) {
          printMeta(MetaFile.read(storage, file.toPath()));
        } else {
          printRows(storage, file);
        }
      }
    }
    return 0;
  }

  private void printRows(Storage storage, InputFile file) throws IOException {
    if (printed >= limit) {
      return;
    }
    try (Rows rows =
        RowFiles.open(
            storage,
            file.toPath(),
            new Reading(format, encoding.name(), List.of(), 0, List.of()))) {
      while (printed < limit && rows.next()) {
        if (rows.flaw() != null) {
          throw badInput("%s %s; mend it.", rows.where(), rows.flaw());
        }
        // As pairs, since a map's fields would be printed sorted.
        out()
            .println(
                rows.fields().entrySet().stream()
                    .map(field -> Json.of(field.getKey()) + ":" + Json.of(field.getValue()))
                    .collect(Collectors.joining(",", "{", "}")));
        if (++printed % CHECK_EVERY == 0 && out().checkError()) {
          limit = 0;
        }
      }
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
                    "indices",
                    meta.getIndicesList(),
                    "joined",
                    meta.getJoinedList(),
                    "example_ids",
                    meta.getExampleIdsList().stream().map(ByteString::toStringUtf8).toList())));
  }
}
