package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.formats.csv.Csv;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;

/** Prints an aggregation's groups, which may be more than memory holds. */
record GroupsText(List<String> headings, AggregateReport report) {
  private static final int TABLE_ROWS = 1000;
  private static final int PRINTED_BYTES = 8192;
  private static final JsonFactory PARSERS = new JsonFactory();

  void json(PrintWriter out) throws IOException {
    String counts =
        Json.of(
                new AggregateReport(
                    report.rows(),
                    report.invalid(),
                    report.firstInvalid(),
                    report.warning(),
                    report.groupCount(),
                    null,
                    null))
            .toString();
    try (BufferedReader groups = groups()) {
      out.print("{\"groups\":[");
      for (Iterator<String> each = groups.lines().iterator(); each.hasNext(); ) {
        out.print(each.next());
        out.print(each.hasNext() ? "," : "");
      }
      out.println("]," + counts.substring(1));
    }
  }

  void csv(PrintWriter out) throws IOException {
    Bytes lines = new Bytes();
    try (JsonParser groups = PARSERS.createParser(groups())) {
      for (List<String> cells = headings; !cells.isEmpty(); cells = nextCells(groups)) {
        Csv.putRow(cells, lines);
        lines.length -= "\r\n".length();
        if (lines.put('\n').length >= PRINTED_BYTES) {
          out.print(lines);
          lines.clear();
        }
      }
    }
    out.print(lines);
  }

  void table(PrintWriter out) throws IOException {
    List<List<String>> rows = new ArrayList<>(List.of(headings));
    try (JsonParser groups = PARSERS.createParser(groups())) {
      while (rows.size() <= Math.min(TABLE_ROWS, report.groupCount())) {
        rows.add(nextCells(groups));
      }
    }
    out.println(Terminal.table(rows));
    if (report.groupCount() > TABLE_ROWS) {
      out.println(
          "... and "
              + Terminal.count(report.groupCount() - TABLE_ROWS, "more group")
              + "; --csv and --json print them all.");
    }
  }

  /** Returns the next group's fields in the order of the headings, and none after the last. */
  private static List<String> nextCells(JsonParser in) throws IOException {
    List<String> cells = new ArrayList<>();
    if (in.nextToken() != null) {
      for (JsonToken value = in.nextValue(); value.isScalarValue(); value = in.nextValue()) {
        cells.add(
            switch (value) {
              case VALUE_NULL -> "";
              case VALUE_NUMBER_FLOAT -> in.getDecimalValue().toPlainString();
              default -> in.getText();
            });
      }
    }
    return cells;
  }

  /** Each line is a group, as a JSON object. */
  private BufferedReader groups() throws IOException {
    if (report.file() == null) {
      return new BufferedReader(
          new StringReader(
              requireNonNull(report.groups()).stream()
                  .map(Json::toString)
                  .collect(Collectors.joining("\n"))));
    }
    Storage storage = Storage.anywhere();
    Path file = Path.of(report.file());
    if (!storage.exists(file)) {
      throw new TenonException(
          ErrorCode.FAILED,
          "The "
              + Terminal.count(report.groupCount(), "group")
              + " are in "
              + file
              + ", which this machine does not see; read that file where the workers run.");
    }
    return new BufferedReader(new InputStreamReader(storage.read(file), UTF_8));
  }
}
