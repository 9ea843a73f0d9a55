package dev.tenon.api.dataset;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.util.List;

/**
 * What a job's blocks are, and where they lie.
 *
 * @param path the folder that users know it by
 * @param folders the {@code data_block} folder of each of a block's files, in their order. For
 *     Parquet it is one such as {@code _merged_blocks}, and the files lie in {@code merged} beside
 *     it.
 */
public record Dataset(String path, List<String> folders) {
  public Dataset {
    Limits.size("A dataset's paths", Json.of(List.of(path, folders)), Limits.SPEC_CHARS);
    folders = List.copyOf(folders);
  }
}
