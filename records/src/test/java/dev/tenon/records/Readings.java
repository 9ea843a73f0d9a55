package dev.tenon.records;

import java.util.List;

final class Readings {
  private Readings() {}

  /** UTF-8 in any format, with these columns as the key. */
  static Reading of(List<String> key) {
    return new Reading(null, "UTF-8", key, key.size(), List.of());
  }
}
