package dev.tenon.join.plan;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a join writes.
 *
 * @param format null for that of the input
 * @param partitions 0 to follow from the input
 * @param blockIntervalMillis after which a block of an open source is closed; 0 for never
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
    long blockIntervalMillis) {}
