package dev.tenon.jobs.join.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.Compression;
import dev.tenon.engine.plan.OutputPlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Two fields that only a spec stored by a694828 has. They held for Parquet alone, which today's
 * options cannot say of an output that has a row format too.
 */
record ParquetOverrides(
    @Nullable Compression parquetCompression, @Nullable Integer parquetBlockRows) {
  static final ParquetOverrides NONE = new ParquetOverrides(null, null);

  /** Removes the fields from a spec, in which they lie at the top or among its options. */
  static ParquetOverrides takeFrom(ObjectNode spec) {
    ObjectNode taken = spec.objectNode();
    for (String name : List.of("parquetCompression", "parquetBlockRows")) {
      if (spec.path("options") instanceof ObjectNode options && options.has(name)) {
        taken.set(name, options.remove(name));
      }
      if (spec.has(name)) {
        taken.set(name, spec.remove(name));
      }
    }
    return taken.isEmpty() ? NONE : Json.of(taken).as(ParquetOverrides.class);
  }

  OutputPlan.Columnar over(OutputPlan.Columnar given) {
    return new OutputPlan.Columnar(
        requireNonNullElse(parquetCompression, given.compression()),
        requireNonNullElse(parquetBlockRows, given.blockRows()));
  }
}
