package dev.tenon.cli;

import dev.tenon.api.join.JoinReport;
import dev.tenon.formats.block.Output;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A join's report for a person. */
final class ReportText {
  private ReportText() {}

  static String of(JoinReport report, Output output, boolean merged) {
    StringBuilder text =
        new StringBuilder("Joined ")
            .append(Terminal.count(report.pairs(), "pair"))
            .append(
                report.negatives() == 0
                    ? ""
                    : " and " + Terminal.count(report.negatives(), "negative"))
            .append(" into ")
            .append(Terminal.count(report.blocks(), "block"))
            .append(" in ")
            .append(Terminal.count(report.partitions(), "partition"))
            .append(".\n\n")
            .append(
                Terminal.table(
                    List.of(
                            List.of(
                                "",
                                "rows",
                                "matched",
                                "rate",
                                "unmatched",
                                "duplicate",
                                "late",
                                "invalid",
                                "censored",
                                "filtered"),
                            row("leader", report.leader()),
                            row("follower", report.follower()))
                        // A leader learns nothing of the follower's rows.
                        .subList(0, "leader".equals(output.party()) ? 2 : 3)))
            .append("\n\n");
    new TreeMap<>(report.skipped())
        .forEach(
            (side, skipped) ->
                text.append("The ")
                    .append(side)
                    .append("'s filter left ")
                    .append(Terminal.count(skipped.files(), "file"))
                    .append(" unread, and ")
                    .append(Terminal.count(skipped.rows(), "row"))
                    .append(" in other files.\n\n"));
    if (report.keys() != null) {
      text.append(of(report.keys()));
    }
    if (!report.windows().isEmpty()) {
      text.append(
              Terminal.table(
                  List.of(
                      Stream.concat(
                              Stream.of("with --window"),
                              report.windows().stream().map(JoinReport.Window::window))
                          .toList(),
                      Stream.concat(
                              Stream.of("follower rows that match"),
                              report.windows().stream()
                                  .map(window -> Terminal.count(window.matched())))
                          .toList())))
          .append("\n\n");
    }
    report
        .stats()
        .forEach(
            (column, values) ->
                text.append(
                        ClusterText.table(
                            List.of(column, "matched", "unmatched"),
                            values.entrySet().stream()
                                .map(
                                    value ->
                                        List.of(
                                            value.getKey(),
                                            Terminal.count(value.getValue().matched()),
                                            Terminal.count(value.getValue().unmatched())))))
                    .append("\n\n"));
    if (!report.stages().isEmpty()) {
      text.append(
              ClusterText.table(
                  List.of("stage", "seconds", "MB read", "MB written"),
                  report.stages().stream()
                      .map(
                          stage ->
                              List.of(
                                  stage.name(),
                                  String.format(Locale.ROOT, "%,.1f", stage.millis() / 1e3),
                                  megabytes(stage.bytesRead()),
                                  megabytes(stage.bytesWritten())))))
          .append("\n\n");
    }
    report
        .warnings()
        .forEach(warning -> text.append("Warning: ").append(Terminal.safe(warning)).append("\n\n"));
    if (report.blocks() > 0) {
      output
          .sides(merged)
          .forEach(
              side ->
                  text.append("Blocks: ")
                      .append(Terminal.safe(output.folder().resolve(side).toString()))
                      .append('\n'));
    }
    return text.append("Report: ")
        .append(
            Terminal.safe(
                output.reports().stream()
                    .filter(Files::exists)
                    .findFirst()
                    .orElse(output.reports().get(0))
                    .toString()))
        .toString();
  }

  private static String of(JoinReport.Keys keys) {
    StringBuilder text = new StringBuilder();
    JoinReport.Overlap distinct = keys.distinct();
    if (distinct != null) {
      text.append(
          String.format(
              Locale.ROOT,
              "Distinct keys: %,d at the leader, %,d at the follower, %,d shared.\n\n",
              distinct.leader(),
              distinct.follower(),
              distinct.shared()));
    }
    keys.steps()
        .forEach(
            (side, steps) ->
                text.append(
                        Terminal.safe(
                            "The "
                                + side
                                + "'s keys were matched after "
                                + String.join(",", steps)))
                    .append(".\n\n"));
    if (!keys.pairs().isEmpty()) {
      text.append(
              ClusterText.table(
                  List.of("key", "pairs"),
                  keys.pairs().entrySet().stream()
                      .map(key -> List.of(key.getKey(), Terminal.count(key.getValue())))))
          .append("\n\n");
    }
    return text.toString();
  }

  private static List<String> row(String side, JoinReport.Counts counts) {
    // Rounded down, so that 100.0% means every row.
    String rate =
        counts.rows() == 0
            ? ""
            : String.format(
                Locale.ROOT,
                "%.1f%%",
                Math.floorDiv(counts.matched() * 1000, counts.rows()) / 10.0);
    return List.of(
        side,
        Terminal.count(counts.rows()),
        Terminal.count(counts.matched()),
        rate,
        Terminal.count(counts.unmatched()),
        Terminal.count(counts.duplicate()),
        Terminal.count(counts.late()),
        Terminal.count(counts.invalid()),
        Terminal.count(counts.censored()),
        Terminal.count(counts.filtered()));
  }

  private static String megabytes(long bytes) {
    return String.format(Locale.ROOT, "%,.1f", bytes / 1e6);
  }
}
