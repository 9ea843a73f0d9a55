package dev.tenon.cli;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Text for people. */
final class Terminal {
  private Terminal() {}

  /**
   * Users' text can hold line breaks, escape sequences and marks of direction, which are shown and
   * not obeyed. An S3 path gets back the slash that {@link Path} has dropped.
   */
  static String safe(String text) {
    return EscapingWriter.escape(
        Pattern.compile("\\p{Cc}")
            .matcher(text.replaceAll("\\bs3:/(?!/)", "s3://"))
            .replaceAll(found -> String.format("\\\\x%02x", (int) found.group().charAt(0))));
  }

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String count(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }

  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  /** Columns of numbers are set to the right. The first row is the heading. */
  static String table(List<List<String>> rows) {
    List<StringBuilder> lines = rows.stream().map(row -> new StringBuilder()).toList();
    for (int column = 0; column < rows.get(0).size(); column++) {
      int at = column;
      List<String> cells = rows.stream().map(row -> safe(row.get(at))).toList();
      int width = cells.stream().mapToInt(String::length).max().orElse(0);
      boolean numbers = cells.stream().skip(1).allMatch(cell -> cell.matches("[0-9,.%]*"));
      for (int row = 0; row < rows.size(); row++) {
        String gap = " ".repeat(width - cells.get(row).length());
        lines.get(row).append(numbers ? gap + cells.get(row) : cells.get(row) + gap).append("  ");
      }
    }
    return lines.stream()
        .map(line -> line.toString().stripTrailing())
        .collect(Collectors.joining("\n"));
  }
}
