package dev.tenon.formats.parquet;

import dev.tenon.formats.rows.Column;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Parquet stores a zoned time as UTC, and only Arrow's schema in the footer names the zone. */
public final class ArrowZones {
  private ArrowZones() {}

  /** The zone that pandas and Polars show a column in, unless that is UTC or unknown. */
  public static Optional<ZoneId> of(Column column) {
    if (column.arrow() == null
        || !(Schema.deserializeMessage(ByteBuffer.wrap(Base64.getDecoder().decode(column.arrow())))
                .getFields()
                .get(0)
                .getType()
            instanceof ArrowType.Timestamp time)
        || time.getTimezone() == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(ZoneId.of(time.getTimezone()))
          .filter(zone -> !zone.normalized().equals(ZoneOffset.UTC));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
