package dev.tenon.records;

import dev.tenon.records.rows.Reading;
import java.util.List;

public final class Readings {
  private Readings() {}

  /** UTF-8 in any format, with these columns as the key. */
  public static Reading of(List<String> key) {
    return new Reading(null, "UTF-8", key, key.size(), List.of());
  }
}
