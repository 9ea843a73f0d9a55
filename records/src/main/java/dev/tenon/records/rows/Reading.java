package dev.tenon.records.rows;

import dev.tenon.api.join.Format;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file.
 *
 * @param format null to know it by content
 * @param wanted the columns to offer as values
 * @param keyColumns how many of those, from the first, a CSV header is recognised by
 * @param order the CSV columns that rows are to have; empty for the file's own
 */
public record Reading(
    @Nullable Format format,
    String encoding,
    List<String> wanted,
    int keyColumns,
    List<String> order) {}
