package dev.tenon.api.aggregate;

import dev.tenon.api.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of an aggregation. It has either {@code groups} or {@code file}.
 *
 * @param rows the valid rows that passed the condition
 * @param invalid the rows that were skipped
 * @param firstInvalid where the first of those is, and what is wrong with it
 * @param warning what may make the result other than it was meant
 * @param groups in order, each an object with the spec's {@link AggregateSpec#headings}
 * @param file holds those objects, one on a line, when they are too many for the tracker
 */
public record AggregateReport(
    long rows,
    long invalid,
    @Nullable String firstInvalid,
    @Nullable String warning,
    long groupCount,
    @Nullable List<Json> groups,
    @Nullable String file) {}
