package dev.tenon.engine.write;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.Side;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Matched and unmatched rows per value. It keeps the first values in text order, whatever order
 * they come in.
 */
final class ValueStats {
  private static final int MAX_VALUES = 100;
  private static final int MAX_CHARS = 60;

  /** Sorts after any other value in practice. */
  private static final String REST = "~ all other values";

  private final Map<String, TreeMap<String, JoinReport.Split>> columns = new TreeMap<>();
  private final Slice value = new Slice();

  void add(Side side, List<String> names, Slice tags, boolean matched) {
    for (int column = 0, at = KeyParts.read(tags, 0, value); column < names.size(); column++) {
      at = KeyParts.read(tags, at, value);
      String text = value.toString();
      add(
          side.word() + "." + names.get(column),
          text.substring(0, Math.min(text.length(), MAX_CHARS)),
          new JoinReport.Split(matched ? 1 : 0, matched ? 0 : 1));
    }
  }

  void addAll(Map<String, Map<String, JoinReport.Split>> stats) {
    stats.forEach((column, values) -> values.forEach((text, split) -> add(column, text, split)));
  }

  private void add(String column, String text, JoinReport.Split split) {
    TreeMap<String, JoinReport.Split> values =
        columns.computeIfAbsent(column, name -> new TreeMap<>());
    values.merge(text, split, JoinReport.Split::plus);
    if (values.size() > MAX_VALUES + (values.containsKey(REST) ? 1 : 0)) {
      String last = values.lastKey().equals(REST) ? values.lowerKey(REST) : values.lastKey();
      values.merge(REST, requireNonNull(values.remove(last)), JoinReport.Split::plus);
    }
  }

  Map<String, Map<String, JoinReport.Split>> byColumn() {
    return new TreeMap<>(columns);
  }
}
