package dev.tenon.engine.plan;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.formats.rows.RowFormat;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a join writes.
 *
 * @param format null for that of the input
 * @param partitions 0 to follow from the input
 * @param blockIntervalMillis after which a block of an open source is closed; 0 for never
 * @param weight the name of the column of weights, or null for none
 */
public record OutputPlan(
    Path folder,
    String name,
    boolean overwrite,
    boolean merge,
    @Nullable Format format,
    Compression compression,
    int partitions,
    int blockRows,
    long blockBytes,
    long blockIntervalMillis,
    String mark,
    @Nullable String weight,
    Columnar columnar) {
  /** What holds for Parquet in place of the other options of these names. */
  public record Columnar(Compression compression, int blockRows) {}

  public Compression compression(RowFormat target) {
    return target.isColumnar() ? columnar.compression() : compression;
  }
}
