package dev.tenon.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.jobs.explain.BuildExplanation;
import dev.tenon.jobs.trainset.DryRun;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a build has to say, for a person. */
final class BuildText {
  private BuildText() {}

  static String of(BuildReport report, String out) {
    BuildReport.Leader leader = report.leader();
    List<String> parts = new ArrayList<>();
    parts.add(
        "Built "
            + Terminal.count(report.rows(), "row")
            + " of "
            + Terminal.count(report.columns().size(), "column")
            + " in "
            + Terminal.count(report.blocks(), "block")
            + ".");
    if (!report.days().isEmpty()) {
      parts.add(
          "Days: "
              + Stream.of(BuildReport.Outcome.values())
                  .map(
                      outcome ->
                          report.days().stream().filter(day -> day.outcome() == outcome).count()
                              + " "
                              + Terminal.word(outcome))
                  .collect(Collectors.joining(", "))
              + "."
              + report.remarks().stream()
                  .map(remark -> "\n" + Terminal.safe(remark))
                  .collect(Collectors.joining()));
    }
    parts.add(
        Terminal.table(
            List.of(
                List.of("", "rows", "written", "thinned", "censored", "filtered", "invalid"),
                row(
                    List.of("leader"),
                    leader.rows(),
                    leader.written(),
                    leader.thinned(),
                    leader.censored(),
                    leader.filtered(),
                    leader.invalid()))));
    parts.add(
        ClusterText.table(
            List.of(
                "step",
                "kind",
                "found",
                "share",
                "half within",
                "9 in 10 within",
                "input rows",
                "matched",
                "unmatched",
                "censored",
                "filtered",
                "invalid"),
            report.steps().stream()
                .map(
                    step -> {
                      JoinReport.Counts input = step.input();
                      // Rounded down, so that 100.0% means every row.
                      return row(
                          List.of(
                              step.name(),
                              step.kind(),
                              Terminal.count(step.found()),
                              String.format(
                                  Locale.ROOT, "%.1f%%", Math.floor(step.share() * 1000) / 10),
                              within(step, 0.5),
                              within(step, 0.9)),
                          input.rows(),
                          input.matched(),
                          input.unmatched(),
                          input.censored(),
                          input.filtered(),
                          input.invalid());
                    })));
    report.warnings().forEach(warning -> parts.add("Warning: " + Terminal.safe(warning)));
    parts.add(
        Terminal.safe("Rows: " + (report.days().isEmpty() ? Path.of(out, Output.MERGED) : out)));
    return String.join("\n\n", parts);
  }

  private static List<String> row(List<String> first, long... counts) {
    return Stream.concat(first.stream(), Arrays.stream(counts).mapToObj(Terminal::count)).toList();
  }

  /** The least span from their leader rows within which this share of the values lie. */
  private static String within(BuildReport.Step step, double share) {
    return step.ages().stream()
        .filter(age -> step.found() > 0 && age.matched() >= share * step.found())
        .map(JoinReport.Window::window)
        .findFirst()
        .orElse("");
  }

  static String of(DryRun found) {
    return ClusterText.table(
            List.of("column", "type", "label", "from"),
            found.columns().stream()
                .map(
                    column ->
                        List.of(
                            column.name(),
                            column.type(),
                            column.label() ? "yes" : "",
                            column.origin())))
        + (found.sampled()
            ? "\n\n"
                + "Types of inputs that are not Parquet come from their first rows here; a build"
                + " looks at all."
            : "")
        + "\n\n"
        + ClusterText.table(
            List.of("input", "format", "files", "bytes", "skipped files", "from", "to", "columns"),
            found.inputs().stream()
                .map(
                    read ->
                        List.of(
                            read.name(),
                            Terminal.word(read.format()),
                            Terminal.count(read.files()),
                            Terminal.count(read.bytes()),
                            Terminal.count(read.skipped()),
                            requireNonNullElse(read.from(), ""),
                            requireNonNullElse(read.to(), ""),
                            ColumnNames.listed(read.columns()))));
  }

  static String of(BuildExplanation found) {
    StringBuilder text = new StringBuilder();
    for (BuildExplanation.Row row : found.rows()) {
      text.append(place(row.file(), row.row(), row.time(), row.fate())).append('\n');
      for (BuildExplanation.Taking step : row.steps()) {
        text.append("  ")
            .append(step.name())
            .append(" (")
            .append(step.kind())
            .append(") ")
            .append(
                step.key() == null
                    ? "has no key to go by"
                    : "has "
                        + Terminal.count(step.rows(), "row")
                        + " with the key "
                        + Terminal.safe(String.join(",", step.key())))
            .append('\n');
        step.candidates()
            .forEach(
                one ->
                    text.append("    ")
                        .append(place(one.file(), one.row(), one.time(), one.fate()))
                        .append('\n'));
      }
      text.append('\n');
    }
    return found.rows().isEmpty()
        ? Terminal.safe(
            "No leader row has "
                + String.join(",", found.key())
                + " in "
                + String.join(",", found.columns())
                + ".")
        : text.toString().strip();
  }

  private static String place(String file, long row, @Nullable String time, String fate) {
    return Terminal.safe(
        file + ", row " + row + (time == null ? "" : ", at " + time) + ": " + fate);
  }
}
